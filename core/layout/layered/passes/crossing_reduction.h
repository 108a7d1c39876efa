// Reduces the crossings in a strip of layers by barycentre sweeps, each followed by sifting.
//
// A sweep often improves some layers and spoils others. So after each one, the strip is cut at the layers on
// which the new order and the best one so far agree, and the best order takes over each stretch that came out
// cheaper. This *splice* also merges the results of several starts.
//
// Ensures:  the cost of the order never rises, and a strip's fixed ends are untouched.
#pragma once

#include <cstdint>

#include "core/layout/layered/passes/layer_sweep.h"

namespace opweave::layered {

// A *workgroup* is the threads that work on one strip. They share out its layers for sifting, counting and
// splicing. A sweep must take one layer at a time, so it is left to a *subgroup*, whose threads share out the
// vertices of that layer. On the device these are a thread block and its first warp. On the CPU, one thread
// is both.
struct SingleThread {
  static constexpr int kSize = 1;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int size() const { return kSize; }
  // Null for a thread that is not in the subgroup.
  [[nodiscard]] OPWEAVE_HOST_DEVICE const SingleThread* subgroup() const { return this; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int member() const { return 0; }
  OPWEAVE_HOST_DEVICE void wait() const {}
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool any(bool mine) const { return mine; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t greatest(std::int64_t mine) const { return mine; }
  // Each joins `running` with the values of the members before this one, and leaves it joined with those of
  // all.
  OPWEAVE_HOST_DEVICE int sum_before(int mine, int& running) const { return (running += mine) - mine; }
  OPWEAVE_HOST_DEVICE int greatest_before(int mine, int& running) const {
    const int before = running;
    running = most(running, mine);
    return before;
  }
  // The quickest memory that holds a layer of this width.
  [[nodiscard]] OPWEAVE_HOST_DEVICE SweepScratch nearest(const SweepScratch& scratch, int /*width*/) const {
    return scratch;
  }
  // Returns whichever of the two arrays holds the result.
  OPWEAVE_HOST_DEVICE Span<std::int64_t> sort(Span<std::int64_t> keys, Span<std::int64_t> /*spare*/,
                                              int count) const {
    sort_span(keys.subspan(0, count), [](std::int64_t a, std::int64_t b) { return a < b; });
    return keys;
  }
};

// An order with what each of its gaps costs.
struct CostedOrder {
  OffsetSpan<int> vertex_in_slot;
  OffsetSpan<std::int64_t> cost;
};

OPWEAVE_HOST_DEVICE inline bool agree_on_layer(const ProperView& graph, const CostedOrder& a,
                                               const CostedOrder& b, int layer) {
  const int end = graph.first_vertex[layer + 1];
  int slot = graph.first_vertex[layer];
  while (slot < end && a.vertex_in_slot[slot] == b.vertex_in_slot[slot]) ++slot;
  return slot == end;
}

// Copies into `best` those stretches of `offer` that are cheaper. `agree` is scratch, with a place for each
// layer of the strip.
template <class Workgroup>
OPWEAVE_HOST_DEVICE void splice(const Workgroup& workgroup, const ProperView& graph, Strip strip,
                                const CostedOrder& offer, const CostedOrder& best, OffsetSpan<bool> agree) {
  for (int l = strip.first + workgroup.member(); l <= strip.last; l += workgroup.size())
    agree[l] = agree_on_layer(graph, offer, best, l);
  workgroup.wait();
  for (int first = strip.first + workgroup.member(); first <= strip.last; first += workgroup.size()) {
    if (agree[first] || (first > strip.first && !agree[first - 1])) continue;
    int end = first + 1;
    while (end <= strip.last && !agree[end]) ++end;
    const int first_gap = most(first - 1, strip.first), end_gap = least(end, strip.last);
    std::int64_t saving = 0;
    for (int l = first_gap; l < end_gap; ++l) saving += best.cost[l] - offer.cost[l];
    if (saving <= 0) continue;
    for (int l = first_gap; l < end_gap; ++l) best.cost[l] = offer.cost[l];
    for (int slot = graph.first_vertex[first]; slot < graph.first_vertex[end]; ++slot)
      best.vertex_in_slot[slot] = offer.vertex_in_slot[slot];
  }
  workgroup.wait();
}

// Sifting: moves each vertex of a layer in turn to the cheapest slot that it can reach. Vertices whose
// segment continues into another layer stay where they are, and so do hubs, which would cost too much to
// move.
OPWEAVE_HOST_DEVICE inline void sift(const ProperView& graph, const Order& order, int layer, int patience) {
  constexpr int kLargestDegree = 24, kLargestDegreePassed = 256, kFurthest = 512;
  const auto degree = [&](int vertex) { return graph.degree(vertex, kAbove) + graph.degree(vertex, kBelow); };
  const int first = graph.first_vertex[layer], end = graph.first_vertex[layer + 1];
  for (int vertex = first; vertex < end; ++vertex) {
    const Trait trait = graph.trait[vertex];
    if (is_barrier(trait.kind()) || trait.continues(kAbove) || trait.continues(kBelow) ||
        degree(vertex) > kLargestDegree)
      continue;
    const int home = order.slot_of_vertex[vertex];
    int best = home, best_change = 0;
    for (int step = -1; step <= 1; step += 2) {
      const Half barred = trait.half() == Half::kEither ? Half::kEither
                          : trait.half() == Half::kLeft ? Half::kRight
                                                        : Half::kLeft;
      int change = 0;
      for (int slot = home + step, reach = least(kFurthest, 8 * patience * patience);
           slot >= first && slot < end && reach > 0; slot += step, --reach) {
        const int other = order.vertex_in_slot[slot];
        if (is_barrier(graph.trait[other].kind()) || degree(other) > kLargestDegreePassed) break;
        if (barred != Half::kEither && graph.trait[other].half() == barred) break;
        const int cost =
            step < 0 ? swap_cost(graph, order, other, vertex) : swap_cost(graph, order, vertex, other);
        change += cost;
        // Passing nodes that make no difference uses up the reach quickly, which keeps wide layers cheap.
        if (cost == 0 && graph.trait[other].kind() == SegmentKind::kNode) reach -= kFurthest / 8;
        if (change < best_change) best = slot, best_change = change;
        if (change >= patience * kCrossingCost) break;
      }
    }
    for (int slot = home, step = best < home ? -1 : 1; slot != best; slot += step)
      order.slot_of_vertex[order.vertex_in_slot[slot] = order.vertex_in_slot[slot + step]] = slot;
    order.slot_of_vertex[order.vertex_in_slot[best] = vertex] = best;
  }
}

// Where starts are compared, each unit of an order's cost weighs as much as this many units of slant.
inline constexpr int kSlantPerDisorder = 1024;

// Task t works on strip t, or on start t if there are several.
struct OrderStrip {
  ProperView graph;
  Span<const Strip> strips{};
  StripSize largest;
  int starts = 1, sweeps = 0, patience = 0;  // As in OrderingWork.
  int round = 0;
  std::uint32_t seed = 0;
  bool folded = false;
  bool is_whole_graph = false;   // There is one strip, which holds all layers.
  bool ends_have_moved = false;  // A wide sweep has changed some fixed ends since `cost` was written.
  Span<int> best;                // Per start and slot: the vertex there, in the best order so far.
  Span<std::int64_t> cost;       // Per start and layer: what the gap below it costs in that order.

  struct Memory {
    Span<int> vertex_in_slot, slot_of_vertex, counters[2], sorted;
    Span<std::int64_t> cost;
    Span<bool> agree;
    SweepScratch sweep;
  };

  OPWEAVE_HOST_DEVICE Memory carve(Scratch& scratch) const {
    const auto per_vertex = [&] { return take<int>(scratch, largest.vertices + 1); };
    const auto per_slot = [&] { return take<int>(scratch, largest.width); };
    return {.vertex_in_slot = per_vertex(),
            .slot_of_vertex = per_vertex(),
            .counters = {per_vertex(), per_vertex()},
            .sorted = take<int>(scratch, largest.links),
            .cost = take<std::int64_t>(scratch, largest.layers),
            .agree = take<bool>(scratch, largest.layers),
            .sweep = {.keys = take<std::int64_t>(scratch, largest.width),
                      .spare = take<std::int64_t>(scratch, largest.width),
                      .vertices = per_slot(),
                      .owner = per_slot(),
                      .offset = per_slot(),
                      .filled = per_slot()}};
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE CostedOrder best_of(int start) const {
    const int vertices = graph.trait.size();
    return {.vertex_in_slot = {best.subspan(std::int64_t{start} * vertices, vertices)},
            .cost = {cost.subspan(std::int64_t{start} * graph.layer_count, graph.layer_count)}};
  }

  OPWEAVE_HOST_DEVICE void operator()(int task, Scratch scratch) const { run(SingleThread{}, task, scratch); }

  template <class Workgroup>
  OPWEAVE_HOST_DEVICE void run(const Workgroup& workgroup, int task, Scratch scratch) const {
    const int start = starts > 1 ? task : 0;
    const Strip strip = strips[task - start];
    const Memory memory = carve(scratch);
    const int first = graph.first_vertex[strip.first];
    const Order order{.vertex_in_slot = {memory.vertex_in_slot, first},
                      .slot_of_vertex = {memory.slot_of_vertex, first}};
    const CostedOrder kept = best_of(start),
                      trial{.vertex_in_slot = order.vertex_in_slot, .cost = {memory.cost, strip.first}};
    load(workgroup, strip, kept, order);
    if (round == 0 || ends_have_moved) count(workgroup, strip, order, memory, kept.cost);
    [[maybe_unused]] const std::int64_t cost_before = kChecksContracts ? total_cost(strip, kept) : 0;

    const int top = strip.first + strip.first_fixed, bottom = strip.last - strip.last_fixed;
    for (int pass = 0; pass < sweeps; ++pass) {
      const bool shuffles = (start > 1 || seed != 0) && round == 0 && pass % 4 == 0;
      const SweepStyle style{.weighted = (start & 2) == 0,
                             .shuffle_seed = shuffles ? scramble(seed, start * sweeps + pass) | 1U : 0,
                             .folded = folded,
                             .boxes_keep_order = folded || !is_whole_graph};
      if (const auto* subgroup = workgroup.subgroup())
        sweep(*subgroup, strip, order, memory.sweep, style, (pass + start + round * sweeps) % 2 == 0);
      workgroup.wait();
      // In a large graph, the first sweep only prepares for the second, and is not worth sifting or counting.
      if (!is_whole_graph && pass == 0 && sweeps > 1) continue;
      // Even and odd layers take turns, so that no two threads change neighbouring layers.
      for (int step = 0; step < (is_whole_graph ? 4 : 2); ++step) {
        for (int l = top + step % 2 + 2 * workgroup.member(); l <= bottom; l += 2 * workgroup.size())
          sift(graph, order, l, patience);
        workgroup.wait();
      }
      count(workgroup, strip, order, memory, trial.cost);
      assert(agree_on_fixed_ends(strip, trial, kept));
      splice(workgroup, graph, strip, trial, kept, {memory.agree, strip.first});
    }
    if constexpr (kChecksContracts) {
      load(workgroup, strip, kept, order);
      count(workgroup, strip, order, memory, trial.cost);
      assert(total_cost(strip, trial) <= cost_before);
      workgroup.wait();
    }
  }

 private:
  template <class Workgroup>
  OPWEAVE_HOST_DEVICE void load(const Workgroup& workgroup, Strip strip, const CostedOrder& from,
                                const Order& to) const {
    const int first = graph.first_vertex[strip.first], end = graph.first_vertex[strip.last + 1];
    for (int slot = first + workgroup.member(); slot < end; slot += workgroup.size())
      to.slot_of_vertex[to.vertex_in_slot[slot] = from.vertex_in_slot[slot]] = slot;
    workgroup.wait();
  }

  OPWEAVE_HOST_DEVICE static std::int64_t total_cost(Strip strip, const CostedOrder& order) {
    std::int64_t total = 0;
    for (int l = strip.first; l < strip.last; ++l) total += order.cost[l];
    return total;
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE bool agree_on_fixed_ends(Strip strip, const CostedOrder& a,
                                                             const CostedOrder& b) const {
    return (!strip.first_fixed || agree_on_layer(graph, a, b, strip.first)) &&
           (!strip.last_fixed || agree_on_layer(graph, a, b, strip.last));
  }

  template <class Subgroup>
  OPWEAVE_HOST_DEVICE void sweep(const Subgroup& subgroup, Strip strip, const Order& order,
                                 const SweepScratch& scratch, const SweepStyle& style, bool upwards) const {
    const int top = strip.first + strip.first_fixed, bottom = strip.last - strip.last_fixed;
    if (upwards) {
      for (int l = most(bottom, strip.first) - !strip.last_fixed; l >= top; --l)
        LayerSweep<Subgroup>(subgroup, graph, order, scratch, l, kBelow).run(style, l > strip.first);
    } else {
      for (int l = strip.first + 1; l <= bottom; ++l)
        LayerSweep<Subgroup>(subgroup, graph, order, scratch, l, kAbove).run(style, l < strip.last);
    }
  }

  // Writes the cost of each gap of the strip.
  template <class Workgroup>
  OPWEAVE_HOST_DEVICE void count(const Workgroup& workgroup, Strip strip, const Order& order,
                                 const Memory& memory, OffsetSpan<std::int64_t> gap_cost) const {
    const int first = graph.first_vertex[strip.first], first_link = graph.first_link(strip.first);
    const OffsetSpan<int> lower{memory.counters[0], first}, upper{memory.counters[1], first};
    for (int l = strip.first + workgroup.member(); l < strip.last; l += workgroup.size()) {
      const Span<int> sorted = memory.sorted.subspan(graph.first_link(l) - first_link,
                                                     graph.first_link(l + 1) - graph.first_link(l));
      gap_cost[l] = kCrossingCost * count_crossings(graph, order, l, lower, sorted);
      gap_cost[l] +=
          count_disorder(graph, order, l, kBelow, lower) + count_disorder(graph, order, l + 1, kAbove, upper);
      // Among equally good starts, the most compact wins.
      if (starts > 1)
        gap_cost[l] = gap_cost[l] * kSlantPerDisorder + measure_slant(graph, order, l, upper, lower);
    }
    workgroup.wait();
  }
};

// Splices the orders of all starts into that of the first.
struct MergeStarts {
  OrderStrip ordering;

  OPWEAVE_HOST_DEVICE Span<bool> carve(Scratch& scratch) const {
    return take<bool>(scratch, ordering.largest.layers);
  }

  OPWEAVE_HOST_DEVICE void operator()(int task, Scratch scratch) const { run(SingleThread{}, task, scratch); }

  template <class Workgroup>
  OPWEAVE_HOST_DEVICE void run(const Workgroup& workgroup, int /*task*/, Scratch scratch) const {
    const OffsetSpan<bool> agree{carve(scratch), 0};
    for (int start = 1; start < ordering.starts; ++start)
      splice(workgroup, ordering.graph, ordering.strips[0], ordering.best_of(start), ordering.best_of(0),
             agree);
  }
};

// Every start begins with the vertices in the order of their numbers.
struct NumberSlots {
  Span<int> vertex_in_slot;  // Per start and slot.
  int vertices;

  OPWEAVE_HOST_DEVICE void operator()(int i) const { vertex_in_slot[i] = i < vertices ? i : i % vertices; }
};

struct InvertOrder {
  Span<const int> vertex_in_slot;
  Span<int> slot_of_vertex;

  OPWEAVE_HOST_DEVICE void operator()(int slot) const { slot_of_vertex[vertex_in_slot[slot]] = slot; }
};

}  // namespace opweave::layered
