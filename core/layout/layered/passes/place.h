// Gives each item of a strip its x, so that the weighted sideways length of the links is least.
//
// Ensures: neighbours in a layer keep their room; a border is straight, and at its pin if it has one; a
//          lane is straight within the strip unless it crosses another lane or a box.
#pragma once

#include <cstdint>

#include "core/layout/layered/grid.h"
#include "core/layout/layered/springs.h"

namespace opweave::layered {

inline constexpr Length kUnpinned = INT32_MIN;

// Task t places strip first_strip + t * stride.
struct PlaceStrip {
  Grid grid;
  const Strip* strips;
  const Length* room;  // Per strip: the width that it may fill.
  StripSize largest;
  const int *item_in, *slot_of;
  const Length* pin;  // Per block; may be null.
  Length* x;          // Per item.
  int first_strip, stride;
  bool neighbours_placed;
  int steps_per_spring;
  const int* link_of_tie_above;  // Null if no edge has a port.
  Length bundled_pitch;
  const int* first_shared = nullptr;  // If given, only strips that share a border are placed.

  struct Memory {
    int *knot_of, *right_of;
    Knot* knots;
    Spring* springs;
  };

  OPWEAVE_HOST_DEVICE Memory carve(Scratch& scratch) const {
    const std::size_t items = largest.items + kFirstItemKnot + 1;
    return {scratch.take<int>(items), scratch.take<int>(items), scratch.take<Knot>(items),
            scratch.take<Spring>(4 * items + largest.layers + largest.links)};
  }

  OPWEAVE_HOST_DEVICE void operator()(int task, Scratch scratch) const {
    place(task, scratch, [this](const SpringSystem& system) { solve(system); });
  }

  OPWEAVE_HOST_DEVICE void solve(const SpringSystem& system) const {
    if (!system.relax(std::int64_t{steps_per_spring} * least(system.spring_count, 100'000)))
      system.approximate();
  }

  // `solver` must leave the knots where solve() would.
  template <class Solver>
  OPWEAVE_HOST_DEVICE void place(int task, Scratch scratch, Solver solver) const {
    const int index = first_strip + task * stride;
    if (first_shared != nullptr && first_shared[index] == first_shared[index + 1]) return;
    const Strip strip = strips[index];
    const Memory memory = carve(scratch);
    const int first = grid.first_item[strip.first], end = grid.first_item[strip.last + 1];
    Model model{{memory.knots, 1, memory.springs, 0}, {memory.knot_of, first}, memory.right_of};
    const int pressure = kPressurePerLayer * least(strip.last - strip.first + 4, 100'000);
    for (const int edge : {kLeftEdge, kRightEdge}) {
      model.add_knot();
      model.add({0, edge, 0, pressure, pressure});
      const Length reach = room[index] / 2;
      model.add(edge == kLeftEdge ? Spring{0, edge, -reach, 0, kOverflowPressure * pressure}
                                  : Spring{0, edge, reach, kOverflowPressure * pressure, 0});
    }
    for (int l = strip.first; l <= strip.last; ++l) {
      make_knots(l, l - strip.first, model);
      add_springs(strip, l, model);
    }
    const SpringSystem& system = model.system;
    solver(system);
    const bool is_held = neighbours_placed || model.has_pins;
    const Length middle = is_held ? 0 : system.knots[kLeftEdge].x / 2 + system.knots[kRightEdge].x / 2;
    for (int item = first; item < end; ++item) x[item] = system.knots[model.knot_of[item]].x - middle;
  }

 private:
  // Two knots enclose the strip and press it together: gently, and hard once it outgrows its room.
  static constexpr int kLeftEdge = 1, kRightEdge = 2, kFirstItemKnot = 3;
  static constexpr int kPressurePerLayer = 1, kOverflowPressure = 40, kBoxPull = 6, kBundlePull = 8,
                       kJointPull = 40;

  struct Model {
    SpringSystem system;
    Window<int> knot_of;
    int* right_of;  // Per knot: the last one that it was kept apart from.
    bool has_pins = false;

    OPWEAVE_HOST_DEVICE int add_knot() {
      system.knots[system.knot_count].via = right_of[system.knot_count] = kNone;
      return system.knot_count++;
    }
    // The solver starts with each knot hanging from its firmest spring to an earlier one.
    OPWEAVE_HOST_DEVICE void add(const Spring& spring) {
      int& via = system.knots[most(spring.from, spring.to)].via;
      if (via == kNone || (spring.pull == spring.push && spring.pull > system.springs[via].pull))
        via = system.spring_count;
      system.springs[system.spring_count++] = spring;
    }
    OPWEAVE_HOST_DEVICE void keep_apart(int left, int right, Length distance, int pull = 0) {
      if (right_of[left] != right) add({left, right, distance, pull, kRigid});
      right_of[left] = right;
    }
  };

  [[nodiscard]] OPWEAVE_HOST_DEVICE int slot_above(int slot) const {
    return slot_of[grid.onward(item_in[slot], kAbove).other];
  }

  // Lanes that could never bend would stack up sideways like stairs. A lane may bend at a few joints,
  // which it shares with its neighbours. `depth` counts layers from the top of the strip.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool has_joint_above(int item, int depth) const {
    constexpr int kClosestJoints = 8, kMostJoints = 12;
    if (depth % kClosestJoints != 0) return false;
    const Block& lane = grid.blocks[grid.block_of[item]];
    return (depth & -depth) * std::int64_t{kMostJoints} > lane.last_layer - lane.first_layer;
  }

  // Lanes may bend wherever a box begins or ends. A straight one would tie boxes of different layers into
  // a staircase, and pins only promise room within a run of layers that have the same borders.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool boxes_change_above(int layer) const {
    for (int item = grid.first_item[layer - 1]; item < grid.first_item[layer + 1]; ++item) {
      const Trait trait = grid.trait[item];
      if (trait.is_border() && !trait.continues(item < grid.first_item[layer] ? kBelow : kAbove)) return true;
    }
    return false;
  }

  // An item shares the knot of its block's item above, unless that would make two rigid things cross.
  OPWEAVE_HOST_DEVICE void make_knots(int layer, int depth, Model& model) const {
    const int end = grid.first_item[layer + 1];
    const bool lanes_bend = depth > 0 && boxes_change_above(layer);
    int next = grid.first_item[layer], border = next, kept = -1;
    for (int slot = next; slot < end; ++slot) {
      const int item = item_in[slot];
      if (grid.trait[item].part() == Part::kWall) {
        model.knot_of[item] = 0;
        continue;
      }
      if (depth > 0 && grid.trait[item].continues(kAbove)) {
        for (next = slot + 1; next < end && !grid.trait[item_in[next]].continues(kAbove);) ++next;
        for (border = most(border, slot); border < end; ++border)
          if (const Trait trait = grid.trait[item_in[border]]; trait.is_border() && trait.continues(kAbove))
            break;
        const int above = slot_above(slot);
        if (border == slot ||
            (above > kept && (next == end || above < slot_above(next)) &&
             (border == end || above < slot_above(border)) && !lanes_bend && !has_joint_above(item, depth))) {
          kept = above;
          model.knot_of[item] = model.knot_of[item_in[above]];
          continue;
        }
      }
      model.knot_of[item] = model.add_knot();
      if (pin != nullptr && pin[grid.block_of[item]] != kUnpinned) {
        model.add({0, model.knot_of[item], pin[grid.block_of[item]], kRigid, kRigid});
        model.has_pins = true;
      }
    }
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE Length port_offset(const Tie& tie) const {
    if (tie.stiffness != kPortStiffness) return 0;
    const Length half = grid.blocks[grid.block_of[tie.other]].left;
    return static_cast<Length>(std::int64_t{tie.rank} * half / kMiddleRank) - half;
  }

  // Moves the first member that takes a link from above to the right of the title.
  OPWEAVE_HOST_DEVICE void guard_title(int open_slot, Model& model) const {
    const int open = item_in[open_slot];
    for (int slot = open_slot + 1; grid.block_of[item_in[slot]] != grid.block_of[open] + 1; ++slot) {
      if (grid.degree(item_in[slot], kAbove) == 0) continue;
      const Length title = grid.blocks[grid.block_of[open]].size.width;
      const Length reach = grid.blocks[grid.block_of[item_in[slot]]].size.width / 4;
      return model.add({model.knot_of[open], model.knot_of[item_in[slot]], title + reach, 0, kRigid});
    }
  }

  OPWEAVE_HOST_DEVICE void add_springs(Strip strip, int layer, Model& model) const {
    int left = kLeftEdge;
    Length clearance = 0;
    const Block* lane_before = nullptr;
    for (int slot = grid.first_item[layer]; slot < grid.first_item[layer + 1]; ++slot) {
      const int item = item_in[slot], knot = model.knot_of[item];
      const Trait trait = grid.trait[item];
      if (trait.part() == Part::kWall) continue;
      for (int way = kAbove; way <= kBelow; ++way) {
        const bool beyond = layer == (way == kAbove ? strip.first : strip.last);
        if (beyond ? !neighbours_placed : way == kBelow) continue;
        for (int t = grid.first_tie[way][item]; t < grid.first_tie[way][item + 1]; ++t) {
          const Tie& tie = grid.ties[way][t];
          if (grid.trait[tie.other].part() == Part::kWall) continue;
          const int pull = trait.continues(way) && t == grid.first_tie[way][item] ? kJointPull : tie.pull;
          if (beyond) {
            model.add({0, knot, x[tie.other], pull, pull});
          } else if (model.knot_of[tie.other] != knot) {
            const Length rest = link_of_tie_above == nullptr
                                    ? 0
                                    : port_offset(tie) - port_offset(grid.ties[kBelow][link_of_tie_above[t]]);
            model.add({model.knot_of[tie.other], knot, rest, pull, pull});
          }
        }
      }
      const Block& block = grid.blocks[grid.block_of[item]];
      const bool is_lane = trait.part() == Part::kLane;
      if (bundled_pitch != kNone && is_lane && lane_before != nullptr &&
          lane_before->climbs == block.climbs) {
        model.keep_apart(left, knot, bundled_pitch, kBundlePull);
      } else {
        model.keep_apart(left, knot, clearance + block.left);
      }
      lane_before = is_lane ? &block : nullptr;
      left = knot;
      clearance = block.right;
      if (block.guards_title && !trait.continues(kAbove)) guard_title(slot, model);
      if (trait.part() == Part::kClose && (layer == strip.first || !trait.continues(kAbove))) {
        int open = slot - 1;
        while (grid.block_of[item_in[open]] != grid.block_of[item] - 1) --open;
        model.add({model.knot_of[item_in[open]], knot, grid.blocks[grid.block_of[item] - 1].size.width,
                   kBoxPull, kRigid});
      }
    }
    model.keep_apart(left, kRightEdge, clearance);
  }
};

// An item whose only two links lead `way` costs the same anywhere between their ends, and looks best in
// the middle.
struct CentreForks {
  Grid grid;
  const int* item_in;
  Length* x;
  int way;

  OPWEAVE_HOST_DEVICE void operator()(int layer) const {
    const int first = grid.first_item[layer], end = grid.first_item[layer + 1];
    const auto is_wall = [&](int item) { return grid.trait[item].part() == Part::kWall; };
    const auto block = [&](int item) -> const Block& { return grid.blocks[grid.block_of[item]]; };
    for (int slot = first; slot < end; ++slot) {
      const int item = item_in[slot];
      if (grid.degree(item, way) != 2 || grid.degree(item, 1 - way) != 0 ||
          grid.trait[item].part() >= Part::kLane)
        continue;
      const Tie* const ties = &grid.onward(item, way);
      const auto is_plain = [&](const Tie& tie) { return grid.trait[tie.other].part() == Part::kNode; };
      if (!is_plain(ties[0]) || !is_plain(ties[1]) ||
          magnitude(ties[0].pull - ties[1].pull) > ties[0].pull / 4)
        continue;
      Length middle = x[ties[0].other] / 2 + x[ties[1].other] / 2;
      if (const int left = item_in[most(slot - 1, first)]; left != item && !is_wall(left))
        middle = most(middle, x[left] + block(left).right + block(item).left);
      if (const int right = item_in[least(slot + 1, end - 1)]; right != item && !is_wall(right))
        middle = least(middle, x[right] - block(right).left - block(item).right);
      x[item] = middle;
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
