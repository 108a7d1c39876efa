// Checks of what an order must obey. They are device functions too, so that a sweep can assert them.
#pragma once

#include "core/layout/layered/passes/crossing_count.h"

namespace opweave::layered {

// Whether the layer's boxes nest, each vertex lies between the borders of its own box, and the halves of a
// fold lie apart. `open_boxes` is scratch, with a place for each vertex of the layer.
template <class Slots>
OPWEAVE_HOST_DEVICE bool is_valid_layer(const ProperView& graph, const Slots& vertex_in_slot, int layer,
                                        Span<int> open_boxes) {
  int depth = 0;
  bool in_right_half = false;
  for (int slot = graph.first_vertex[layer]; slot < graph.first_vertex[layer + 1]; ++slot) {
    const Segment& segment = graph.segment_of(vertex_in_slot[slot]);
    if (segment.kind == SegmentKind::kLeftBorder) open_boxes[depth++] = segment.box;
    if (segment.box != (depth == 0 ? kNone : open_boxes[depth - 1])) return false;
    if (segment.kind == SegmentKind::kRightBorder) --depth;
    if (in_right_half && segment.half == Half::kLeft) return false;
    in_right_half |= segment.half == Half::kRight;
  }
  return depth == 0;
}

// Whether lanes that follow one another within a box have the same order in the neighbouring layer.
OPWEAVE_HOST_DEVICE inline bool keeps_lanes_in_order(const ProperView& graph, const Order& order, int layer,
                                                     int way) {
  int previous = kNone;
  for (int slot = graph.first_vertex[layer]; slot < graph.first_vertex[layer + 1]; ++slot) {
    const int vertex = order.vertex_in_slot[slot];
    if (graph.trait[vertex].is_border()) previous = kNone;
    if (graph.trait[vertex].kind() != SegmentKind::kLane || !graph.trait[vertex].continues(way)) continue;
    const int neighbour = order.slot_of_vertex[graph.first_half_link_of(vertex, way).other];
    if (neighbour < previous) return false;
    previous = neighbour;
  }
  return true;
}

}  // namespace opweave::layered
