// The cost of an order: kCrossingCost for each crossing, and the cost of each OrderRule that it breaks.
#pragma once

#include <cstdint>

#include "core/layout/layered/records.h"

namespace opweave::layered {

// The order of the vertices within some layers. A slot is a place in a layer, counted from the left. A layer
// has the same range of numbers for its slots as for its vertices.
struct Order {
  OffsetSpan<int> vertex_in_slot;  // Per slot.
  OffsetSpan<int> slot_of_vertex;  // Per vertex.
};

// Up to this many links, counting by insertion is quicker than by a tree.
inline constexpr int kFewLinks = 384;

// Counts the crossings in the gap below `layer`, as inversions among the lower ends of its links.
//
// Requires: `counters` has a place for each vertex of the lower layer, and `sorted` for each link of the gap.
OPWEAVE_HOST_DEVICE inline std::int64_t count_crossings(const ProperView& graph, const Order& order,
                                                        int layer, OffsetSpan<int> counters,
                                                        Span<int> sorted) {
  const int upper = graph.first_vertex[layer], lower = graph.first_vertex[layer + 1],
            width = graph.width(layer + 1);
  const bool few = graph.first_link(layer + 1) - graph.first_link(layer) <= kFewLinks;
  // A Fenwick tree over the lower slots, from the right.
  const Span<int> tree = counters.subspan(lower, width);
  for (int i = 0; i < width && !few; ++i) tree[i] = 0;
  std::int64_t crossings = 0;
  int seen = 0;
  // Inserts a link's lower end, and returns how many of the earlier links it crosses.
  const auto insert = [&](int far) {
    int i = seen;
    for (; i > 0 && sorted[i - 1] > far; --i) sorted[i] = sorted[i - 1];
    sorted[i] = far;
    return seen++ - i;
  };
  for (int slot = upper; slot < lower; ++slot) {
    const int vertex = order.vertex_in_slot[slot];
    const int first = graph.first_half_link[kBelow][vertex], end = graph.first_half_link[kBelow][vertex + 1];
    if (few && end - first == 1) {
      crossings += insert(order.slot_of_vertex[graph.half_links[kBelow][first].other] - lower);
      continue;
    }
    for (int t = first; t < end; ++t) {
      const int far = order.slot_of_vertex[graph.half_links[kBelow][t].other] - lower;
      if (few) {
        for (int i = seen; i > 0 && sorted[i - 1] > far; --i) ++crossings;
      } else {
        for (int i = width - 1 - far; i > 0; i &= i - 1) crossings += tree[i - 1];
      }
    }
    for (int t = first; t < end; ++t) {
      const int far = order.slot_of_vertex[graph.half_links[kBelow][t].other] - lower;
      if (few) {
        insert(far);
      } else {
        for (int i = width - far; i <= width; i += i & -i) ++tree[i - 1];
      }
    }
  }
  return crossings;
}

// The cost of the order rules that the links from `layer` break at their far ends. A link breaks its rule if
// its port rank is lower than that of the link which arrives on its left.
OPWEAVE_HOST_DEVICE inline std::int64_t count_disorder(const ProperView& graph, const Order& order, int layer,
                                                       int way, OffsetSpan<int> last_port_rank) {
  const int other_layer = neighbouring_layer(layer, way);
  for (int vertex = graph.first_vertex[other_layer]; vertex < graph.first_vertex[other_layer + 1]; ++vertex)
    last_port_rank[vertex] = 0;
  std::int64_t cost = 0;
  for (int slot = graph.first_vertex[layer]; slot < graph.first_vertex[layer + 1]; ++slot) {
    const int vertex = order.vertex_in_slot[slot];
    for (int t = graph.first_half_link[way][vertex]; t < graph.first_half_link[way][vertex + 1]; ++t) {
      const HalfLink& half_link = graph.half_links[way][t];
      const int last = last_port_rank[half_link.other];
      cost += (half_link.port_rank < last) * cost_of_breaking(half_link.order_rule);
      last_port_rank[half_link.other] =
          last + (half_link.order_rule != OrderRule::kFree) * (half_link.port_rank - last);
    }
  }
  return cost;
}

// How far the links of a gap would move sideways if both layers were packed tight, in quarter inches.
OPWEAVE_HOST_DEVICE inline std::int64_t measure_slant(const ProperView& graph, const Order& order, int layer,
                                                      OffsetSpan<int> upper, OffsetSpan<int> lower) {
  for (int way = kAbove; way <= kBelow; ++way) {
    for (int slot = graph.first_vertex[layer + way], x = 0; slot < graph.first_vertex[layer + way + 1];
         ++slot) {
      const Segment& segment = graph.segment_of(order.vertex_in_slot[slot]);
      (way == kAbove ? upper : lower)[order.vertex_in_slot[slot]] = x + segment.left;
      x += segment.left + segment.right;
    }
  }
  // The first pass aligns the two layers by their heaviest link, and the second sums the distances.
  std::int64_t offset = 0, slant = 0;
  for (int pass = 0, heaviest = 0; pass < 2; ++pass) {
    for (int vertex = graph.first_vertex[layer]; vertex < graph.first_vertex[layer + 1]; ++vertex) {
      for (int t = graph.first_half_link[kBelow][vertex]; t < graph.first_half_link[kBelow][vertex + 1];
           ++t) {
        const HalfLink& half_link = graph.half_links[kBelow][t];
        const std::int64_t move = lower[half_link.other] - upper[vertex];
        const int weight =
            graph.trait[half_link.other].kind() == SegmentKind::kNode ? 1 + half_link.weight : 1;
        if (pass == 0 && weight > heaviest) heaviest = weight, offset = move;
        if (pass == 1) slant += magnitude(move - offset);
      }
    }
  }
  return slant / (kInch / 4);
}

// How the cost changes if `left` and its neighbour `right` change places.
OPWEAVE_HOST_DEVICE inline int swap_cost(const ProperView& graph, const Order& order, int left, int right) {
  int crossings = 0, disorder = 0;
  const auto add_links = [&](int way) {
    const Span<const HalfLink> half_links = graph.half_links[way];
    const int first = graph.first_half_link[way][right], end = graph.first_half_link[way][right + 1];
    for (int s = graph.first_half_link[way][left]; s < graph.first_half_link[way][left + 1]; ++s) {
      const int slot = order.slot_of_vertex[half_links[s].other];
      for (int t = first; t < end; ++t) {
        const int other_slot = order.slot_of_vertex[half_links[t].other];
        crossings += (slot < other_slot) - (other_slot < slot);
        if (slot == other_slot)
          disorder +=
              least(cost_of_breaking(half_links[s].order_rule), cost_of_breaking(half_links[t].order_rule)) *
              ((half_links[s].port_rank < half_links[t].port_rank) -
               (half_links[t].port_rank < half_links[s].port_rank));
      }
    }
  };
  add_links(kAbove);
  add_links(kBelow);
  return crossings * kCrossingCost + disorder;
}

}  // namespace opweave::layered
