// What an order costs: kCrossingCost for each crossing, and a tie's stiffness for arriving out of order.
#pragma once

#include <cstdint>

#include "core/layout/layered/grid.h"

namespace opweave::layered {

// The items of some layers from left to right. A layer's slots are numbered like its items.
struct Order {
  Window<int> item_in;  // Per slot.
  Window<int> slot_of;  // Per item.
};

// Up to this many links, counting by insertion is quicker than by a tree.
inline constexpr int kFewLinks = 384;

// Requires: `counters` has a place for each item of the two layers, `sorted` for each link between them.
OPWEAVE_HOST_DEVICE inline std::int64_t count_crossings(const Grid& grid, const Order& order, int layer,
                                                        Window<int> counters, int* sorted) {
  const int upper = grid.first_item[layer], lower = grid.first_item[layer + 1], width = grid.width(layer + 1);
  const bool few = grid.first_link(layer + 1) - grid.first_link(layer) <= kFewLinks;
  int* const tree = &counters[lower];  // A Fenwick tree over the lower slots, from the right.
  for (int i = 0; i < width && !few; ++i) tree[i] = 0;
  std::int64_t crossings = 0;
  int seen = 0;
  // Returns how many of the links so far it passes.
  const auto insert = [&](int far) {
    int i = seen;
    for (; i > 0 && sorted[i - 1] > far; --i) sorted[i] = sorted[i - 1];
    sorted[i] = far;
    return seen++ - i;
  };
  for (int slot = upper; slot < lower; ++slot) {
    const int item = order.item_in[slot];
    const int first = grid.first_tie[kBelow][item], end = grid.first_tie[kBelow][item + 1];
    if (few && end - first == 1) {
      crossings += insert(order.slot_of[grid.ties[kBelow][first].other] - lower);
      continue;
    }
    for (int t = first; t < end; ++t) {
      const int far = order.slot_of[grid.ties[kBelow][t].other] - lower;
      if (few) {
        for (int i = seen; i > 0 && sorted[i - 1] > far; --i) ++crossings;
      } else {
        for (int i = width - 1 - far; i > 0; i &= i - 1) crossings += tree[i - 1];
      }
    }
    for (int t = first; t < end; ++t) {
      const int far = order.slot_of[grid.ties[kBelow][t].other] - lower;
      if (few) {
        insert(far);
      } else {
        for (int i = width - far; i <= width; i += i & -i) ++tree[i - 1];
      }
    }
  }
  return crossings;
}

// The cost of the ties that lead `way` from `layer` and arrive left of their predecessor's wish.
OPWEAVE_HOST_DEVICE inline std::int64_t count_disorder(const Grid& grid, const Order& order, int layer,
                                                       int way, Window<int> last_rank) {
  const int other_layer = layer + 2 * way - 1;
  for (int item = grid.first_item[other_layer]; item < grid.first_item[other_layer + 1]; ++item)
    last_rank[item] = 0;
  std::int64_t cost = 0;
  for (int slot = grid.first_item[layer]; slot < grid.first_item[layer + 1]; ++slot) {
    const int item = order.item_in[slot];
    for (int t = grid.first_tie[way][item]; t < grid.first_tie[way][item + 1]; ++t) {
      const Tie& tie = grid.ties[way][t];
      const int last = last_rank[tie.other];
      cost += (tie.rank < last) * tie.stiffness;
      last_rank[tie.other] = last + (tie.stiffness != 0) * (tie.rank - last);
    }
  }
  return cost;
}

// How far the links of a gap would move sideways if both layers were packed tight, in quarter inches.
OPWEAVE_HOST_DEVICE inline std::int64_t measure_slant(const Grid& grid, const Order& order, int layer,
                                                      Window<int> upper, Window<int> lower) {
  for (int way = kAbove; way <= kBelow; ++way) {
    for (int slot = grid.first_item[layer + way], x = 0; slot < grid.first_item[layer + way + 1]; ++slot) {
      const Block& block = grid.blocks[grid.block_of[order.item_in[slot]]];
      (way == kAbove ? upper : lower)[order.item_in[slot]] = x + block.left;
      x += block.left + block.right;
    }
  }
  // The layers line up by their firmest link.
  std::int64_t offset = 0, slant = 0;
  for (int pass = 0, firmest = 0; pass < 2; ++pass) {
    for (int item = grid.first_item[layer]; item < grid.first_item[layer + 1]; ++item) {
      for (int t = grid.first_tie[kBelow][item]; t < grid.first_tie[kBelow][item + 1]; ++t) {
        const Tie& tie = grid.ties[kBelow][t];
        const std::int64_t move = lower[tie.other] - upper[item];
        const int firmness = grid.trait[tie.other].part() == Part::kNode ? 1 + tie.pull : 1;
        if (pass == 0 && firmness > firmest) firmest = firmness, offset = move;
        if (pass == 1) slant += magnitude(move - offset);
      }
    }
  }
  return slant / (kInch / 4);
}

// How the cost changes if `left` and its neighbour `right` change places.
OPWEAVE_HOST_DEVICE inline int swap_cost(const Grid& grid, const Order& order, int left, int right) {
  int crossings = 0, disorder = 0;
  for (int way = kAbove; way <= kBelow; ++way) {
    const Tie* const ties = grid.ties[way];
    const int first = grid.first_tie[way][right], end = grid.first_tie[way][right + 1];
    for (int s = grid.first_tie[way][left]; s < grid.first_tie[way][left + 1]; ++s) {
      const int slot = order.slot_of[ties[s].other];
      for (int t = first; t < end; ++t) {
        const int other_slot = order.slot_of[ties[t].other];
        crossings += (slot < other_slot) - (other_slot < slot);
        if (slot == other_slot)
          disorder += least(ties[s].stiffness, ties[t].stiffness) *
                      ((ties[s].rank < ties[t].rank) - (ties[t].rank < ties[s].rank));
      }
    }
  }
  return crossings * kCrossingCost + disorder;
}

}  // namespace opweave::layered
