// Gives each item of a strip its x, so that the weighted sideways length of the links is least.
//
// Ensures: neighbours in a layer keep their room; a border is straight, and at its pin if it has one; a
//          lane is straight within the strip unless it crosses another lane or a box.
#pragma once

#include <cstdint>

#include "core/layout/grid.h"
#include "core/layout/springs.h"

namespace opweave::layered {

inline constexpr Length kUnpinned = INT32_MIN;

// Task t places strip first_strip + t * stride.
struct PlaceStrip {
  Grid grid;
  const Strip* strips;
  StripSize largest;
  const int *item_in, *slot_of;
  const Length* pin;  // Per block; may be null.
  Length* x;          // Per item.
  int first_strip, stride;
  bool neighbours_placed;
  int steps_per_spring;

  struct Memory {
    int *knot_of, *right_of;
    Knot* knots;
    Spring* springs;
  };

  OPWEAVE_HOST_DEVICE Memory carve(Scratch& scratch) const {
    const std::size_t items = largest.items + 1;
    return {scratch.take<int>(items), scratch.take<int>(items), scratch.take<Knot>(items),
            scratch.take<Spring>(3 * items + largest.links)};
  }

  OPWEAVE_HOST_DEVICE void operator()(int task, Scratch scratch) const {
    const Strip strip = strips[first_strip + task * stride];
    const Memory memory = carve(scratch);
    const int first = grid.first_item[strip.first], end = grid.first_item[strip.last + 1];
    const Window<int> knot_of{memory.knot_of, first};
    SpringSystem system{memory.knots, 1, memory.springs, 0};
    for (int l = strip.first; l <= strip.last; ++l)
      make_knots(l, l > strip.first, knot_of, memory.right_of, system);
    for (int l = strip.first; l <= strip.last; ++l) add_springs(strip, l, knot_of, memory.right_of, system);
    if (!system.relax(std::int64_t{steps_per_spring} * least(system.spring_count, 100'000)))
      system.approximate();
    for (int item = first; item < end; ++item) x[item] = system.knots[knot_of[item]].x;
  }

 private:
  static constexpr int kGravity = 1, kBoxPull = 6;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int slot_above(int slot) const {
    return slot_of[grid.onward(item_in[slot], kAbove).other];
  }

  // An item shares the knot of its block's item above, unless that would make two rigid things cross.
  OPWEAVE_HOST_DEVICE void make_knots(int layer, bool may_continue, Window<int> knot_of, int* right_of,
                                      SpringSystem& system) const {
    const int end = grid.first_item[layer + 1];
    int next = grid.first_item[layer], border = next, kept = -1;
    for (int slot = next; slot < end; ++slot) {
      const int item = item_in[slot];
      if (may_continue && grid.trait[item].continues(kAbove)) {
        for (next = slot + 1; next < end && !grid.trait[item_in[next]].continues(kAbove);) ++next;
        for (border = most(border, slot); border < end; ++border)
          if (const Trait trait = grid.trait[item_in[border]]; trait.is_border() && trait.continues(kAbove))
            break;
        const int above = slot_above(slot);
        if (border == slot || (above > kept && (next == end || above < slot_above(next)) &&
                               (border == end || above < slot_above(border)))) {
          kept = above;
          knot_of[item] = knot_of[item_in[above]];
          continue;
        }
      }
      right_of[system.knot_count] = 0;
      knot_of[item] = system.knot_count++;
      const Length at = pin == nullptr ? kUnpinned : pin[grid.block_of[item]];
      system.springs[system.spring_count++] = at == kUnpinned
                                                  ? Spring{0, knot_of[item], 0, kGravity, kGravity}
                                                  : Spring{0, knot_of[item], at, kRigid, kRigid};
    }
  }

  OPWEAVE_HOST_DEVICE void add_springs(Strip strip, int layer, Window<int> knot_of, int* right_of,
                                       SpringSystem& system) const {
    const auto add = [&](const Spring& spring) { system.springs[system.spring_count++] = spring; };
    const int first = grid.first_item[layer], end = grid.first_item[layer + 1];
    for (int slot = first; slot < end; ++slot) {
      const int item = item_in[slot], knot = knot_of[item];
      const Trait trait = grid.trait[item];
      if (trait.part() == Part::kWall) continue;
      for (int way = kAbove; way <= kBelow; ++way) {
        const bool beyond = layer == (way == kAbove ? strip.first : strip.last);
        if (beyond ? !neighbours_placed : way == kBelow) continue;
        for (int t = grid.first_tie[way][item]; t < grid.first_tie[way][item + 1]; ++t) {
          const Tie& tie = grid.ties[way][t];
          if (grid.trait[tie.other].part() == Part::kWall) continue;
          if (beyond) {
            add({0, knot, x[tie.other], tie.pull, tie.pull});
          } else if (knot_of[tie.other] != knot) {
            add({knot_of[tie.other], knot, 0, tie.pull, tie.pull});
          }
        }
      }
      const Block& block = grid.blocks[grid.block_of[item]];
      if (slot > first) {
        const int left = item_in[slot - 1];
        if (right_of[knot_of[left]] != knot && grid.trait[left].part() != Part::kWall)
          add({knot_of[left], knot, grid.blocks[grid.block_of[left]].right + block.left, 0, kRigid});
        right_of[knot_of[left]] = knot;
      }
      if (trait.part() == Part::kClose && (layer == strip.first || !trait.continues(kAbove))) {
        int open = slot - 1;
        while (grid.block_of[item_in[open]] != grid.block_of[item] - 1) --open;
        add({knot_of[item_in[open]], knot, grid.blocks[grid.block_of[item] - 1].size.width, kBoxPull,
             kRigid});
      }
    }
  }
};

template <class T>
struct Gather {
  const T* values;
  const int* indices;
  T* gathered;

  OPWEAVE_HOST_DEVICE void operator()(int i) const { gathered[i] = values[indices[i]]; }
};

struct Span {
  Length left, right;
};

// The room that a layer takes, its walls aside. An empty layer's `left` is the greater.
struct MeasureLayer {
  Grid grid;
  const int* item_in;
  const Length* x;
  bool walls;
  Span* span;

  OPWEAVE_HOST_DEVICE void operator()(int layer) const {
    const int first = grid.first_item[layer] + walls, last = grid.first_item[layer + 1] - 1 - walls;
    span[layer] = {INT32_MAX, INT32_MIN};
    if (first > last) return;
    const int left = item_in[first], right = item_in[last];
    span[layer] = {x[left] - grid.blocks[grid.block_of[left]].left,
                   x[right] + grid.blocks[grid.block_of[right]].right};
  }
};

struct PlaceWalls {
  Grid grid;
  const Span* column_span;  // Per layer.
  Length* x;

  OPWEAVE_HOST_DEVICE void operator()(int layer) const {
    x[grid.first_item[layer]] = column_span[layer].left;
    x[grid.first_item[layer + 1] - 1] = column_span[layer].right;
  }
};

}  // namespace opweave::layered
