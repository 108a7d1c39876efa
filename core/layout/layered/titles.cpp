// Keeps room for the titles of a sideways drawing. There a title runs along a box's left border, which links
// cross in some gaps. It needs a stretch of that border without any.
#include <algorithm>
#include <climits>

#include "core/layout/layered/frame.h"

namespace opweave::layered {
namespace {

// A link crosses the left border of the box in the gap below the layer.
struct Crossing {
  int box, layer;
};

void find_crossed_borders(const ProperView& graph, const std::vector<int>& vertex_in_slot,
                          const Array<int>& slot_of_vertex, int layer, std::vector<Crossing>& crossed) {
  const int first = graph.first_vertex[layer], count = graph.width(layer);
  for (const int heading : {1, -1}) {
    // The furthest lower end of the links that start before the slot, along the heading.
    int furthest = INT_MIN;
    for (int i = 0; i < count; ++i) {
      const int vertex = vertex_in_slot[first + (heading > 0 ? i : count - 1 - i)];
      const Trait trait = graph.trait[vertex];
      for (int t = graph.first_half_link[kBelow][vertex]; t < graph.first_half_link[kBelow][vertex + 1];
           ++t) {
        const int lower = heading * slot_of_vertex[graph.half_links[kBelow][t].other];
        if (trait.kind() == SegmentKind::kLeftBorder && lower < furthest)
          crossed.push_back({graph.segment_of(vertex).box, layer});
        furthest = std::max(furthest, lower);
      }
    }
  }
}

}  // namespace

std::vector<Length> find_head_rooms(const LayoutInput& input, const Plan& plan,
                                    const std::vector<int>& vertex_in_slot) {
  const SparseGraph& sparse = plan.sparse;
  std::vector<Length> head_room(sparse.boxes.size());
  std::ranges::transform(sparse.boxes, head_room.begin(), &LayeredBox::head_room);
  if (vertex_in_slot.empty()) return head_room;

  const ProperView graph = view_of(sparse, plan.proper);
  Array<int> slot_of_vertex(vertex_in_slot.size());
  for_each_index(count_of(vertex_in_slot), [&](int slot) { slot_of_vertex[vertex_in_slot[slot]] = slot; });
  const Array<Crossing> crossed = collect<Crossing>(
      sparse.layer_count,
      [&](int l, auto& part) { find_crossed_borders(graph, vertex_in_slot, slot_of_vertex, l, part); }, 64);
  const Buckets by_box(count_of(sparse.boxes), count_of(crossed), [&](int i) { return crossed[i].box; });
  // Per layer: the least distance of its top from that of layer 0. Every gap is at least half the nominal
  // one.
  std::vector<std::int64_t> top(sparse.layer_count + 1);
  for (int l = 0; l < sparse.layer_count; ++l) top[l + 1] = top[l] + sparse.height[l] + input.layer_gap / 2;
  const auto length_of = [&](int first, int last) {
    return top[last + 1] - top[first] - input.layer_gap / 2;
  };

  for (int b = count_of(sparse.boxes) - 1; b >= 0; --b) {
    const LayeredBox& box = sparse.boxes[b];
    if (!by_box[b].empty()) {
      const Length wanted = value_or(input.group_title, box.group, {}).width + 2 * kBoxMargin;
      const std::int64_t at_head =
          head_room[b] + length_of(box.first_layer, crossed[by_box[b].front()].layer);
      std::int64_t longest =
          std::max(at_head, length_of(crossed[by_box[b].back()].layer + 1, box.last_layer) + box.foot_room);
      for (std::size_t i = 1; i < by_box[b].size(); ++i)
        longest =
            std::max(longest, length_of(crossed[by_box[b][i - 1]].layer + 1, crossed[by_box[b][i]].layer));
      if (longest < wanted) head_room[b] += static_cast<Length>(wanted - at_head);
    }
    if (box.parent != kNone && sparse.boxes[box.parent].first_layer == box.first_layer)
      head_room[box.parent] =
          std::max(head_room[box.parent], head_room[b] + sparse.rim_of(box).head_room + kBoxMargin);
  }
  return head_room;
}

}  // namespace opweave::layered
