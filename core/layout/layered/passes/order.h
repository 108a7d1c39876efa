// Reduces crossings in a strip of layers: barycentre sweeps, each followed by sifting. After every sweep
// the best order so far takes over the stretches that came out cheaper, between layers on which the two
// agree. The same splice merges the results of several seeded starts.
//
// Ensures: the cost of the order never rises, and a strip's fixed ends are untouched.
#pragma once

#include <cstdint>

#include "core/layout/layered/passes/sweep.h"

namespace opweave::layered {

// A *crew* is the threads that work on one strip. They share out its layers in sifting, counting and
// splicing. A sweep takes one layer at a time, so it is left to the crew's *team*, which shares out the
// items. This is a crew and a team of one.
struct Solo {
  static constexpr int kSize = 1;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int size() const { return kSize; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE const Solo* team() const {
    return this;
  }  // Null for one who is not in it.
  [[nodiscard]] OPWEAVE_HOST_DEVICE int member() const { return 0; }
  OPWEAVE_HOST_DEVICE void wait() const {}
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool any(bool mine) const { return mine; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t greatest(std::int64_t mine) const { return mine; }
  // The quickest memory that holds a layer of this width.
  [[nodiscard]] OPWEAVE_HOST_DEVICE SweepScratch nearest(const SweepScratch& scratch, int /*width*/) const {
    return scratch;
  }
  // Returns whichever of the two arrays holds the result.
  OPWEAVE_HOST_DEVICE const std::int64_t* sort(std::int64_t* keys, std::int64_t* /*spare*/, int count) const {
    sort_range(keys, count, [](std::int64_t a, std::int64_t b) { return a < b; });
    return keys;
  }
};

// An order with what each of its gaps costs.
struct CostedOrder {
  Window<int> item_in;
  Window<std::int64_t> cost;
};

// Takes over the stretches of `offer` that are cheaper. `agree` has a place for each layer of the strip.
template <class Crew>
OPWEAVE_HOST_DEVICE void splice(const Crew& crew, const Grid& grid, Strip strip, const CostedOrder& offer,
                                const CostedOrder& best, Window<bool> agree) {
  for (int l = strip.first + crew.member(); l <= strip.last; l += crew.size()) {
    int slot = grid.first_item[l];
    while (slot < grid.first_item[l + 1] && offer.item_in[slot] == best.item_in[slot]) ++slot;
    agree[l] = slot == grid.first_item[l + 1];
  }
  crew.wait();
  for (int first = strip.first + crew.member(); first <= strip.last; first += crew.size()) {
    if (agree[first] || (first > strip.first && !agree[first - 1])) continue;
    int end = first + 1;
    while (end <= strip.last && !agree[end]) ++end;
    const int first_gap = most(first - 1, strip.first), end_gap = least(end, strip.last);
    std::int64_t saving = 0;
    for (int l = first_gap; l < end_gap; ++l) saving += best.cost[l] - offer.cost[l];
    if (saving <= 0) continue;
    for (int l = first_gap; l < end_gap; ++l) best.cost[l] = offer.cost[l];
    for (int slot = grid.first_item[first]; slot < grid.first_item[end]; ++slot)
      best.item_in[slot] = offer.item_in[slot];
  }
  crew.wait();
}

// Moves each node of a layer to the cheapest slot that it can reach. Lanes and borders stay in order.
OPWEAVE_HOST_DEVICE inline void sift(const Grid& grid, const Order& order, int layer, int patience) {
  constexpr int kMostTies = 24, kMostTiesPassed = 256, kFurthest = 512;
  const auto ties = [&](int item) { return grid.degree(item, kAbove) + grid.degree(item, kBelow); };
  const int first = grid.first_item[layer], end = grid.first_item[layer + 1];
  for (int item = first; item < end; ++item) {
    const Trait trait = grid.trait[item];
    if (trait.part() > Part::kLane || trait.continues(kAbove) || trait.continues(kBelow) ||
        ties(item) > kMostTies)
      continue;
    const int home = order.slot_of[item];
    int best = home, best_change = 0;
    for (int step = -1; step <= 1; step += 2) {
      const Side barred = trait.side() == Side::kEither ? Side::kEither
                          : trait.side() == Side::kLeft ? Side::kRight
                                                        : Side::kLeft;
      int change = 0;
      for (int slot = home + step, left = least(kFurthest, 8 * patience * patience);
           slot >= first && slot < end && left > 0; slot += step, --left) {
        const int other = order.item_in[slot];
        if (grid.trait[other].part() > Part::kLane || ties(other) > kMostTiesPassed) break;
        if (barred != Side::kEither && grid.trait[other].side() == barred) break;
        const int cost = step < 0 ? swap_cost(grid, order, other, item) : swap_cost(grid, order, item, other);
        change += cost;
        if (cost == 0 && grid.trait[other].part() == Part::kNode)
          left -= kFurthest / 8;  // Nothing to gain in a crowd.
        if (change < best_change) best = slot, best_change = change;
        if (change >= patience * kCrossingCost) break;
      }
    }
    for (int slot = home, step = best < home ? -1 : 1; slot != best; slot += step)
      order.slot_of[order.item_in[slot] = order.item_in[slot + step]] = slot;
    order.slot_of[order.item_in[best] = item] = best;
  }
}

inline constexpr int kSlantPerDisorder = 64;

// Task t works on strip t, or on start t if there are several.
struct OrderStrip {
  Grid grid;
  const Strip* strips;
  StripSize largest;
  int* best;           // Per start and slot.
  std::int64_t* cost;  // Per start and layer.
  int starts, sweeps, patience, round;
  std::uint32_t seed;
  bool folded, whole;

  struct Memory {
    int *item_in, *slot_of, *counters[2], *sorted;
    std::int64_t* cost;
    bool* agree;
    SweepScratch sweep;
  };

  OPWEAVE_HOST_DEVICE Memory carve(Scratch& scratch) const {
    const auto per_item = [&] { return scratch.take<int>(largest.items + 1); };
    const auto per_slot = [&] { return scratch.take<int>(largest.width); };
    return {per_item(),
            per_item(),
            {per_item(), per_item()},
            scratch.take<int>(largest.links),
            scratch.take<std::int64_t>(largest.layers),
            scratch.take<bool>(largest.layers),
            {scratch.take<std::int64_t>(largest.width), scratch.take<std::int64_t>(largest.width), per_slot(),
             per_slot(), per_slot(), per_slot()}};
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE CostedOrder best_of(int start) const {
    return {{best + std::int64_t{start} * grid.first_item[grid.layer_count], 0},
            {cost + std::int64_t{start} * grid.layer_count, 0}};
  }

  OPWEAVE_HOST_DEVICE void operator()(int task, Scratch scratch) const { run(Solo{}, task, scratch); }

  template <class Crew>
  OPWEAVE_HOST_DEVICE void run(const Crew& crew, int task, Scratch scratch) const {
    const int start = starts > 1 ? task : 0;
    const Strip strip = strips[task - start];
    const Memory memory = carve(scratch);
    const int first = grid.first_item[strip.first];
    const Order order{{memory.item_in, first}, {memory.slot_of, first}};
    const CostedOrder kept = best_of(start), trial{order.item_in, {memory.cost, strip.first}};
    for (int slot = first + crew.member(); slot < grid.first_item[strip.last + 1]; slot += crew.size())
      order.slot_of[order.item_in[slot] = kept.item_in[slot]] = slot;
    crew.wait();
    if (round == 0) count(crew, strip, order, memory, kept.cost);

    const int top = strip.first + strip.first_fixed, bottom = strip.last - strip.last_fixed;
    for (int pass = 0; pass < sweeps; ++pass) {
      const bool shuffles = (start > 1 || seed != 0) && round == 0 && pass % 4 == 0;
      const SweepStyle style{(start & 2) == 0, shuffles ? scramble(seed, start * sweeps + pass) | 1U : 0,
                             folded, folded || !whole};
      if (const auto* team = crew.team())
        sweep(*team, strip, order, memory.sweep, style, (pass + start + round * sweeps) % 2 == 0);
      crew.wait();
      // A large graph's first sweep only prepares for the next.
      if (!whole && pass == 0 && sweeps > 1) continue;
      for (int turn = 0; turn < (whole ? 4 : 2); ++turn) {
        for (int l = top + turn % 2 + 2 * crew.member(); l <= bottom; l += 2 * crew.size())
          sift(grid, order, l, patience);
        crew.wait();
      }
      count(crew, strip, order, memory, trial.cost);
      splice(crew, grid, strip, trial, kept, {memory.agree, strip.first});
    }
  }

  template <class Team>
  OPWEAVE_HOST_DEVICE void sweep(const Team& team, Strip strip, const Order& order,
                                 const SweepScratch& scratch, const SweepStyle& style, bool upwards) const {
    const int top = strip.first + strip.first_fixed, bottom = strip.last - strip.last_fixed;
    if (upwards) {
      for (int l = most(bottom, strip.first) - !strip.last_fixed; l >= top; --l)
        LayerSweep<Team>(team, grid, order, scratch, l, kBelow).run(style, l > strip.first);
    } else {
      for (int l = strip.first + 1; l <= bottom; ++l)
        LayerSweep<Team>(team, grid, order, scratch, l, kAbove).run(style, l < strip.last);
    }
  }

  template <class Crew>
  OPWEAVE_HOST_DEVICE void count(const Crew& crew, Strip strip, const Order& order, const Memory& memory,
                                 Window<std::int64_t> gap_cost) const {
    const int first = grid.first_item[strip.first], first_link = grid.first_link(strip.first);
    const Window<int> lower{memory.counters[0], first}, upper{memory.counters[1], first};
    for (int l = strip.first + crew.member(); l < strip.last; l += crew.size()) {
      gap_cost[l] = kCrossingCost *
                    count_crossings(grid, order, l, lower, memory.sorted + grid.first_link(l) - first_link);
      gap_cost[l] +=
          count_disorder(grid, order, l, kBelow, lower) + count_disorder(grid, order, l + 1, kAbove, upper);
      // Among equally good starts, the most compact wins.
      if (starts > 1)
        gap_cost[l] = gap_cost[l] * kSlantPerDisorder + measure_slant(grid, order, l, upper, lower);
    }
    crew.wait();
  }
};

// Leaves the best of all starts in the first.
struct MergeStarts {
  OrderStrip ordering;

  OPWEAVE_HOST_DEVICE bool* carve(Scratch& scratch) const {
    return scratch.take<bool>(ordering.largest.layers);
  }

  OPWEAVE_HOST_DEVICE void operator()(int task, Scratch scratch) const { run(Solo{}, task, scratch); }

  template <class Crew>
  OPWEAVE_HOST_DEVICE void run(const Crew& crew, int /*task*/, Scratch scratch) const {
    const Window<bool> agree{carve(scratch), 0};
    for (int start = 1; start < ordering.starts; ++start)
      splice(crew, ordering.grid, ordering.strips[0], ordering.best_of(start), ordering.best_of(0), agree);
  }
};

// Every start begins with the items in the order of their numbers.
struct NumberSlots {
  int* item_in;
  int items;

  OPWEAVE_HOST_DEVICE void operator()(int i) const { item_in[i] = i < items ? i : i % items; }
};

struct InvertOrder {
  const int* item_in;
  int* slot_of;

  OPWEAVE_HOST_DEVICE void operator()(int slot) const { slot_of[item_in[slot]] = slot; }
};

}  // namespace opweave::layered
