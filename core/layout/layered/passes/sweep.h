// Reorders one layer by the barycentres of its neighbours in a layer that stays as it is.
//
// Ensures: blocks that come from that layer keep their order, so lanes do not cross one another; boxes
//          still nest; the halves of a fold keep to their sides.
//
// A Team is the threads that share the work: one on the CPU, a warp on the device (cuda/ordering.cuh).
#pragma once

#include <cstdint>

#include "core/layout/layered/passes/crossings.h"

namespace opweave::layered {

struct SweepStyle {
  bool weighted;       // Firm links count for more than loose ones.
  std::uint32_t dice;  // If not 0, items with equal barycentres are shuffled by it.
  bool folded;
  bool boxes_keep_order;  // Needed when layers that cannot be seen hold the same boxes.
};

// Each array has a place for every item of the widest layer.
struct SweepScratch {
  std::int64_t *keys, *spare;
  int *items, *owner, *offset, *filled;
};

template <class Team>
class LayerSweep {
 public:
  OPWEAVE_HOST_DEVICE LayerSweep(const Team& team, const Grid& grid, const Order& order,
                                 const SweepScratch& scratch, int layer, int way)
      : team_(team),
        grid_(grid),
        order_(order),
        scratch_(team.nearest(scratch, grid.width(layer))),
        way_(way),
        first_(grid.first_item[layer]),
        count_(grid.width(layer)),
        fixed_(grid.first_item[layer + 2 * way - 1]) {}

  // `look_beyond` says that the layer on the far side may be consulted.
  OPWEAVE_HOST_DEVICE void run(const SweepStyle& style, bool look_beyond) const {
    if (count_ < 2) return;
    std::int64_t* const keys = scratch_.keys;
    bool boxes = false, adrift = false;
    for (int i = team_.member(); i < count_; i += Team::kSize) {
      const int item = scratch_.items[i] = order_.item_in[first_ + i];
      scratch_.spare[i] = barycentre(item, style);
      boxes |= grid_.trait[item].is_border();
    }
    boxes = team_.any(boxes);
    for (int i = team_.member(); i < count_; i += Team::kSize) {
      keys[i] =
          scratch_.spare[i] == kAdrift && look_beyond ? key_of_sibling(scratch_.items[i]) : scratch_.spare[i];
      adrift |= keys[i] == kAdrift;
    }
    if (team_.any(adrift || boxes) && team_.member() == 0) {
      if (boxes) key_boxes();
      for (int i = 0; i < count_; ++i)
        if (keys[i] == kAdrift) keys[i] = i > 0 ? keys[i - 1] : 0;
    }
    team_.wait();
    if (style.folded) part_halves();
    if (boxes && style.boxes_keep_order && team_.member() == 0) keep_box_order();
    team_.wait();

    for (int i = team_.member(); i < count_; i += Team::kSize) {
      const bool is_wall = trait(i).part() == Part::kWall;
      keys[i] = (!is_wall ? keys[i] : i == 0 ? 0 : kLastKey) << kIndexBits | i;
    }
    const std::int64_t* const sorted = team_.sort(keys, scratch_.spare, count_);
    if (boxes && team_.member() == 0) nest(sorted);
    team_.wait();
    for (int i = team_.member(); i < count_; i += Team::kSize) {
      const int item = scratch_.items[boxes ? i : sorted[i] & kIndexMask];
      const int slot = first_ + (boxes ? scratch_.offset[i] : i);
      order_.item_in[slot] = item;
      order_.slot_of[item] = slot;
    }
    team_.wait();
  }

 private:
  // A key is a place in the fixed layer, in 1/kUnit of a slot.
  static constexpr int kUnit = 512, kIndexBits = 27;
  static constexpr std::int64_t kAdrift = -1, kIndexMask = (1 << kIndexBits) - 1, kLastKey = (1LL << 36) - 1;

  [[nodiscard]] OPWEAVE_HOST_DEVICE Trait trait(int i) const { return grid_.trait[scratch_.items[i]]; }

  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t place_of(const Tie& tie) const {
    return std::int64_t{order_.slot_of[tie.other] - fixed_} * kUnit + kUnit / 4 + (tie.rank >> 8U);
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t barycentre(int item, const SweepStyle& style) const {
    const int first = grid_.first_tie[way_][item], end = grid_.first_tie[way_][item + 1];
    if (first == end) return kAdrift;
    std::int64_t key = place_of(grid_.ties[way_][first]);
    if (grid_.trait[item].continues(way_)) return key;
    if (end - first > 1) {
      std::int64_t sum = 0, weights = 0;
      for (int t = first; t < end; ++t) {
        const int weight = style.weighted && end - first < 1024 ? grid_.ties[way_][t].pull : 1;
        sum += weight * place_of(grid_.ties[way_][t]);
        weights += weight;
      }
      key = sum / weights;
    }
    return style.dice == 0 ? key : key - kUnit / 4 + scramble(style.dice, item) % (kUnit / 2);
  }

  // An item with no neighbour in the fixed layer, such as a weight, goes beside the other operand of its
  // user.
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t key_of_sibling(int item) const {
    constexpr int kSiblings = 8;
    if (grid_.degree(item, 1 - way_) == 0 || grid_.trait[item].is_border()) return kAdrift;
    const int user = grid_.onward(item, 1 - way_).other, first = grid_.first_tie[way_][user];
    std::int64_t key = kAdrift;
    for (int t = first, firmest = 0; t < first + least(grid_.degree(user, way_), kSiblings); ++t) {
      const Tie& tie = grid_.ties[way_][t];
      const std::int64_t other = scratch_.spare[order_.slot_of[tie.other] - first_];
      if (other != kAdrift && tie.pull > firmest) key = other, firmest = tie.pull;
    }
    return key;
  }

  // Finds each item's owner, the left border of its box, and keys a new box by the mean of its members.
  OPWEAVE_HOST_DEVICE void key_boxes() const {
    std::int64_t *const keys = scratch_.keys, *const sum = scratch_.spare;
    int* const members = scratch_.filled;
    for (int i = 0, open = kNone; i < count_; ++i) {
      scratch_.owner[i] = open;
      std::int64_t total = most<std::int64_t>(keys[i], 0);
      int keyed = keys[i] != kAdrift;
      if (trait(i).part() == Part::kOpen) {
        open = i;
        sum[i] = members[i] = 0;
        continue;
      }
      if (trait(i).part() == Part::kClose) {
        total = sum[open];
        keyed = members[open];
        if (keys[open] == kAdrift && keyed > 0) keys[open] = total / keyed;
        keys[i] = keys[open];
        open = scratch_.owner[open];
      }
      if (open != kNone) sum[open] += total, members[open] += keyed;
    }
  }

  OPWEAVE_HOST_DEVICE void part_halves() const {
    std::int64_t* const keys = scratch_.keys;
    std::int64_t left_end = 0, right_start = kLastKey;
    for (int i = team_.member(); i < count_; i += Team::kSize) {
      if (trait(i).side() == Side::kLeft) left_end = most(left_end, keys[i]);
      if (trait(i).side() == Side::kRight) right_start = least(right_start, keys[i]);
    }
    left_end = team_.greatest(left_end);
    right_start = -team_.greatest(-right_start);
    if (left_end < right_start) return;
    // Lanes keep their keys, or they would cross the lanes that belong to neither half.
    std::int64_t low = 0, high = kLastKey;
    for (int i = team_.member(); i < count_; i += Team::kSize) {
      if (!trait(i).continues(way_)) continue;
      if (trait(i).side() == Side::kLeft) low = most(low, keys[i]);
      if (trait(i).side() == Side::kRight) high = least(high, keys[i]);
    }
    const std::int64_t divide =
        limit((left_end + right_start) / 2, team_.greatest(low), -team_.greatest(-high) - 1);
    for (int i = team_.member(); i < count_; i += Team::kSize) {
      if (trait(i).side() == Side::kLeft) keys[i] = least(keys[i], divide);
      if (trait(i).side() == Side::kRight) keys[i] = most(keys[i], divide + 1);
    }
    team_.wait();
  }

  // A new box takes a key between those of the boxes that were on its left and on its right.
  OPWEAVE_HOST_DEVICE void keep_box_order() const {
    std::int64_t *const keys = scratch_.keys, *const bound = scratch_.spare;
    std::int64_t top_level = kLastKey;
    for (int i = 0; i < count_; ++i) bound[i] = kLastKey;
    for (int i = count_ - 1; i >= 0; --i) {
      if (trait(i).part() != Part::kOpen) continue;
      std::int64_t& ceiling = scratch_.owner[i] == kNone ? top_level : bound[scratch_.owner[i]];
      trait(i).continues(way_) ? ceiling = keys[i] : keys[i] = least(keys[i], ceiling);
    }
    top_level = 0;
    for (int i = 0; i < count_; ++i) {
      if (trait(i).part() != Part::kOpen) continue;
      std::int64_t& floor = scratch_.owner[i] == kNone ? top_level : bound[scratch_.owner[i]];
      floor = keys[i] = most(keys[i], floor);
      bound[i] = 0;
    }
  }

  // Lays out the sorted items box by box, and leaves each one's new slot in `offset`.
  OPWEAVE_HOST_DEVICE void nest(const std::int64_t* sorted) const {
    int *const offset = scratch_.offset, *const filled = scratch_.filled;
    const int* const owner = scratch_.owner;
    for (int i = 0; i < count_; ++i) offset[i] = filled[i] = 1;  // For now, `offset` is the size.
    for (int i = 0; i < count_; ++i)
      if (trait(i).part() == Part::kClose) offset[owner[i]] = i - owner[i] + 1, offset[i] = i - owner[i];
    for (int k = 0, top_level = 0; k < count_; ++k) {
      const auto i = static_cast<int>(sorted[k] & kIndexMask);
      if (trait(i).part() == Part::kClose) continue;
      int& next = owner[i] == kNone ? top_level : filled[owner[i]];
      const int size = offset[i];
      offset[i] = next;
      next += size;
    }
    for (int i = 0; i < count_; ++i)
      if (owner[i] != kNone) offset[i] += offset[owner[i]];
  }

  const Team& team_;
  const Grid& grid_;
  const Order& order_;
  SweepScratch scratch_;
  int way_;  // Where the fixed layer is.
  int first_, count_, fixed_;
};

}  // namespace opweave::layered
