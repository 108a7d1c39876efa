#include "viewer/web/page_viewer.h"

#include "engine/options.h"
#include "engine/writers.h"
#include "render/scene/describe.h"
#include "viewer/model/restructure.h"

namespace opweave {
namespace {

std::vector<Setting> to_settings(const val& pairs) {
  std::vector<Setting> settings;
  for (const val& pair : emscripten::vecFromJSArray<val>(pairs))
    settings.push_back({pair[0].as<std::string>(), pair[1].as<std::string>()});
  return settings;
}

val to_object(const Rect& rect) {
  val object = val::object();
  object.set("x", rect.low.x);
  object.set("y", rect.low.y);
  object.set("width", rect.width());
  object.set("height", rect.height());
  return object;
}

// Each context must be the only one while it is made, or it would not become the current one.
const Browser* without_gui(const Browser& browser) {
  ImGui::SetCurrentContext(nullptr);
  return &browser;
}

}  // namespace

val to_bytes(std::string_view bytes) {
  return val(emscripten::typed_memory_view(bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data())))
      .call<val>("slice");
}

PageViewer::PageViewer(val host)
    : host_(std::move(host)),
      browser_(make_browser()),
      screen_({}, without_gui(browser_)),
      gui_(ImGui::GetCurrentContext()) {
  ImGuiIO& io = ImGui::GetIO();
  io.ClipboardUserData = this;
  io.GetClipboardTextFn = [](void* self) { return static_cast<PageViewer*>(self)->clipboard_.c_str(); };
  io.SetClipboardTextFn = [](void* self, const char* text) {
    static_cast<PageViewer*>(self)->host_.call<void>("copy", std::string(text));
  };
}

PageViewer::~PageViewer() { ImGui::SetCurrentContext(gui_); }

Browser PageViewer::make_browser() {
  Browser browser;
  browser.choose_files = [this](Dialog dialog) { host_.call<void>("chooseFiles", static_cast<int>(dialog)); };
  browser.downloads = "Downloads/";
  browser.remote = [this](const Question& question) { return ask(question); };
  if (const val history = host_["history"]; !history.isUndefined()) {
    browser.go = [history](bool back) { history.call<void>("go", back); };
    browser.can_go = [history](bool back) { return history.call<bool>("canGo", back); };
  }
  return browser;
}

std::shared_ptr<const Reply> PageViewer::ask(const Question& question) {
  const int id = ++questions_;
  const std::shared_ptr<Reply> reply(new Reply, [this, id](Reply* unwanted) {
    if (open_questions_.erase(id) > 0) host_.call<void>("withdraw", id);
    delete unwanted;
  });
  open_questions_[id] = reply.get();
  const bool is_layout = question.kind == Question::Kind::kLayout;
  reply->progress.step = is_layout ? "layout" : "read";
  if (is_layout)
    host_.call<void>("askForLayout", id, to_bytes(question.body));
  else
    host_.call<void>("askForSource", id, question.body);
  return reply;
}

void PageViewer::report(int question, const std::string& step, double fraction) {
  if (const auto found = open_questions_.find(question); found != open_questions_.end())
    found->second->progress = {step, fraction};
}

void PageViewer::answer(int question, const std::string& bytes, const std::string& error) {
  if (const auto entry = open_questions_.extract(question)) *entry.mapped() = {{}, true, bytes, error};
}

void PageViewer::start(const std::string& name, const std::string& graph, bool is_served,
                       const val& options) {
  const val problem = or_problem([&] {
    Recipe recipe;
    for (const auto& [flag, value] : to_settings(options)) set_option(recipe, flag, value);
    finish_options(recipe);
    recipe.prefers_overview = true;
    recipe.is_served = is_served && !name.empty();
    recipe.input.path = name;
    Context context;
    if (!graph.empty()) recipe.input.source = source_of_bytes(graph, name, recipe, context);
    screen_.start(std::move(recipe));
    return val::undefined();
  });
  if (problem.isString()) warn(problem.as<std::string>());
}

bool PageViewer::update(double now, bool damaged) {
  ImGui::SetCurrentContext(gui_);
  return screen_.update(now, damaged);
}

void PageViewer::load_unseen(double width_px, double height_px, double density, double now) {
  ImGui::SetCurrentContext(gui_);
  screen_.load_unseen({width_px, height_px}, density, now);
}

bool PageViewer::draw(double width_px, double height_px, double density, double now) {
  ImGui::SetCurrentContext(gui_);
  const bool painted = screen_.draw({width_px, height_px}, density, now);
  const ImGuiMouseCursor cursor = ImGui::GetMouseCursor();
  status_of_gui_.set("typing", ImGui::GetIO().WantTextInput);
  status_of_gui_.set("cursor", std::string(cursor == ImGuiMouseCursor_TextInput  ? "text"
                                           : cursor == ImGuiMouseCursor_ResizeEW ? "ew-resize"
                                           : cursor == ImGuiMouseCursor_Hand     ? "pointer"
                                                                                 : "default"));
  return painted;
}

void PageViewer::use_files(int dialog, const val& paths) {
  opweave::use_files(screen_.workspace, screen_.panels, static_cast<Dialog>(dialog),
                     emscripten::vecFromJSArray<std::string>(paths));
}

void PageViewer::set_dark(bool dark) {
  if (dark != screen_.workspace.settings.dark) screen_.workspace.set_dark(dark);
}

void PageViewer::reload() {
  if (screen_.workspace.recipe().is_served) screen_.workspace.reload();
}

void PageViewer::paste(const std::string& text) {
  clipboard_ = text;
  screen_.input.key('V', true, keys::kCtrl);
  screen_.input.key('V', false, keys::kCtrl);
}

void PageViewer::pinch(double x, double y, double by_x, double by_y, double factor) {
  const Rect& map = screen_.panels.map_px;
  if (!map.contains({x, y})) return;
  Navigator& navigator = screen_.workspace.navigator;
  navigator.pan({by_x, by_y});
  navigator.stretch(Vec{x, y} - map.low, factor);
}

const Exhibit& PageViewer::document() const {
  if (!screen_.workspace.document()) throw UsageError("no graph is open");
  return *screen_.workspace.document();
}

val PageViewer::selection() const {
  const NodeId source = screen_.workspace.selected_source();
  return source == kNone ? val::null() : val(std::string(node_name(document().whole->graph(), source)));
}

val PageViewer::status() const {
  val status = val::global("Object").call<val>("assign", val::object(), status_of_gui_);
  status.set("atRest", screen_.at_rest());
  status.set("showsGraph", screen_.shows_document());
  status.set("steps", screen_.workspace.steps_taken());
  status.set("title", screen_.title());
  status.set("selection", selection());
  return status;
}

val PageViewer::state() const {
  const Workspace& workspace = screen_.workspace;
  val state = val::object(), notices = val::array();
  for (const Notice& notice : workspace.notices) notices.call<void>("push", notice.text);
  state.set("notices", notices);
  state.set("atRest", screen_.at_rest());
  state.set("progress", workspace.progress() ? val(workspace.progress()->step) : val::null());
  state.set("dark", workspace.settings.dark);
  state.set("frames", static_cast<double>(screen_.frames_drawn()));
  state.set("selection", selection());
  if (!workspace.document()) return state;
  const Exhibit& open = document();
  const Camera& camera = workspace.navigator.camera();
  state.set("file", open.recipe.input.path);
  state.set("nodes", open.graph().node_count());
  state.set("edges", open.graph().edge_count());
  state.set("sourceNodes", open.whole->graph().node_count());
  state.set("overview", open.structure.has(ViewStep::Kind::kOverview));
  state.set("passes", open.recipe.timeline.size());
  state.set("search", workspace.explorer()->search().text);
  state.set("matches", workspace.explorer()->search().results.size());
  state.set("zoom", camera.zoom());
  state.set("x", camera.centre.x);
  state.set("y", camera.centre.y);
  return state;
}

val PageViewer::bookmark() const {
  val pairs = val::array();
  for (const auto& [key, value] : screen_.workspace.bookmark())
    pairs.call<void>("push", val::array(std::vector{key, value}));
  return pairs;
}

void PageViewer::restore(const val& bookmark) { screen_.workspace.restore(to_settings(bookmark)); }

val PageViewer::count_matches(const std::string& query) const {
  return or_problem([&] {
    NodeFields fields = document().whole->fields();
    return nodes_of(select_nodes(parse_query(query), fields)).size();
  });
}

val PageViewer::locate(const std::string& query) const {
  return or_problem([&] {
    NodeFields fields = document().shown->fields();
    const Vec corner = screen_.panels.map_px.low;
    val places = val::array();
    for (const NodeId v : nodes_of(select_nodes(parse_query(query), fields))) {
      const Rect on_map = screen_.workspace.navigator.camera().to_screen(document().scene.node_rect(v));
      places.call<void>("push", to_object({on_map.low + corner, on_map.high + corner}));
    }
    return places;
  });
}

val PageViewer::write(const std::string& format) const {
  return or_problem([&] {
    Context context;
    std::string bytes;
    writer_named(format).write({document(), context, document().recipe.picture},
                               [&](std::string_view piece) { bytes += piece; });
    return to_bytes(bytes);
  });
}

void PageViewer::select(const std::string& name) {
  Workspace& workspace = screen_.workspace;
  if (!workspace.document()) return;
  const NodeId source = find_named_node(document().whole->graph(), name);
  source == kNone ? workspace.explorer()->select({}) : open_to(workspace, source);
}

}  // namespace opweave
