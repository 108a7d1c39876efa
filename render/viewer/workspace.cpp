#include "render/viewer/workspace.h"

#include <algorithm>

#include "core/style/rich_text.h"
#include "render/viewer/export.h"

namespace opweave {
namespace {

constexpr double kLookEverySeconds = 0.3;
constexpr std::size_t kMostNotices = 6;

}  // namespace

Workspace::Workspace(ViewerHost host, std::function<void()> wake)
    : settings(ViewerSettings::load()), host_(std::move(host)), wake_(std::move(wake)) {
  recipe_.dark = settings.dark;
}

std::optional<TaskProgress> Workspace::progress() const {
  if (loading_) return loading_->progress();
  return exports_.empty() ? std::nullopt : std::optional(exports_.front()->progress());
}

void Workspace::notify(Notice::Kind kind, std::string text) {
  std::erase_if(notices, [&](const Notice& notice) { return notice.text == text; });
  if (notices.size() == kMostNotices) notices.erase(notices.begin());
  notices.push_back({kind, std::move(text)});
}

bool Workspace::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Cancelled&) {
    notify(Notice::Kind::kDone, "Cancelled");
  } catch (const std::bad_alloc&) {
    notify(Notice::Kind::kError, "Out of memory");
  } catch (const std::exception& error) {
    notify(Notice::Kind::kError, error.what());
  }
  return false;
}

void Workspace::rebuild(Reread reread) {
  if (recipe_.path.empty()) return;
  if (loading_) {
    reread = std::max(reread, rereading_);
    loading_->cancel();
    abandoned_.push_back(std::move(loading_));
  }
  rereading_ = document_ ? reread : Reread::kAll;
  if (rereading_ == Reread::kAll) watch_.note(recipe_.path);
  if (rereading_ != Reread::kNothing) watch_.note(recipe_.data_path);
  loading_ = std::make_unique<Loading>(
      [host = host_, recipe = recipe_, reread = rereading_, last = document_](const Progress& progress) {
        return build_document(host, recipe, reread, last.get(), progress);
      },
      wake_);
}

void Workspace::start(Recipe recipe) {
  recipe_ = std::move(recipe);
  recipe_.dark = settings.dark;
  for (const StyleSource& style : recipe_.styles) watch_.note(style.name);
  rebuild(Reread::kAll);
}

void Workspace::open(const std::string& path) {
  const std::string name = lowered(path);
  if (name.ends_with(".toml")) return open_style(path);
  if (document_ && (name.ends_with(".csv") || name.ends_with(".tsv"))) return open_data(path);
  // Data belongs to one graph, and so may the rules that use it.
  if (document_ && path != recipe_.path && !document_->data->columns.empty()) {
    recipe_.data_path.clear();
    recipe_.styles.clear();
    recipe_.takes_saved_styles = true;
  }
  recipe_.path = path;
  rebuild(Reread::kAll);
}

void Workspace::open_data(const std::string& path) {
  recipe_.data_path = path;
  rebuild(Reread::kData);
}

void Workspace::open_style(const std::string& name_or_path) {
  watch_.note(name_or_path);
  attempt([&] { set_styles({host_.read_style(name_or_path)}); });
}

void Workspace::set_styles(std::vector<StyleSource> styles) {
  recipe_.styles = std::move(styles);
  recipe_.takes_saved_styles = false;
  rebuild(Reread::kNothing);
}

void Workspace::set_dark(bool dark) {
  recipe_.dark = settings.dark = dark;
  settings.save();
  rebuild(Reread::kNothing);
}

void Workspace::reload() {
  if (recipe_.path == "-") return notify(Notice::Kind::kWarning, "Standard input cannot be read again");
  rebuild(Reread::kAll);
}

void Workspace::export_to(const std::string& path, bool whole) {
  if (!document_) return;
  ExportRequest request{path,  navigator.goal(), explorer_->emphasis(), explorer_->selected_node(),
                        whole, settings.legend};
  request.emphasis.hovered = {};
  exports_.push_back(std::make_unique<Task<std::string>>(
      [document = document_, request](const Progress& progress) {
        export_document(*document, request, progress);
        return request.path;
      },
      wake_));
}

void Workspace::cancel() {
  for (const auto& task : exports_) task->cancel();
  if (!loading_) return;
  loading_->cancel();
  abandoned_.push_back(std::move(loading_));
  if (document_) recipe_ = document_->recipe;
  recipe_.dark = settings.dark;
}

// The selected node if it is in view, else the one in the middle, stays where it is on the screen.
void Workspace::keep_place(const Document& from, const Explorer& explorer, const Camera& camera) {
  NodeId anchor = explorer.selected_node();
  if (anchor == kNone || !from.scene->node_rect(anchor).meets(camera.visible()))
    anchor = from.scene->nearest_node(camera.centre);
  const NodeId moved = anchor == kNone ? kNone : counterpart(from, anchor, *document_);
  const Vec shift =
      moved == kNone ? Vec{} : to_vec(document_->layout->centre[moved]) - to_vec(from.layout->centre[anchor]);
  navigator.place(camera.centre + shift, camera.zoom());
}

void Workspace::adopt(std::shared_ptr<const Document> document) {
  const std::shared_ptr<const Document> last = std::exchange(document_, std::move(document));
  const std::unique_ptr<Explorer> before = std::exchange(
      explorer_, std::make_unique<Explorer>(*document_->scene, document_->data.get(), navigator));
  recipe_ = document_->recipe;
  std::erase_if(notices, [](const Notice& notice) { return notice.kind != Notice::Kind::kDone; });
  for (const std::string& warning : document_->warnings) notify(Notice::Kind::kWarning, warning);

  const Camera camera = navigator.goal();
  const bool whole = navigator.shows_whole();
  if (!last || last->layout != document_->layout) navigator.set_world(document_->scene->bounds);
  if (last && last->recipe.path == recipe_.path) {
    if (last->layout != document_->layout && !whole) keep_place(*last, *before, camera);
    explorer_->resume(*before, [&](NodeId v) { return counterpart(*last, v, *document_); });
    return;
  }
  if (const auto& view = document_->saved_view) {
    navigator.place(view->centre, view->zoom);
    if (view->selected != kNone) explorer_->select({Item::Kind::kNode, view->selected});
  }
  settings.add_recent(recipe_.path);
  settings.save();
}

bool Workspace::look_at_files() {
  bool changed = false;
  for (std::size_t i = 0; i < recipe_.styles.size(); ++i) {
    if (!watch_.has_changed(recipe_.styles[i].name)) continue;
    changed = true;
    attempt([&] {
      std::vector<StyleSource> styles = recipe_.styles;
      styles[i] = host_.read_style(styles[i].name);
      if (styles != recipe_.styles) set_styles(std::move(styles));
    });
  }
  for (const auto& [path, reread] :
       {std::pair{&recipe_.path, Reread::kAll}, {&recipe_.data_path, Reread::kData}}) {
    if (!watch_.has_changed(*path)) continue;
    changed = true;
    rebuild(reread);
  }
  return changed;
}

bool Workspace::poll(double now) {
  bool changed = false;
  std::erase_if(abandoned_, [](const auto& task) { return task->done(); });
  if (loading_ && loading_->done()) {
    const std::unique_ptr<Loading> finished = std::move(loading_);
    if (!attempt([&] { adopt(finished->take()); }) && document_) recipe_ = document_->recipe;
    changed = true;
  }
  changed |= 0 < std::erase_if(exports_, [&](const auto& task) {
               if (!task->done()) return false;
               attempt([&] { notify(Notice::Kind::kDone, "Wrote " + task->take()); });
               return true;
             });
  if (now >= next_look_) {
    next_look_ = now + kLookEverySeconds;
    changed |= look_at_files();
  }
  return changed;
}

}  // namespace opweave
