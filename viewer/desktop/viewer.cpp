#include "viewer/desktop/viewer.h"

#include "render/gl/map_renderer.h"
#include "render/output/page.h"
#include "render/scene/overlays.h"
#include "viewer/panels/commands.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

// ImGui needs a few frames to settle after a change: a window that sizes itself shows in its second.
constexpr int kSettlingFrames = 3;
constexpr double kProgressSeconds = 0.08, kMorphSeconds = 0.45;

}  // namespace

struct Viewer::State {
  explicit State(Recipe recipe)
      : window(recipe.picture.size.width, recipe.picture.size.height),
        map(fonts, Window::wake),
        workspace(Window::wake) {
    workspace.settings.legend &= recipe.picture.legend;
    workspace.start(std::move(recipe));
    for (const std::string& path : workspace.settings.recent) look.need(path);
  }

  void show_document() {
    const std::shared_ptr<const Exhibit> last = std::exchange(shown, workspace.document());
    if (shown == last) return;
    map.show(scene_of(shown), shown->overview);
    look.need(shown->characters);
    look.need(shown->recipe.input.path);
    for (const StyleSource& style : shown->styles) look.need(style.text);
    for (const DataColumn& column : shown->data().columns) look.need(column.name);
    panels.numeric_fields = panels.cost_fields = cost_fields(*shown->whole);
    panels.has_parts.reset();
    panels.numeric_fields.insert(panels.numeric_fields.end(), {"elements", "degree"});
    panels.minimap_version = kNone;
    panels.menu_item = {};
    panels.dragged_node = kNone;
    panels.unusual_of = kNone;
    if (shown->source->comparison && (!last || !last->source->comparison)) panels.wanted_tab = Tab::kResults;
    if (!shown->continues) panels.unfolded.clear();
    window.set_title(shown->recipe.input.path.substr(shown->recipe.input.path.rfind('/') + 1) + " - opweave");
  }

  void lay_out_panels(const Ui& ui) {
    const Vec size = window.size_px();
    take_keys(ui);
    if (panels.focus_search || panels.chooser.wants_focus) window.hold_input();
    const double top = std::round(show_timeline(ui, show_toolbar(ui)));
    const double side =
        shown && panels.side_panel ? std::round(std::min(panels.side_width * ui.density, 0.6 * size.x)) : 0;
    panels.map_px = {{0, top}, {std::max(size.x - side, 1.0), std::max(size.y, top + 1)}};
    workspace.navigator.resize(panels.map_px.high - panels.map_px.low, ui.density);
    sync_style_editor(ui);
    if (shown) {
      show_map(ui);
      show_breadcrumb(ui);
      if (side > 0) show_side_panel(ui, {{size.x - side, top}, size});
      workspace.navigator.advance(ui.now);
      show_minimap(ui, map.plain_overview(), map.plain_overview_world());
    }
    show_arranging(ui);
    show_status(ui);
    if (window.closing()) panels.quitting = true;
    window.set_closing(false);
    if (panels.quitting && panels.editor.unsaved) {
      panels.quitting = false;
      if (panels.dialog == Dialog::kNone) open_dialog(ui, Dialog::kQuit);
    }
    show_dialog(ui);
  }

  void draw_map() {
    if (!shown) return Renderer::clear(workspace.settings.dark ? rgb(0x14181f) : rgb(0xffffff));
    const Page page = plan_view(shown->scene, fonts, workspace.navigator.camera(), workspace.settings.legend);
    DrawList& list =
        map.select(page.camera, {&workspace.explorer()->emphasis(), std::nullopt, false, page.text_px});
    if (auto& transition = workspace.transition) {
      if (!transition->start) transition->start = Window::now();
      const double moment = (Window::now() - *transition->start) / kMorphSeconds;
      if (moment < 1)
        paint_morph({transition->from->scene, transition->camera, shown->from_last},
                    {shown->scene, page.camera, shown->to_last}, moment, list);
      else
        transition.reset();
    }
    page.paint_legend(shown->styled->theme, list);
    map.draw();
  }

  void draw_frame() {
    show_document();
    look.apply(fonts, window.density(), workspace.settings.dark);
    const FrameInput input = window.begin_frame();
    for (const unsigned character : input.characters) look.need(character);
    if (input.dropped.size() == 1) workspace.open(input.dropped[0]);
    if (input.dropped.size() > 1) workspace.open_timeline(input.dropped);
    lay_out_panels({workspace, panels, look, input, Window::now(), window.density()});
    draw_map();
    window.end_frame();
    drawn_at = Window::now();
    ++frames_drawn;
    if (look.lacks_glyphs()) frames_owed = std::max(frames_owed, 1);
    for (const Leap leap : std::exchange(panels.leaps, {})) {
      if (leap == Leap::kToggleOverview)
        workspace.toggle_overview();
      else
        workspace.go(leap == Leap::kBack);
      frames_owed = kSettlingFrames;
    }
  }

  // When the next frame is due if nothing else happens.
  [[nodiscard]] double due() const {
    if (frames_owed > 0 || workspace.navigator.moving() || workspace.transition) return 0;
    return std::min({workspace.progress() ? drawn_at + kProgressSeconds : HUGE_VAL,
                     panels.editor.apply_at.value_or(HUGE_VAL), panels.notice_ends_at.value_or(HUGE_VAL)});
  }

  // The window outlives all that draws in it or wakes it.
  Window window;
  Fonts fonts;
  MapRenderer map;
  Workspace workspace;
  PanelLook look;
  PanelState panels;
  std::shared_ptr<const Exhibit> shown;
  int frames_owed = kSettlingFrames;
  std::int64_t frames_drawn = 0;
  double drawn_at = 0;
};

Viewer::Viewer(Recipe recipe) : state_(std::make_unique<State>(std::move(recipe))) {}
Viewer::~Viewer() = default;

bool Viewer::step(double seconds) {
  State& state = *state_;
  bool changed = state.window.wait(std::min(seconds, state.due() - Window::now()));
  // The first document is fitted to the map, so that must have its size.
  if (state.frames_drawn > 0) changed |= state.workspace.poll(Window::now());
  if (state.shown && state.shown == state.workspace.document())
    changed |= state.map.refine(state.workspace.explorer()->emphasis());
  if (changed || state.workspace.navigator.moving()) state.frames_owed = kSettlingFrames;
  if (state.due() > Window::now()) return true;
  state.frames_owed = std::max(state.frames_owed - 1, 0);
  const std::size_t notices = state.workspace.notices.size();
  state.draw_frame();
  if (notices != state.workspace.notices.size()) state.frames_owed = kSettlingFrames;
  return !state.panels.quitting;
}

Workspace& Viewer::workspace() { return state_->workspace; }
std::int64_t Viewer::frames_drawn() const { return state_->frames_drawn; }
Rect Viewer::map_px() const { return state_->panels.map_px; }
Rect Viewer::minimap_px() const { return state_->panels.minimap_px; }

bool Viewer::at_rest() const {
  return state_->frames_owed == 0 && !state_->workspace.progress() && !state_->workspace.navigator.moving() &&
         !state_->panels.editor.apply_at && !state_->workspace.transition;
}

}  // namespace opweave
