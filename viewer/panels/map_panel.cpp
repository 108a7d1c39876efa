// The pointer over the drawing, and the minimap.
#include "core/style/rich_text.h"
#include "render/gl/renderer.h"
#include "render/scene/describe.h"
#include "viewer/model/restructure.h"
#include "viewer/panels/commands.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

constexpr double kWheelZoom = 1.25, kWheelPanPx = 60;

void trace_paths(const Ui& ui, NodeId other) {
  if (!ui.explorer().highlight_paths(other))
    ui.workspace.notify(Notice::Kind::kDone, "No path joins these two nodes");
}

void click(const Ui& ui, Item item, Vec world) {
  Explorer& explorer = ui.explorer();
  if (item.kind == Item::Kind::kConnector) return explorer.follow(item, world);
  if (ImGui::GetIO().KeyShift && item.kind == Item::Kind::kNode && explorer.selected_node() != kNone)
    return trace_paths(ui, item.id);
  explorer.select(item);
  if (item.kind != Item::Kind::kNothing && ui.state.tab != Tab::kStyle &&
      (ui.state.tab != Tab::kOutline || item.kind != Item::Kind::kGroupBox))
    ui.state.wanted_tab = Tab::kInspector;
}

bool is_on_title(const Ui& ui, Item box, Vec pointer) {
  const Camera& camera = ui.workspace.navigator.camera();
  const GroupBox& group = ui.scene().layout.group_boxes[box.id];
  const double title =
      ui.scene().styled.labels[ui.scene().styled.group_label[group.group]].size.height + 0.08 * kInch;
  return pointer.y - camera.to_screen(to_vec(group.box.low)).y <
         std::max<double>(title * camera.scale, em(1.1F));
}

void double_click(const Ui& ui, Item item, Vec pointer) {
  Navigator& navigator = ui.workspace.navigator;
  if (is_collapsed(ui.workspace, item))
    expand(ui.workspace, item);
  else if (item.kind == Item::Kind::kGroupBox && is_on_title(ui, item, pointer))
    collapse(ui.workspace, item);
  else if (item.kind == Item::Kind::kNothing || item.kind == Item::Kind::kGroupBox)
    navigator.zoom_at(pointer, 2.5);
  else
    ui.explorer().follow(item, navigator.camera().to_world(pointer));
}

void show_tooltip(const Ui& ui, Item item) {
  if (item.kind == Item::Kind::kNothing || item.kind == Item::Kind::kGroupBox) return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(em(36));
  plain_text(cut_short(tooltip_of(ui.scene(), item), 600));
  if (item.kind == Item::Kind::kNode)
    for (const DataColumn& column :
         std::span(ui.workspace.document()->data().columns)
             .first(std::min<std::size_t>(ui.workspace.document()->data().columns.size(), 6)))
      if (column.text[item.id] != kEmptyString)
        dim_text(column.name + ": " +
                 cut_short(ui.workspace.document()->data().strings[column.text[item.id]], 80));
  if (is_collapsed(ui.workspace, item)) dim_text("double-click to expand");
  if (item.kind != Item::Kind::kNode)
    dim_text(item.kind == Item::Kind::kEdge ? "double-click for the far end" : "click to follow");
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void show_context_menu(const Ui& ui) {
  if (!ImGui::BeginPopup("context")) return;
  Explorer& explorer = ui.explorer();
  const Graph& graph = ui.scene().graph;
  const Item item = ui.state.menu_item;
  if (item.kind == Item::Kind::kNode) {
    for (const auto& [label, highlight] : {std::pair{"Highlight upstream", Highlight::kUpstream},
                                           {"Highlight downstream", Highlight::kDownstream},
                                           {"Highlight users", Highlight::kUsers}}) {
      if (!ImGui::MenuItem(label)) continue;
      explorer.select(item);
      explorer.set_highlight(highlight);
    }
    if (ImGui::MenuItem("Paths from the selection", "Shift+click", false, explorer.selected_node() != kNone))
      trace_paths(ui, item.id);
    if (ImGui::MenuItem("Find all with this op")) {
      explorer.run_search("op:" + query_literal(graph.strings[graph.op[item.id]]));
      ui.state.wanted_tab = Tab::kResults;
    }
  }
  if (is_collapsed(ui.workspace, item) && ImGui::MenuItem("Expand", "X")) expand(ui.workspace, item);
  if (group_around(ui.workspace, item) != kNone &&
      ImGui::MenuItem(item.kind == Item::Kind::kNode ? "Collapse its group" : "Collapse", "C"))
    collapse(ui.workspace, item);
  if (item.kind == Item::Kind::kNode) {
    if (ImGui::MenuItem("Show only its neighbourhood", "Z")) focus_on(ui.workspace, item.id);
    if (ImGui::MenuItem("Hide all with this op"))
      hide_matches(ui.workspace, "op:" + query_literal(graph.strings[graph.op[item.id]]));
  }
  if (item.kind == Item::Kind::kEdge) {
    if (ImGui::MenuItem("Go to its source")) explorer.visit(graph.tail[item.id]);
    if (ImGui::MenuItem("Go to its user")) explorer.visit(graph.head[item.id]);
  }
  if (item.kind != Item::Kind::kNothing && ImGui::MenuItem("Copy description"))
    ImGui::SetClipboardText(tooltip_of(ui.scene(), item).c_str());
  close_on_escape();
  if (ImGui::MenuItem("Fit", "F")) ui.workspace.navigator.fit();
  ImGui::EndPopup();
}

void take_wheel(const Ui& ui, Vec pointer) {
  const ImGuiIO& io = ImGui::GetIO();
  Navigator& navigator = ui.workspace.navigator;
  const Vec wheel{io.MouseWheelH, io.MouseWheel};
  if (wheel == Vec{}) return;
  ui.state.zoomed_at = pointer;
  if (io.KeyShift || std::abs(wheel.x) > std::abs(wheel.y))
    navigator.glide(wheel * (kWheelPanPx * ui.density));
  else
    navigator.zoom_at(pointer, std::pow(kWheelZoom, wheel.y));
}

// In a force layout the selected node can be dragged. Returns whether it is.
bool drag_node(const Ui& ui, Vec pointer, bool dragging) {
  const Camera& camera = ui.workspace.navigator.camera();
  NodeId& v = ui.state.dragged_node;
  if (ImGui::IsItemActivated()) {
    const Item item = ui.scene().pick(camera, pointer);
    const bool movable = ui.workspace.document()->arrangement.options.method == Method::kForce &&
                         ImGui::IsMouseDown(ImGuiMouseButton_Left);
    v = movable && item == ui.explorer().selected() ? ui.explorer().selected_node() : kNone;
    ui.state.dragged_by = {};
  }
  if (v == kNone) return false;
  if (dragging) ui.state.dragged_by = ui.state.dragged_by + pointer - ui.state.dragged_to;
  if (ImGui::IsItemActive()) return true;
  if (!(ui.state.dragged_by == Vec{}))
    ui.workspace.move_node(v, to_vec(ui.scene().layout.centre[v]) + ui.state.dragged_by * (1 / camera.scale));
  v = kNone;
  return false;
}

void take_pointer(const Ui& ui) {
  constexpr int kBackButton = 3, kForwardButton = 4;
  const ImGuiIO& io = ImGui::GetIO();
  Navigator& navigator = ui.workspace.navigator;
  const Vec pointer = to_vec(io.MousePos) - ui.state.map_px.low;
  const auto was_dragged = [&](int button) {
    return !(to_vec(ImGui::GetMouseDragDelta(button, em(0.3F))) == Vec{});
  };
  const bool dragging =
      ImGui::IsItemActive() && (was_dragged(ImGuiMouseButton_Left) || was_dragged(ImGuiMouseButton_Middle));
  if (!drag_node(ui, pointer, dragging) && dragging) navigator.pan(pointer - ui.state.dragged_to);
  if (dragging || ImGui::IsItemActivated()) ui.state.dragged_to = pointer;
  ui.explorer().hover({});
  if (dragging || !ImGui::IsItemHovered()) return;

  take_wheel(ui, pointer);
  if (ImGui::IsMouseClicked(kBackButton)) ui.state.leaps.push_back(Leap::kBack);
  if (ImGui::IsMouseClicked(kForwardButton)) ui.state.leaps.push_back(Leap::kForward);
  const Item item = ui.scene().pick(navigator.camera(), pointer);
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left))
    ui.state.second_click = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
  if (ImGui::IsMouseReleased(ImGuiMouseButton_Left) && ImGui::IsItemDeactivated() &&
      !was_dragged(ImGuiMouseButton_Left)) {
    if (!ui.state.second_click)
      click(ui, item, navigator.camera().to_world(pointer));
    else if (!navigator.moving())
      double_click(ui, item, pointer);
  }
  if (ImGui::IsMouseReleased(ImGuiMouseButton_Right)) {
    ui.state.menu_item = item;
    ImGui::OpenPopup("context");
  }
  if (navigator.moving()) ui.state.zoomed_at = pointer;
  if (pointer == ui.state.zoomed_at) return;
  ui.explorer().hover(item);
  show_tooltip(ui, item);
}

// One for each cell of a grid over the drawing that holds a result.
void gather_marks(const Ui& ui) {
  constexpr std::size_t kCells = 64;
  if (std::exchange(ui.state.minimap_version, ui.explorer().results_version()) ==
      ui.explorer().results_version())
    return;
  const Rect& world = ui.scene().bounds;
  const double cell = std::max(world.width(), world.height()) / (kCells - 1);
  std::vector<bool> taken(kCells * kCells);
  ui.state.minimap_marks.clear();
  for (const NodeId v : ui.explorer().emphasis().found) {
    const Vec centre = to_vec(ui.scene().layout.centre[v]), at = (centre - world.low) * (1 / cell);
    const auto index = [](double value) {
      return static_cast<std::size_t>(std::clamp<double>(value, 0, kCells - 1));
    };
    if (!taken[index(at.y) * kCells + index(at.x)]) ui.state.minimap_marks.push_back(centre);
    taken[index(at.y) * kCells + index(at.x)] = true;
  }
}

bool begin_bare_window(const char* name, const Rect& area, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(to_imgui(area.low));
  ImGui::SetNextWindowSize(to_imgui(area.high - area.low));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  const bool open = ImGui::Begin(name, nullptr, kFixedWindow | ImGuiWindowFlags_NoScrollWithMouse | flags);
  ImGui::PopStyleVar();
  ImGui::InvisibleButton("area", to_imgui(area.high - area.low),
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonMiddle);
  return open;
}

}  // namespace

void show_map(const Ui& ui) {
  if (begin_bare_window("map", ui.state.map_px,
                        ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoBringToFrontOnFocus)) {
    take_pointer(ui);
    show_context_menu(ui);
  }
  ImGui::End();
}

void show_minimap(const Ui& ui, const Texture& overview, const Rect& overview_world) {
  const Scene& scene = ui.scene();
  Navigator& navigator = ui.workspace.navigator;
  const Rect& map = ui.state.map_px;
  const Rect visible = navigator.camera().visible();
  ui.state.minimap_px = {};
  const bool all_in_view = visible.contains(scene.bounds.low) && visible.contains(scene.bounds.high);
  if (!ui.workspace.settings.minimap || all_in_view || map.width() < em(30)) return;

  const double scale = std::min(em(15) / scene.bounds.width(), em(15) / scene.bounds.height());
  const Vec size{std::round(std::max<double>(scene.bounds.width() * scale, em(3))),
                 std::round(std::max<double>(scene.bounds.height() * scale, em(3)))};
  const Vec corner{std::round(map.high.x - size.x - em(0.7F)), std::round(map.low.y + em(0.7F))};
  const Camera camera{scene.bounds.centre(), scale, size};
  const auto place = [&](Vec world) { return to_imgui(corner + camera.to_screen(world)); };
  ui.state.minimap_px = {corner, corner + size};
  ImGui::PushStyleColor(ImGuiCol_WindowBg, to_imgui(scene.styled.theme.background));
  begin_bare_window("minimap", ui.state.minimap_px, 0);
  ImGui::PopStyleColor();
  const Vec pointed = camera.to_world(to_vec(ImGui::GetIO().MousePos) - corner);
  if (ImGui::IsItemActivated())
    navigator.jump(pointed, navigator.goal().zoom());
  else if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left))
    navigator.place(pointed, navigator.goal().zoom());

  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const Color highlight = scene.styled.theme.highlight, frame = scene.styled.theme.text;
  draw.AddImage(reinterpret_cast<ImTextureID>(std::uintptr_t{overview.id()}), place(overview_world.low),
                place(overview_world.high));
  gather_marks(ui);
  const Vec half{em(0.1F), em(0.1F)};
  for (const Vec mark : ui.state.minimap_marks)
    draw.AddRectFilled(to_imgui(to_vec(place(mark)) - half), to_imgui(to_vec(place(mark)) + half),
                       packed(highlight));
  for (const NodeId v : ui.explorer().emphasis().ringed)
    draw.AddCircle(place(to_vec(scene.layout.centre[v])), em(0.3F), packed(highlight), 0, em(0.13F));
  const Rect shown = visible.joined(rect_around(visible.centre(), half * (2.5 / scale)));
  draw.AddRectFilled(place(shown.low), place(shown.high), packed(faded(frame, 0.08)));
  draw.PushClipRectFullScreen();
  draw.AddRect(to_imgui(corner), to_imgui(corner + size),
               packed(mix(frame, scene.styled.theme.background, 0.45)), 0, 0, em(0.14F));
  draw.PopClipRect();
  draw.AddRect(place(shown.low), place(shown.high), packed(frame), 0, 0, em(0.1F));
  ImGui::End();
}

}  // namespace opweave
