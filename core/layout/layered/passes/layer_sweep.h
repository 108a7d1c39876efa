// One step of a layer sweep (Sugiyama, Tagawa and Toda, 1981): sorts a layer by the barycentres of its
// vertices' neighbours in an adjacent layer, which stays fixed.
//
// Ensures:  boxes still nest, and the halves of a fold lie apart. Lanes that come from the fixed layer keep
//           their order if they lie in the same box, so they do not cross.
//
// A Subgroup is the threads that share this work: one on the CPU, and a warp on the device
// (cuda/ordering.cuh).
#pragma once

#include <cstdint>

#include "core/layout/layered/passes/order_contracts.h"

namespace opweave::layered {

struct SweepStyle {
  bool weighted;               // Heavy links count for more than light ones.
  std::uint32_t shuffle_seed;  // If it is not 0, vertices with nearly equal barycentres are shuffled by it.
  bool folded;
  bool boxes_keep_order;  // Sibling boxes may not swap, because layers outside the strip hold them too.
};

// Each array has a place for every vertex of the widest layer.
struct SweepScratch {
  Span<std::int64_t> keys, spare;
  Span<int> vertices;  // The layer in its old order. The other arrays are indexed like this one.
  Span<int> owner;     // The index of the left border of the box round each vertex.
  Span<int> offset, filled;
};

template <class Subgroup>
class LayerSweep {
 public:
  OPWEAVE_HOST_DEVICE LayerSweep(const Subgroup& subgroup, const ProperView& graph, const Order& order,
                                 const SweepScratch& scratch, int layer, int way)
      : subgroup_(subgroup),
        graph_(graph),
        order_(order),
        scratch_(subgroup.nearest(scratch, graph.width(layer))),
        layer_(layer),
        way_(way),
        first_(graph.first_vertex[layer]),
        count_(graph.width(layer)),
        fixed_(graph.first_vertex[neighbouring_layer(layer, way)]) {}

  // `look_beyond` says that the layer on the far side may be consulted.
  OPWEAVE_HOST_DEVICE void run(const SweepStyle& style, bool look_beyond) const {
    if (count_ < 2) return;
    const Span<std::int64_t> keys = scratch_.keys;
    bool boxes = false, has_unkeyed = false;
    // 1. Key each vertex by its barycentre. One without a neighbour in the fixed layer borrows a key.
    for (int i = subgroup_.member(); i < count_; i += Subgroup::kSize) {
      const int vertex = scratch_.vertices[i] = order_.vertex_in_slot[first_ + i];
      scratch_.spare[i] = barycentre(vertex, style);
      boxes |= graph_.trait[vertex].is_border();
    }
    boxes = subgroup_.any(boxes);
    for (int i = subgroup_.member(); i < count_; i += Subgroup::kSize) {
      keys[i] = scratch_.spare[i] == kNoKey && look_beyond ? key_of_sibling(scratch_.vertices[i])
                                                           : scratch_.spare[i];
      has_unkeyed |= keys[i] == kNoKey;
    }
    if (subgroup_.any(has_unkeyed || boxes) && subgroup_.member() == 0) {
      if (boxes) key_boxes();
      for (int i = 0; i < count_; ++i)
        if (keys[i] == kNoKey) keys[i] = i > 0 ? keys[i - 1] : 0;
    }
    subgroup_.wait();
    // 2. Bend the keys to the constraints.
    if (style.folded) separate_halves();
    if (boxes && subgroup_.member() == 0) {
      if (style.boxes_keep_order) keep_box_order();
      park_right_borders();
    }
    subgroup_.wait();

    for (int i = subgroup_.member(); i < count_; i += Subgroup::kSize) {
      const bool is_wall = trait(i).kind() == SegmentKind::kWall;
      keys[i] = (!is_wall ? keys[i] : i == 0 ? 0 : kLastKey) << kIndexBits | i;
    }
    // 3. Sort, gather the members of each box, and write the new order.
    const Span<const std::int64_t> sorted = subgroup_.sort(keys, scratch_.spare, count_);
    if (boxes && subgroup_.member() == 0) nest(sorted);
    subgroup_.wait();
    for (int i = subgroup_.member(); i < count_; i += Subgroup::kSize) {
      const int vertex = scratch_.vertices[boxes ? i : sorted[i] & kIndexMask];
      const int slot = first_ + (boxes ? scratch_.offset[i] : i);
      order_.vertex_in_slot[slot] = vertex;
      order_.slot_of_vertex[vertex] = slot;
    }
    subgroup_.wait();
    if constexpr (kChecksContracts) {
      assert(subgroup_.member() != 0 ||
             (is_valid_layer(graph_, order_.vertex_in_slot, layer_, scratch_.owner) &&
              keeps_lanes_in_order(graph_, order_, layer_, way_)));
      subgroup_.wait();
    }
  }

 private:
  // A key is a place in the fixed layer, in units of 1/kUnit of a slot. For sorting, the vertex's old index
  // is put into its low bits, which makes all keys distinct.
  static constexpr int kUnit = 512, kIndexBits = 27;
  static constexpr std::int64_t kNoKey = -1, kIndexMask = (1 << kIndexBits) - 1, kLastKey = (1LL << 36) - 1;

  [[nodiscard]] OPWEAVE_HOST_DEVICE Trait trait(int i) const { return graph_.trait[scratch_.vertices[i]]; }

  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t place_of(const HalfLink& half_link) const {
    return std::int64_t{order_.slot_of_vertex[half_link.other] - fixed_} * kUnit + kUnit / 4 +
           (half_link.port_rank >> 8U);
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t barycentre(int vertex, const SweepStyle& style) const {
    const int first = graph_.first_half_link[way_][vertex], end = graph_.first_half_link[way_][vertex + 1];
    if (first == end) return kNoKey;
    std::int64_t key = place_of(graph_.half_links[way_][first]);
    if (graph_.trait[vertex].continues(way_)) return key;
    if (end - first > 1) {
      std::int64_t sum = 0, weights = 0;
      for (int t = first; t < end; ++t) {
        const int weight = style.weighted && end - first < 1024 ? graph_.half_links[way_][t].weight : 1;
        sum += weight * place_of(graph_.half_links[way_][t]);
        weights += weight;
      }
      key = sum / weights;
    }
    return style.shuffle_seed == 0 ? key
                                   : key - kUnit / 4 + scramble(style.shuffle_seed, vertex) % (kUnit / 2);
  }

  // A vertex with no neighbour in the fixed layer, such as a parameter, takes the key of another operand of
  // its user. It has no key if there is none.
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t key_of_sibling(int vertex) const {
    constexpr int kSiblings = 8;
    if (graph_.degree(vertex, 1 - way_) == 0 || graph_.trait[vertex].is_border()) return kNoKey;
    const int user = graph_.first_half_link_of(vertex, 1 - way_).other,
              first = graph_.first_half_link[way_][user];
    std::int64_t key = kNoKey;
    for (int t = first, heaviest = 0; t < first + least(graph_.degree(user, way_), kSiblings); ++t) {
      const HalfLink& half_link = graph_.half_links[way_][t];
      const std::int64_t other = scratch_.spare[order_.slot_of_vertex[half_link.other] - first_];
      if (other != kNoKey && half_link.weight > heaviest) key = other, heaviest = half_link.weight;
    }
    return key;
  }

  // Finds each vertex's owner. A box that begins in this layer has no key yet, and gets the mean of its
  // members' keys.
  OPWEAVE_HOST_DEVICE void key_boxes() const {
    const Span<std::int64_t> keys = scratch_.keys, sum = scratch_.spare;
    const Span<int> members = scratch_.filled;
    for (int i = 0, open = kNone; i < count_; ++i) {
      scratch_.owner[i] = open;
      std::int64_t total = most<std::int64_t>(keys[i], 0);
      int keyed = keys[i] != kNoKey;
      if (trait(i).kind() == SegmentKind::kLeftBorder) {
        open = i;
        sum[i] = members[i] = 0;
        continue;
      }
      if (trait(i).kind() == SegmentKind::kRightBorder) {
        total = sum[open];
        keyed = members[open];
        if (keys[open] == kNoKey && keyed > 0) keys[open] = total / keyed;
        keys[i] = keys[open];
        open = scratch_.owner[open];
      }
      if (open != kNone) sum[open] += total, members[open] += keyed;
    }
  }

  // If the keys of the two halves overlap, moves them apart to either side of a dividing key.
  OPWEAVE_HOST_DEVICE void separate_halves() const {
    const Span<std::int64_t> keys = scratch_.keys;
    std::int64_t left_end = 0, right_start = kLastKey;
    for (int i = subgroup_.member(); i < count_; i += Subgroup::kSize) {
      if (trait(i).half() == Half::kLeft) left_end = most(left_end, keys[i]);
      if (trait(i).half() == Half::kRight) right_start = least(right_start, keys[i]);
    }
    left_end = subgroup_.greatest(left_end);
    right_start = -subgroup_.greatest(-right_start);
    // All must have read the keys before the first thread goes on to change them.
    if (left_end < right_start) return subgroup_.wait();
    // Lanes keep their keys, or they would cross the lanes that belong to neither half.
    std::int64_t low = 0, high = kLastKey;
    for (int i = subgroup_.member(); i < count_; i += Subgroup::kSize) {
      if (!trait(i).continues(way_)) continue;
      if (trait(i).half() == Half::kLeft) low = most(low, keys[i]);
      if (trait(i).half() == Half::kRight) high = least(high, keys[i]);
    }
    const std::int64_t divide =
        limit((left_end + right_start) / 2, subgroup_.greatest(low), -subgroup_.greatest(-high) - 1);
    for (int i = subgroup_.member(); i < count_; i += Subgroup::kSize) {
      if (trait(i).half() == Half::kLeft) keys[i] = least(keys[i], divide);
      if (trait(i).half() == Half::kRight) keys[i] = most(keys[i], divide + 1);
    }
    subgroup_.wait();
  }

  // Gives each box that begins in this layer a key between those of the boxes on its left and on its right.
  OPWEAVE_HOST_DEVICE void keep_box_order() const {
    const Span<std::int64_t> keys = scratch_.keys, bound = scratch_.spare;
    std::int64_t top_level = kLastKey;
    for (int i = 0; i < count_; ++i) bound[i] = kLastKey;
    for (int i = count_ - 1; i >= 0; --i) {
      if (trait(i).kind() != SegmentKind::kLeftBorder) continue;
      std::int64_t& ceiling = scratch_.owner[i] == kNone ? top_level : bound[scratch_.owner[i]];
      trait(i).continues(way_) ? ceiling = keys[i] : keys[i] = least(keys[i], ceiling);
    }
    top_level = 0;
    for (int i = 0; i < count_; ++i) {
      if (trait(i).kind() != SegmentKind::kLeftBorder) continue;
      std::int64_t& floor = scratch_.owner[i] == kNone ? top_level : bound[scratch_.owner[i]];
      floor = keys[i] = most(keys[i], floor);
      bound[i] = 0;
    }
  }

  // nest() ignores where the right borders sort to, so they get the keys that cost the sort least.
  OPWEAVE_HOST_DEVICE void park_right_borders() const {
    std::int64_t greatest = 0;
    for (int i = 0; i < count_; ++i) {
      greatest = most(greatest, scratch_.keys[i]);
      if (trait(i).kind() == SegmentKind::kRightBorder) scratch_.keys[i] = greatest;
    }
  }

  // Arranges the sorted vertices so that each box is contiguous, and leaves each one's new place in `offset`.
  OPWEAVE_HOST_DEVICE void nest(Span<const std::int64_t> sorted) const {
    const Span<int> offset = scratch_.offset, filled = scratch_.filled;
    const Span<const int> owner = scratch_.owner;
    for (int i = 0; i < count_; ++i) offset[i] = filled[i] = 1;  // For now, `offset` is the size.
    for (int i = 0; i < count_; ++i)
      if (trait(i).kind() == SegmentKind::kRightBorder)
        offset[owner[i]] = i - owner[i] + 1, offset[i] = i - owner[i];
    for (int k = 0, top_level = 0; k < count_; ++k) {
      const auto i = static_cast<int>(sorted[k] & kIndexMask);
      if (trait(i).kind() == SegmentKind::kRightBorder) continue;
      int& next = owner[i] == kNone ? top_level : filled[owner[i]];
      const int size = offset[i];
      offset[i] = next;
      next += size;
    }
    for (int i = 0; i < count_; ++i)
      if (owner[i] != kNone) offset[i] += offset[owner[i]];
  }

  const Subgroup& subgroup_;
  const ProperView& graph_;
  const Order& order_;
  SweepScratch scratch_;
  int layer_;
  int way_;  // Where the fixed layer is.
  int first_, count_, fixed_;
};

}  // namespace opweave::layered
