#include "viewer/model/sketch.h"

namespace opweave {

void SketchBoard::post(const Graph& graph, const Styled& styled, const std::vector<Point>& centres) {
  constexpr std::int32_t kMostDots = 6000, kMostLines = 4000;
  if (centres.empty() || centres.size() != graph.op.size()) return;
  const auto sketch = std::make_shared<Sketch>();
  sketch->bounds = to_rect({centres[0], centres[0]});
  for (NodeId v = 0; v < graph.node_count(); v += graph.node_count() / kMostDots + 1) {
    sketch->dots.emplace_back(to_vec(centres[v]), styled.node_looks[styled.bands[0].node_look[v]].far);
    sketch->bounds = sketch->bounds.joined(to_rect({centres[v], centres[v]}));
  }
  for (EdgeId e = 0; e < graph.edge_count(); e += graph.edge_count() / kMostLines + 1)
    sketch->lines.emplace_back(to_vec(centres[graph.tail[e]]), to_vec(centres[graph.head[e]]));
  const std::lock_guard lock(mutex_);
  latest_ = sketch;
}

std::shared_ptr<const Sketch> SketchBoard::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

}  // namespace opweave
