#include "viewer/panels/screen.h"

#include <backends/imgui_impl_opengl3.h>

#include "render/gl/gl.h"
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

Screen::Gui::Gui() {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  // A blinking cursor would keep an idle window drawing.
  io.ConfigInputTextCursorBlink = false;
  io.BackendFlags |= ImGuiBackendFlags_HasMouseCursors;
  InputQueue::name_keys();
  ImGui_ImplOpenGL3_Init(kShaderVersion);
}

Screen::Gui::~Gui() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext();
}

Screen::Screen(std::function<void()> wake, const Browser* browser)
    : workspace(wake, browser == nullptr ? Remote() : browser->remote),
      browser_(browser),
      map_(fonts_, std::move(wake)),
      frames_owed_(kSettlingFrames) {
  for (const std::string& path : workspace.settings.recent) look_.need(path);
}

void Screen::start(Recipe recipe) {
  workspace.settings.legend &= recipe.picture.legend;
  workspace.start(std::move(recipe));
}

std::string Screen::title() const {
  if (!shown_) return "opweave";
  const std::string& path = shown_->recipe.input.path;
  return path.substr(path.rfind('/') + 1) + " - opweave";
}

void Screen::show_document() {
  const std::shared_ptr<const Exhibit> last = std::exchange(shown_, workspace.document());
  if (shown_ == last) return;
  map_.show(scene_of(shown_), shown_->overview);
  look_.need(shown_->characters);
  look_.need(shown_->recipe.input.path);
  for (const StyleSource& style : shown_->styles) look_.need(style.text);
  for (const DataColumn& column : shown_->data().columns) look_.need(column.name);
  panels.numeric_fields = panels.cost_fields = cost_fields(*shown_->whole);
  panels.has_parts.reset();
  panels.numeric_fields.insert(panels.numeric_fields.end(), {"elements", "degree"});
  panels.minimap_version = kNone;
  panels.menu_item = {};
  panels.dragged_node = kNone;
  panels.unusual_of = kNone;
  if (shown_->has_changes() && (!last || !last->has_changes())) panels.wanted_tab = Tab::kResults;
  if (!shown_->continues) panels.unfolded.clear();
}

void Screen::lay_out_panels(const Ui& ui, Vec size_px) {
  take_keys(ui);
  if (panels.focus_search || panels.chooser.wants_focus) input.hold();
  const double top = std::round(show_timeline(ui, show_toolbar(ui)));
  // The room is kept while the first document loads, so that it is fitted to the map once.
  const double side = (shown_ || workspace.progress()) && panels.side_panel
                          ? std::round(std::min(panels.side_width * ui.density, 0.6 * size_px.x))
                          : 0;
  panels.map_px = {{0, top}, {std::max(size_px.x - side, 1.0), std::max(size_px.y, top + 1)}};
  workspace.navigator.resize(panels.map_px.high - panels.map_px.low, ui.density);
  sync_style_editor(ui);
  if (shown_) {
    show_map(ui);
    show_breadcrumb(ui);
    if (side > 0) show_side_panel(ui, {{size_px.x - side, top}, size_px});
    workspace.navigator.advance(ui.now);
    show_minimap(ui, map_.plain_overview(), map_.plain_overview_world());
  }
  show_arranging(ui);
  show_status(ui);
  if (panels.quitting && panels.editor.unsaved) {
    panels.quitting = false;
    if (panels.dialog == Dialog::kNone) open_dialog(ui, Dialog::kQuit);
  }
  show_dialog(ui);
}

void Screen::draw_map(double now) {
  if (!shown_) return Renderer::clear(workspace.settings.dark ? rgb(0x14181f) : rgb(0xffffff));
  const Page page = plan_view(shown_->scene, fonts_, workspace.navigator.camera(), workspace.settings.legend);
  DrawList& list =
      map_.select(page.camera, {&workspace.explorer()->emphasis(), std::nullopt, false, page.text_px});
  if (auto& transition = workspace.transition) {
    if (!transition->start) transition->start = now;
    const double moment = (now - *transition->start) / kMorphSeconds;
    if (moment < 1)
      paint_morph({transition->from->scene, transition->camera, shown_->from_last},
                  {shown_->scene, page.camera, shown_->to_last}, moment, list);
    else
      transition.reset();
  }
  page.paint_legend(shown_->styled->theme, list);
  map_.draw();
}

void Screen::take_leaps() {
  for (const Leap leap : std::exchange(panels.leaps, {})) {
    if (leap == Leap::kToggleOverview)
      workspace.toggle_overview();
    else if (browser_ != nullptr && browser_->go)
      browser_->go(leap == Leap::kBack);
    else
      workspace.go(leap == Leap::kBack);
    frames_owed_ = kSettlingFrames;
  }
}

bool Screen::update(double now, bool damaged) {
  bool changed = damaged || !input.empty();
  // The first document is fitted to the map, so that must have its size.
  if (frames_drawn_ > 0) changed |= workspace.poll(now);
  // A page paints the finer overview on its only thread, so it waits for a pause.
  constexpr double kPauseSeconds = 0.25;
  if (shows_document() && (browser_ == nullptr || (at_rest() && now > drawn_at_ + kPauseSeconds)))
    changed |= map_.refine(workspace.explorer()->emphasis());
  if (changed || workspace.navigator.moving()) frames_owed_ = kSettlingFrames;
  if (changed || workspace.transition || look_.lacks_glyphs() || shown_ != workspace.document())
    painted_.reset();
  return due() <= now;
}

void Screen::compose(Vec size_px, double density, double now) {
  show_document();
  look_.apply(fonts_, density, workspace.settings.dark);
  const FrameInput arrived = input.deliver();
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = to_imgui(size_px);
  // Input that has waited for a slow frame is as close together as it was made, so a double click stays one.
  const double longest =
      std::exchange(is_behind_, !input.empty()) || frames_drawn_ == 0 ? 1.0 / 60 : HUGE_VAL;
  io.DeltaTime = static_cast<float>(std::clamp(now - drawn_at_, 1e-4, longest));
  ImGui_ImplOpenGL3_NewFrame();
  ImGui::NewFrame();
  for (const unsigned character : arrived.characters) look_.need(character);
  use_files(workspace, panels, Dialog::kOpen, arrived.dropped);
  lay_out_panels({workspace, panels, look_, arrived, now, density, browser_}, size_px);
  ImGui::Render();
  drawn_at_ = now;
  ++frames_drawn_;
}

Screen::Still Screen::still() const {
  Still still;
  const auto add = [&](const auto& buffer) {
    const std::string_view bytes(reinterpret_cast<const char*>(buffer.Data), buffer.size_in_bytes());
    still.panels_hash = still.panels_hash * 1'000'003 + std::hash<std::string_view>()(bytes);
  };
  const ImDrawData& data = *ImGui::GetDrawData();
  for (const ImDrawList* list : std::span(data.CmdLists, data.CmdListsCount)) add(list->VtxBuffer);
  if (!shown_) return still;
  const Explorer& explorer = *workspace.explorer();
  return {still.panels_hash,   workspace.navigator.camera(), explorer.emphasis().hovered,
          explorer.selected(), explorer.results_version(),   explorer.emphasis().lit.get()};
}

void Screen::load_unseen(Vec size_px, double density, double now) {
  constexpr int kMostPolls = 3;
  compose(size_px, density, now);
  for (int i = 0; i < kMostPolls && workspace.progress(); ++i) workspace.poll(now);
  for (int i = 1; i < kSettlingFrames && input.empty(); ++i) compose(size_px, density, now);
}

bool Screen::draw(Vec size_px, double density, double now) {
  frames_owed_ = std::max(frames_owed_ - 1, 0);
  const std::size_t notices = workspace.notices.size();
  compose(size_px, density, now);
  // A page keeps its last frame, and most of those in which ImGui settles would be the same.
  const std::optional<Still> last =
      std::exchange(painted_, browser_ == nullptr ? std::nullopt : std::optional(still()));
  const bool paints = !last || last != painted_;
  if (paints) {
    draw_map(now);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  }
  if (look_.lacks_glyphs()) frames_owed_ = std::max(frames_owed_, 1);
  take_leaps();
  if (notices != workspace.notices.size()) frames_owed_ = kSettlingFrames;
  return paints;
}

double Screen::due() const {
  if (frames_owed_ > 0 || !input.empty() || workspace.navigator.moving() || workspace.transition) return 0;
  return std::min({workspace.progress() ? drawn_at_ + kProgressSeconds : HUGE_VAL,
                   panels.editor.apply_at.value_or(HUGE_VAL), panels.notice_ends_at.value_or(HUGE_VAL)});
}

bool Screen::at_rest() const {
  return frames_owed_ == 0 && input.empty() && !workspace.progress() && !workspace.navigator.moving() &&
         !panels.editor.apply_at && !workspace.transition && !workspace.is_restoring();
}

}  // namespace opweave
