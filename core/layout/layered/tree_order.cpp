// The order of a tree, which needs no search. Each layer lists the children of the layer before it, parent by
// parent, and the children of one parent as they were written.
#include <algorithm>

#include "core/layout/layered/proper_graph.h"

namespace opweave::layered {

Array<int> order_tree(const LayoutInput& input, const SparseGraph& sparse, const ProperGraph& proper) {
  const int way = 1 - sparse.root_way, end_of_child = way == kBelow ? 1 : 0;
  // Per segment: the place in the source of its edge to its parent. A lane stands for its longest leg.
  Array<int> written(sparse.segments.size());
  for_each_index(count_of(sparse.legs), [&](int i) {
    const Leg& leg = sparse.legs[i];
    const int place = value_or(input.sequence, leg.edge, leg.edge);
    written[leg.segment[end_of_child]] = place;
    if (leg.lane != kNone && sparse.trunk_owner[i] == kNone) written[leg.lane] = place;
  });
  const auto key = [&](int vertex) { return std::pair{written[proper.segment_of_vertex[vertex]], vertex}; };
  const Array<int>& first_half_link = proper.first_half_link[way];

  Array<int> vertex_in_slot = tabulate(count_of(proper.trait), [](int vertex) { return vertex; });
  for (int k = 0; k + 1 < sparse.layer_count; ++k) {
    const int layer = way == kBelow ? k : sparse.layer_count - 1 - k;
    const int* const parents = vertex_in_slot.data() + proper.first_vertex[layer];
    const Offsets<int> slots(proper.first_vertex[layer + 1] - proper.first_vertex[layer],
                             proper.first_vertex[neighbouring_layer(layer, way)], [&](int i) {
                               return first_half_link[parents[i] + 1] - first_half_link[parents[i]];
                             });
    slots.for_each([&](int i, int& slot) {
      const int first = slot;
      for (int t = first_half_link[parents[i]]; t < first_half_link[parents[i] + 1]; ++t)
        vertex_in_slot[slot++] = proper.half_links[way][t].other;
      if (slot - first > 1)
        std::ranges::sort(vertex_in_slot.begin() + first, vertex_in_slot.begin() + slot, {}, key);
    });
  }
  return vertex_in_slot;
}

}  // namespace opweave::layered
