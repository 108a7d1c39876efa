#include "viewer/model/workspace.h"

#include <algorithm>

#include "core/style/rich_text.h"
#include "engine/color_by.h"
#include "engine/options.h"
#include "engine/style_files.h"
#include "engine/timeline.h"
#include "engine/writers.h"

namespace opweave {
namespace {

constexpr double kLookEverySeconds = 0.3;
constexpr std::size_t kMostNotices = 6;
constexpr std::string_view kChangesQuery = "not diff:unchanged";

}  // namespace

Workspace::Workspace(std::function<void()> wake, Remote remote)
    : settings(ViewerSettings::load()), wake_(std::move(wake)), remote_(std::move(remote)) {
  recipe_.dark = settings.dark;
}

Workspace::~Workspace() {
  for (const auto& task : exports_) attempt([&] { task->take(); });
}

std::optional<TaskProgress> Workspace::progress() const {
  if (loading_) return loading_->progress();
  return exports_.empty() ? std::nullopt : std::optional(exports_.front()->progress());
}

const Structure& Workspace::structure() const {
  return document_ && !recipe_.expand ? document_->structure : recipe_.structure;
}

const Arrangement& Workspace::arrangement() const {
  return document_ && !recipe_.arrangement.method_is_chosen ? document_->arrangement : recipe_.arrangement;
}

std::vector<StyleSource> Workspace::styles() const {
  return recipe_.styles.value_or(document_ ? document_->styles : std::vector<StyleSource>{});
}

std::size_t Workspace::pass() const {
  return std::ranges::find(recipe_.timeline, recipe_.input.path) - recipe_.timeline.begin();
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

void Workspace::abandon_loading() {
  if (!loading_) return;
  loading_->cancel();
  abandoned_.push_back(std::move(loading_));
}

void Workspace::rebuild(Redo redo) {
  if (recipe_.input.empty()) return;
  recipe_.prefers_timeline = true;
  anchor_ = kNone;
  wanted_box_.reset();
  wanted_node_ = kNone;
  if (loading_) redo = std::max(redo, redoing_);
  abandon_loading();
  redoing_ = document_ ? redo : Redo::kFile;
  if (redoing_ == Redo::kFile) watch_.note(split_dump_path(recipe_.input.path).file);
  if (redoing_ >= Redo::kData) watch_.note(recipe_.data_path);
  loading_ = std::make_unique<Loading>(recipe_, redoing_, document_, remote_, wake_);
}

void Workspace::start(Recipe recipe) {
  recipe_ = std::move(recipe);
  recipe_.dark = settings.dark;
  for (const StyleSource& style : styles()) watch_.note(style.name);
  rebuild(Redo::kFile);
}

void Workspace::open(const std::string& path) {
  const std::string name = lowered(path);
  if (name.ends_with(".toml")) return open_style(path);
  if (document_ && (name.ends_with(".csv") || name.ends_with(".tsv"))) return open_data(path);
  if (document_ && (name.ends_with("trace.json") || name.ends_with("trace.json.gz")))
    return open_profile(path);
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) return open_timeline({path});
  if (path != recipe_.input.path || recipe_.is_served) forget_graph();
  recipe_.input = {path};
  rebuild(Redo::kFile);
}

void Workspace::open_data(const std::string& path) {
  recipe_.data_path = path;
  rebuild(Redo::kData);
}

void Workspace::open_profile(const std::string& path) {
  recipe_.profile_paths = {path};
  recipe_.color_by = "time";
  show_run(0);
}

void Workspace::show_run(std::int32_t run) {
  recipe_.profile_run = run;
  rebuild(recipe_.is_served && recipe_.profile_paths.empty() ? Redo::kFile : Redo::kData);
}

void Workspace::open_style(const std::string& name_or_path) {
  watch_.note(name_or_path);
  attempt([&] { set_styles({read_style_source(name_or_path)}); });
}

void Workspace::set_styles(std::vector<StyleSource> styles) {
  recipe_.styles = std::move(styles);
  rebuild(Redo::kStyle);
}

void Workspace::set_color_by(const std::string& field) {
  std::vector<StyleSource> rest = styles();
  if (std::erase_if(rest, is_color_by) > 0) recipe_.styles = std::move(rest);
  recipe_.color_by = field;
  rebuild(Redo::kStyle);
}

void Workspace::set_dark(bool dark) {
  recipe_.dark = settings.dark = dark;
  settings.save();
  rebuild(Redo::kStyle);
}

void Workspace::reload() {
  if (recipe_.input.path == "-" && !recipe_.is_served)
    return notify(Notice::Kind::kWarning, "Standard input cannot be read again");
  rebuild(Redo::kFile);
}

void Workspace::export_to(const std::string& path, bool whole) {
  if (!document_) return;
  Emphasis emphasis = explorer_->emphasis();
  emphasis.hovered = {};
  const Camera camera = navigator.goal();
  exports_.push_back(std::make_unique<Task<std::vector<Notice>>>(
      [document = document_, path, whole, emphasis, camera, selected = explorer_->selected_node(),
       picture = Picture{{}, settings.legend, recipe_.picture.drawn_only}](const Progress& progress) {
        std::vector<Notice> said;
        Context context{progress, [&](const std::string& message) {
                          said.push_back({Notice::Kind::kWarning, message});
                        }};
        write_file({*document, context, picture, whole ? std::nullopt : std::optional(camera), &emphasis,
                    SavedView{camera.centre, camera.zoom(), selected}},
                   writer_for_path(path), path);
        said.push_back({Notice::Kind::kDone, "Wrote " + path});
        return said;
      },
      wake_));
}

void Workspace::cancel() {
  for (const auto& task : exports_) task->cancel();
  pursuit_.reset();
  if (!loading_) return;
  abandon_loading();
  if (document_) recipe_ = document_->recipe;
  recipe_.dark = settings.dark;
}

// The node that was acted on, else the selected one, else the one in the middle, stays where it is on the
// screen. One that is gone leaves the job to the nearest that is not.
void Workspace::keep_place(const Exhibit& from, const Explorer& explorer, const Camera& camera) {
  NodeId anchor = anchor_ != kNone ? anchor_ : explorer.selected_node();
  const auto remains = [&](NodeId v) { return v != kNone && document_->from_last[v] != kNone; };
  if (!remains(anchor) || !from.scene.node_rect(anchor).meets(camera.visible()))
    anchor = from.scene.nearest_node(camera.centre, remains);
  if (anchor == kNone) return;
  navigator.place(camera.centre + to_vec(document_->layout->centre[counterpart(from, anchor)]) -
                      to_vec(from.layout->centre[anchor]),
                  camera.zoom());
}

NodeId Workspace::counterpart(const Exhibit& from, NodeId v) const {
  const bool has_focus =
      focus_ != kNone && from.source == document_->source && from.shown->node_of[focus_] == v;
  return has_focus && document_->shown->node_of[focus_] != kNone ? document_->shown->node_of[focus_]
                                                                 : document_->from_last[v];
}

void Workspace::carry_on(const std::shared_ptr<const Exhibit>& last, const Explorer& before) {
  if (last->layout != document_->layout) {
    const Camera camera = navigator.goal();
    // An overview and the map differ too much in scale for a place to be kept, unless a node is selected.
    const bool switches =
        last->structure.has(ViewStep::Kind::kOverview) != structure().has(ViewStep::Kind::kOverview);
    const bool whole = switches
                           ? structure().has(ViewStep::Kind::kOverview) || before.selected_node() == kNone
                           : navigator.shows_whole() && anchor_ == kNone;
    navigator.set_world(document_->scene.bounds);
    if (!whole) keep_place(*last, before, camera);
    if (navigator.camera().scale < navigator.whole().scale / 2) navigator.fit();
    // If only edges have changed, there is nothing to glide.
    const bool nodes_stay =
        last->shown == document_->shown && last->arrangement.options.method == arrangement().options.method &&
        (anchor_ != kNone || last->arrangement.options.bundling != arrangement().options.bundling);
    if (!nodes_stay) transition = {last, camera, std::nullopt};
  }
  explorer_->resume(before, [&](NodeId v) { return counterpart(*last, v); });
  if (const NodeId v = wanted_node_ == kNone ? kNone : document_->shown->node_of[wanted_node_]; v != kNone) {
    focus_ = std::exchange(wanted_node_, kNone);
    explorer_->visit(v);
  }
  if (wanted_box_) select_box(*wanted_box_);
}

void Workspace::select_box(BoxKey wanted) {
  const ShownGraph& shown = *document_->shown;
  for (const auto& [v, key] : shown.key_of_collapsed)
    if (key == wanted) explorer_->select({Item::Kind::kNode, v});
  const std::vector<GroupBox>& boxes = document_->layout->group_boxes;
  const auto box = std::find_if(boxes.begin(), boxes.end(),
                                [&](const GroupBox& one) { return shown.key_of_group[one.group] == wanted; });
  if (box != boxes.end())
    explorer_->select({Item::Kind::kGroupBox, static_cast<std::int32_t>(box - boxes.begin())});
}

void Workspace::adopt(std::shared_ptr<const Exhibit> document) {
  const std::shared_ptr<const Exhibit> last = std::exchange(document_, std::move(document));
  const std::unique_ptr<Explorer> before =
      std::exchange(explorer_, std::make_unique<Explorer>(document_->scene, *document_->shown, navigator));
  recipe_ = document_->recipe;
  if (!last || last->source != document_->source) {
    focus_ = kNone;
    other_side_.reset();
  }
  transition.reset();
  std::erase_if(notices, [](const Notice& notice) { return notice.kind != Notice::Kind::kDone; });
  for (const std::string& warning : document_->warnings) notify(Notice::Kind::kWarning, warning);
  if (document_->continues) {
    carry_on(last, *before);
  } else {
    navigator.set_world(document_->scene.bounds);
    if (const auto& view = document_->saved_view) {
      navigator.place(view->centre, view->zoom);
      if (view->selected != kNone) explorer_->select({Item::Kind::kNode, view->selected});
    }
    settings.add_recent(split_dump_path(recipe_.input.path).file);
    settings.save();
  }
  const bool has_changes = document_->has_changes();
  if (explorer_->search().text == (has_changes ? "" : kChangesQuery))
    explorer_->run_search(std::string(has_changes ? kChangesQuery : ""));
}

void Workspace::restructure(const std::function<void(Structure&)>& change, NodeId anchor,
                            std::optional<BoxKey> select) {
  note_place();
  recipe_.structure = Structure(structure());
  recipe_.expand = true;
  change(recipe_.structure);
  rebuild(Redo::kStructure);
  anchor_ = anchor;
  wanted_box_ = select;
}

Place Workspace::place() const {
  return {document_, navigator.goal(), explorer_->selected(), focus_, navigator.jumps()};
}

NodeId Workspace::selected_source() const {
  const NodeId v = document_ ? explorer_->selected_node() : kNone;
  if (v == kNone) return kNone;
  return focus_ != kNone && document_->shown->node_of[focus_] == v ? focus_ : document_->shown->origin[v];
}

void Workspace::return_to(const Exhibit& earlier) {
  anchor_ = wanted_node_ = kNone;
  wanted_box_.reset();
  adopt(revisit(earlier, *document_));
}

void Workspace::note_place() {
  if (!document_) return;
  if (const NodeId source = selected_source(); source != kNone) focus_ = source;
  history_.note(place());
}

void Workspace::go(bool back) {
  note_place();
  const std::optional<Place> there = history_.go(back);
  if (!there) return;
  abandon_loading();
  if (there->exhibit->shown != document_->shown || there->exhibit->layout != document_->layout) {
    return_to(*there->exhibit);
    navigator.place(there->camera.centre, there->camera.zoom());
  } else {
    recipe_ = document_->recipe;
    navigator.return_to(there->camera);
  }
  explorer_->select(there->selected);
  focus_ = there->focus;
  history_.arrive(place());
}

void Workspace::toggle_overview() {
  if (!document_) return;
  note_place();
  const Structure now = structure();
  const bool leaves = now.has(ViewStep::Kind::kOverview);
  Structure other = now;
  if (other_side_ && other_side_->has(ViewStep::Kind::kOverview) != leaves) {
    other = *other_side_;
  } else {
    std::erase_if(other.steps, std::mem_fn(&ViewStep::folds));
    other.collapsed.clear();
    other.instance_of_repeat.clear();
    other.instance_of_stack.clear();
    if (!leaves) other.steps.push_back(view_step("overview", ""));
  }
  other_side_ = now;
  const std::shared_ptr<const Exhibit> known =
      history_.find([&](const Exhibit& exhibit) { return exhibit.structure == other; });
  if (!known || loading_) return restructure([&](Structure& structure) { structure = other; });
  return_to(*known);
}

void Workspace::rearrange(const std::function<void(Arrangement&)>& change) {
  recipe_.arrangement = Arrangement(arrangement());
  recipe_.arrangement.method_is_chosen = true;
  const Method before = recipe_.arrangement.options.method;
  change(recipe_.arrangement);
  if (recipe_.arrangement.options.method != before) recipe_.arrangement.pinned.clear();
  rebuild(Redo::kStyle);
}

void Workspace::move_node(NodeId v, Vec to) {
  constexpr double kFarthest = 1e9;
  const auto along = [&](double value) {
    return static_cast<Length>(std::clamp(value, -kFarthest, kFarthest));
  };
  rearrange([&](Arrangement& arrangement) {
    arrangement.moved = {document_->shown->origin[v], {along(to.x), along(to.y)}};
    arrangement.pinned.insert(document_->shown->origin[v]);
  });
  anchor_ = document_->scene.nearest_node(navigator.goal().centre, [&](NodeId other) { return other != v; });
}

void Workspace::show_pass(std::size_t pass, bool with_changes) {
  if (pass >= recipe_.timeline.size() || (pass == this->pass() && with_changes == shows_changes_)) return;
  shows_changes_ = with_changes;
  recipe_.input = {recipe_.timeline[pass]};
  recipe_.baseline = {with_changes ? step_before(recipe_.timeline, pass) : ""};
  rebuild(Redo::kFile);
}

void Workspace::open_timeline(const std::vector<std::string>& paths) {
  attempt([&] {
    const std::vector<std::string> files = list_dumps(paths);
    forget_graph();
    recipe_.timeline = files;
    recipe_.input = {files.at(0)};
    rebuild(Redo::kFile);
  });
}

// Views and data belong to one graph, and so may the rules that use the data.
void Workspace::forget_graph() {
  recipe_.structure = {};
  recipe_.expand = recipe_.is_served = false;
  recipe_.baseline = {};
  // A method that the user has chosen for one file should not cost the next one its saved layout.
  recipe_.arrangement.method_is_chosen = recipe_.arrangement.afresh;
  recipe_.timeline.clear();
  if (!document_ || document_->data().columns.empty()) return;
  recipe_.data_path.clear();
  recipe_.profile_paths.clear();
  recipe_.profile_run = 0;
  recipe_.color_by.clear();
  recipe_.styles.reset();
}

bool Workspace::look_at_files() {
  bool changed = false;
  const std::vector<StyleSource> known = styles();
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (!watch_.has_changed(known[i].name)) continue;
    changed = true;
    attempt([&] {
      std::vector<StyleSource> fresh = styles();
      fresh[i] = read_style_source(known[i].name);
      if (fresh != styles()) set_styles(std::move(fresh));
    });
  }
  for (const auto& [path, redo] :
       {std::pair{split_dump_path(recipe_.input.path).file, Redo::kFile}, {recipe_.data_path, Redo::kData}}) {
    if (!watch_.has_changed(path)) continue;
    changed = true;
    rebuild(redo);
  }
  return changed;
}

bool Workspace::poll(double now) {
  note_place();
  bool changed = false;
  std::erase_if(abandoned_, [](const auto& loading) { return !loading->is_running(); });
  if (loading_ && loading_->poll()) {
    const std::unique_ptr<Loading> finished = std::move(loading_);
    if (!attempt([&] { adopt(finished->take()); }) && document_) recipe_ = document_->recipe;
    note_place();
    changed = true;
  }
  changed |= pursue_bookmark();
  changed |= 0 < std::erase_if(exports_, [&](const auto& task) {
               if (!task->done()) return false;
               attempt([&] {
                 for (const Notice& notice : task->take()) notify(notice.kind, notice.text);
               });
               return true;
             });
  if (now >= next_look_) {
    next_look_ = now + kLookEverySeconds;
    changed |= look_at_files();
  }
  return changed;
}

}  // namespace opweave
