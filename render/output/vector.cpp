#include "render/output/vector.h"

#include <algorithm>

#include "render/scene/overlays.h"
#include "render/scene/painter.h"

namespace opweave {

double shrinking_for_paper(const Page& page) {
  constexpr double kLongestSide = 14400;
  return std::min(1.0, kLongestSide / std::max(page.camera.size_px.x, page.camera.size_px.y));
}

void paint_page(const Scene& scene, const Page& page, const ImageOptions& options, TextMeasurer& measurer,
                Canvas& canvas) {
  const Camera& camera = page.camera;
  const Detail detail(scene, camera.scale, options.view ? camera.zoom() : 1);
  Painter painter(scene, camera, detail, canvas);
  const auto shown = [&](const BoxIndex& index) {
    std::vector<std::int32_t> ids = index.find(camera.visible());
    std::sort(ids.begin(), ids.end());
    return ids;
  };
  canvas.box({{0, 0}, camera.size_px}, 0, scene.styled.theme.background, {});
  painter.caption();
  for (const std::int32_t id : shown(scene.group_index)) {
    canvas.begin_item({Item::Kind::kGroupBox, id});
    painter.group_body(scene.layout.group_boxes[id]);
    painter.group_title(scene.layout.group_boxes[id]);
    canvas.end_item();
  }

  std::vector<bool> edge_shown(scene.graph.edge_count(), !options.view);
  if (options.view) {
    for (const std::int32_t id : shown(scene.strand_index)) edge_shown[scene.strands[id].edge] = true;
    for (const std::int32_t id : shown(scene.label_index)) edge_shown[scene.labelled_edges[id]] = true;
  }
  constexpr std::int32_t kReportEvery = 1 << 14;
  const auto edges = [&](bool above_nodes) {
    for (EdgeId e = 0; e < scene.graph.edge_count(); ++e) {
      if (options.progress && e % kReportEvery == 0)
        options.progress("draw", 1.0 * e / scene.graph.edge_count());
      if (!edge_shown[e] || scene.styled.edge_looks[detail.band.edge_look[e]].above_nodes != above_nodes ||
          !painter.trace(e, false))
        continue;
      canvas.begin_item({Item::Kind::kEdge, e});
      painter.line();
      painter.arrow(true);
      painter.arrow(false);
      painter.edge_label(e);
      canvas.end_item();
    }
  };
  edges(false);
  for (const std::int32_t id : shown(scene.connector_index)) {
    canvas.begin_item({Item::Kind::kConnector, id});
    painter.connector(scene.layout.connectors[id]);
    canvas.end_item();
  }
  for (const NodeId v : shown(scene.node_index)) {
    if (!scene.styled.node_looks[detail.band.node_look[v]].visible) continue;
    canvas.begin_item({Item::Kind::kNode, v});
    painter.node_body(v);
    painter.node_label(v);
    painter.node_notes(v);
    canvas.end_item();
  }
  edges(true);
  for (const std::int32_t id : shown(scene.side_label_index)) painter.side_label(id);
  for (const std::int32_t id : shown(scene.edge_count_index)) painter.edge_count(scene.edge_counts[id]);
  if (options.view) paint_landmarks(scene, camera, page.text_px, true, measurer, canvas);
  page.paint_key(scene, measurer, canvas);
  page.paint_legend(scene.styled.theme, canvas);
}

}  // namespace opweave
