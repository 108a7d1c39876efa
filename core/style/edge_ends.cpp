#include "core/style/edge_ends.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace opweave {
namespace {

// In a shape's own space, where its box runs from -1 to 1.
struct Offset {
  double x, y;
};

// The least t above `least` for which `from + t * along` is on a side.
std::optional<double> first_hit(const std::vector<Corner>& corners, Offset from, Offset along, double least) {
  std::optional<double> first;
  for (std::size_t i = 0, j = corners.size() - 1; i < corners.size(); j = i++) {
    const Offset side{corners[i].x - corners[j].x, corners[i].y - corners[j].y},
        apart{corners[j].x - from.x, corners[j].y - from.y};
    const double turn = along.x * side.y - along.y * side.x;
    if (turn == 0) continue;
    const double t = (apart.x * side.y - apart.y * side.x) / turn,
                 share = (apart.x * along.y - apart.y * along.x) / turn;
    constexpr double kSlack = 1e-3;
    if (share >= -kSlack && share <= 1 + kSlack && t > least && t < first.value_or(t + 1)) first = t;
  }
  return first;
}

// `before` is the nearest other point of the path.
Point on_polygon(const Shape& shape, Point centre, Size size, Point end, Point before) {
  const double half_width = std::max(size.width, 1) / 2.0, half_height = std::max(size.height, 1) / 2.0;
  const Offset from{(end.x - centre.x) / half_width, (end.y - centre.y) / half_height};
  Offset along{(end.x - before.x) / half_width, (end.y - before.y) / half_height};
  // An end well within the shape is a port of its label.
  const Offset inwards{-from.x, -from.y};
  const std::optional<double> to_centre = first_hit(shape.corners, from, inwards, -0.25);
  if (!to_centre || *to_centre > 1) return end;
  std::optional<double> t = first_hit(shape.corners, from, along, -1);
  if (!t || std::abs(*t) * std::hypot(along.x, along.y) > 1.5) {
    along = inwards;
    t = to_centre;
  }
  return {end.x + static_cast<Length>(std::lround(*t * along.x * half_width)),
          end.y + static_cast<Length>(std::lround(*t * along.y * half_height))};
}

}  // namespace

void end_edges_on_polygons(const Graph& graph, const Styled& styled, Layout& layout) {
  const auto is_polygon = [&](const NodeLook& look) {
    return styled.shapes[look.shape].figure == Figure::kPolygon;
  };
  if (std::ranges::none_of(styled.node_looks, is_polygon)) return;
  // `step` leads from the end into the path, which stops at `other_end`.
  const auto move_end = [&](NodeId v, std::int64_t end, std::int64_t other_end, int step) {
    const NodeLook& look = styled.node_looks[styled.bands.back().node_look[v]];
    if (!is_polygon(look)) return;
    const Point old = layout.points[end];
    std::int64_t before = end;
    while (before != other_end && layout.points[before] == old) before += step;
    const Point moved =
        on_polygon(styled.shapes[look.shape], layout.centre[v], styled.size[v], old, layout.points[before]);
    for (std::int64_t at = end; at != before; at += step) layout.points[at] = moved;
  };
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    const std::int64_t first = layout.first_point[e], last = std::int64_t{layout.first_point[e + 1]} - 1;
    if (last <= first) continue;
    move_end(graph.tail[e], first, last, 1);
    move_end(graph.head[e], last, first, -1);
  }
}

}  // namespace opweave
