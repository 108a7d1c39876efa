// The choice of layout, and what is drawn over the map while nodes settle, are dragged or are pinned.
#include "viewer/panels/panels.h"
#include "viewer/panels/widgets.h"

namespace opweave {
namespace {

void draw_sketch(const Ui& ui, const Sketch& sketch, ImDrawList& draw) {
  const Rect& map = ui.state.map_px;
  const Camera camera = Camera{{}, 1, map.high - map.low}.fitted(
      sketch.bounds, Rect{{0, 0}, map.high - map.low}.grown(-em(3)), 1);
  const auto place = [&](Vec world) { return map.low + camera.to_screen(world); };
  const Theme theme = ui.workspace.document() ? ui.scene().styled.theme : Theme{};
  draw.AddRectFilled(to_imgui(map.low), to_imgui(map.high), packed(theme.background));
  for (const auto& [from, to] : sketch.lines)
    draw.AddLine(to_imgui(place(from)), to_imgui(place(to)), packed(faded(theme.edge, 0.3)));
  const Vec half{em(0.15F), em(0.12F)};
  for (const auto& [at, color] : sketch.dots)
    draw.AddRectFilled(to_imgui(place(at) - half), to_imgui(place(at) + half), packed(color));
}

void draw_dragged_node(const Ui& ui, NodeId v, ImDrawList& draw) {
  constexpr std::size_t kMostLines = 200;
  const Scene& scene = ui.scene();
  const Camera& camera = ui.workspace.navigator.camera();
  const ImU32 color = packed(scene.styled.theme.highlight);
  const Vec centre =
      ui.state.map_px.low + camera.to_screen(to_vec(scene.layout.centre[v])) + ui.state.dragged_by;
  std::vector<NodeId> others(scene.graph.tail.begin() + scene.graph.first_operand[v],
                             scene.graph.tail.begin() + scene.graph.first_operand[v + 1]);
  for (const EdgeId e : scene.graph.uses_of(v)) others.push_back(scene.graph.head[e]);
  for (const NodeId other : std::span(others).first(std::min(others.size(), kMostLines)))
    draw.AddLine(to_imgui(centre),
                 to_imgui(ui.state.map_px.low + camera.to_screen(to_vec(scene.layout.centre[other]))), color);
  const Vec half = (scene.node_rect(v).high - scene.node_rect(v).low) * (camera.scale / 2);
  draw.AddRectFilled(to_imgui(centre - half), to_imgui(centre + half),
                     packed(scene.styled.node_looks[scene.styled.bands.back().node_look[v]].far));
  draw.AddRect(to_imgui(centre - half), to_imgui(centre + half), color, 0, 0, em(0.15F));
}

}  // namespace

void show_bundling_slider(const Ui& ui) {
  auto percent = static_cast<int>(std::lround(100 * ui.workspace.arrangement().options.bundling));
  ImGui::SetNextItemWidth(em(14));
  if (ImGui::SliderInt("##bundling", &percent, 0, 100, "bundling %d%%"))
    ui.workspace.rearrange([&](Arrangement& arrangement) {
      arrangement.options.bundling = std::clamp(percent, 0, 100) / 100.0;
    });
}

void show_arranging(const Ui& ui) {
  ImDrawList& draw = *ImGui::GetBackgroundDrawList();
  if (const auto sketch = ui.workspace.sketch()) return draw_sketch(ui, *sketch, draw);
  const auto& document = ui.workspace.document();
  if (!document) return;
  for (const NodeId pinned : document->arrangement.pinned) {
    const NodeId v = document->shown->node_of[pinned];
    if (v == kNone) continue;
    const Rect rect = ui.workspace.navigator.camera().to_screen(ui.scene().node_rect(v));
    const ImVec2 at = to_imgui(ui.state.map_px.low + Vec{rect.high.x, rect.low.y});
    draw.AddCircleFilled(at, em(0.38F), packed(ui.scene().styled.theme.background));
    draw.AddCircleFilled(at, em(0.28F), packed(ui.scene().styled.theme.text));
  }
  if (ui.state.dragged_node != kNone) draw_dragged_node(ui, ui.state.dragged_node, draw);
}

}  // namespace opweave
