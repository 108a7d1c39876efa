// Gives each vertex of a strip its x, so that the weighted sideways length of the links is least. The strip
// becomes a problem for network_simplex.h, in which the vertices of a straight stretch of a segment share one
// variable. A Subgroup builds the problem, a layer at a time: one thread on the CPU, and a warp on the
// device.
//
// Ensures:  neighbours in a layer keep their room. A border is straight, and lies at its fixed x if it has
//           one.
#pragma once

#include <cstdint>

#include "core/layout/layered/network_simplex.h"
#include "core/layout/layered/passes/crossing_reduction.h"
#include "core/layout/layered/passes/machine_arrays.h"

namespace opweave::layered {

inline constexpr Length kNotFixed = INT32_MIN;

// The graph with the order that crossing reduction has found.
struct OrderedGraph {
  ProperView graph;
  Span<const int> link_of_half_link_above;
  Span<const int> vertex_in_slot, slot_of_vertex;
};

// How far from the centre of its far vertex a link arrives.
OPWEAVE_HOST_DEVICE inline Length port_offset(const ProperView& graph, const HalfLink& half_link) {
  if (half_link.order_rule != OrderRule::kPort) return 0;
  const Length half_width = graph.segment_of(half_link.other).left;
  return static_cast<Length>(std::int64_t{half_link.port_rank} * half_width / kMiddlePortRank) - half_width;
}

// Whether the vertex is the end of a left border at which the title stands.
OPWEAVE_HOST_DEVICE inline bool guards_title(const ProperView& graph, int vertex) {
  const int way = graph.segment_of(vertex).title_way;
  return way != kNone && !graph.trait[vertex].continues(way);
}

// The least distance from a guarding border to the first member with a link past the title. The border's
// width includes a margin after the title, a little of which the link may use.
OPWEAVE_HOST_DEVICE inline Length room_for_title(const ProperView& graph, const Segment& border, int member,
                                                 bool has_ports) {
  constexpr Length kUsableMargin = 20, kHook = 100;
  constexpr int kMostSearched = 256;
  const Segment& segment = graph.segment_of(member);
  if (!has_ports || !has_outline(segment.kind))
    return border.size.width - kUsableMargin + reach_of_terminals(segment);
  // A link's port is noted at its other end.
  const int way = border.title_way;
  Length reach = -segment.size.width / 2;
  for (int t = graph.first_half_link[way][member]; t < graph.first_half_link[way][member + 1]; ++t) {
    const int other = graph.half_links[way][t].other, first = graph.first_half_link[1 - way][other];
    if (graph.degree(other, 1 - way) > kMostSearched)
      return border.size.width + segment.size.width / 2 + kHook;
    for (int s = first; s < first + graph.degree(other, 1 - way); ++s)
      if (const HalfLink& back = graph.half_links[1 - way][s]; back.other == member)
        reach = most(reach, back.order_rule == OrderRule::kPort ? kUsableMargin - port_offset(graph, back)
                                                                : reach_of_terminals(segment));
  }
  return border.size.width - kUsableMargin + reach;
}

// The solver's first tree joins each variable to an earlier one by its heaviest arc. `tree_arc(v)` is where
// that goes, and must hold kNone.
template <class TreeArc>
OPWEAVE_HOST_DEVICE void choose_first_tree(const Arc* arcs, int arc_count, const TreeArc& tree_arc) {
  for (int a = 0; a < arc_count; ++a) {
    const Arc& arc = arcs[a];
    int& chosen = tree_arc(most(arc.from, arc.to));
    if (chosen == kNone ||
        (arc.stretch_cost == arc.squeeze_cost && arc.stretch_cost > arcs[chosen].stretch_cost))
      chosen = a;
  }
}

// Task t places strip first_strip + t * stride.
struct PlaceStrip {
  ProperView graph;
  Span<const Strip> strips;
  Span<const Length> room;  // Per strip: the width that it may fill.
  StripSize largest;
  Span<const int> vertex_in_slot, slot_of_vertex;
  Span<const int> link_of_half_link_above;
  bool has_ports = false;
  bool is_tight = false;  // As in SparseGraph.
  int steps_per_arc = 0;
  Length bundled_pitch = kNone;
  Span<Length> x;  // The result, per vertex.

  // These change from one launch to the next.
  Span<const Length> fixed_x{};    // Per segment, or empty if no border is fixed.
  Span<const int> first_shared{};  // If it is not empty, only the strips that share a box are placed.
  int first_strip = 0, stride = 1;
  bool neighbours_placed = false;  // The strips above and below have their x. Wide ones always do.

  struct Memory {
    Span<int> variable_of, right_of;
    Span<Variable> variables;
    Span<Arc> arcs;
  };

  OPWEAVE_HOST_DEVICE Memory carve(Scratch& scratch) const {
    const std::size_t vertices = largest.vertices + kFirstVertexVariable + 1;
    return {.variable_of = take<int>(scratch, vertices),
            .right_of = take<int>(scratch, vertices),
            .variables = take<Variable>(scratch, vertices),
            .arcs = take<Arc>(scratch, 4 * vertices + largest.layers + largest.links)};
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t work_limit(const NetworkSimplex& system) const {
    return std::int64_t{steps_per_arc} * least(system.arc_count, 100'000);
  }

  // Builds the problem, has `solver` solve it, and writes `x`. The solver starts from choose_first_tree(),
  // and approximates if it cannot finish within work_limit().
  OPWEAVE_CALLS_HOST
  template <class Subgroup, class Solver>
  OPWEAVE_HOST_DEVICE void place(const Subgroup& subgroup, int task, const Memory& memory,
                                 Solver solver) const {
    const int index = first_strip + task * stride;
    if (!first_shared.empty() && first_shared[index] == first_shared[index + 1]) return;
    Strip strip = strips[index];
    if (strip.is_wide) return;
    // An end is fixed if the layer beyond it has its x, so that the links to it count.
    const bool is_trial = !first_shared.empty();
    strip.first_fixed = neighbours_placed || (!is_trial && index > 0 && strips[index - 1].is_wide);
    strip.last_fixed =
        neighbours_placed || (!is_trial && index + 1 < strips.size() && strips[index + 1].is_wide);
    const int first = graph.first_vertex[strip.first], end = graph.first_vertex[strip.last + 1];
    Problem problem{.system = {.variables = memory.variables,
                               .variable_count = kFirstVertexVariable,
                               .arcs = memory.arcs},
                    .variable_of = {memory.variable_of, first},
                    .right_of = memory.right_of};
    const int pressure = kPressurePerLayer * least(strip.last - strip.first + 4, 100'000);
    const int overflow = (is_tight ? 5 : 1) * kOverflowPressure * pressure;
    const Length reach = room[index] / 2;
    add_in_turn(subgroup, problem, subgroup.member() == 0, [&](ArcWriter& arcs) {
      problem.right_of[kLeftLimit] = kNone;
      arcs.attract(kOrigin, kLeftLimit, 0, pressure);
      arcs.add({.from = kOrigin, .to = kLeftLimit, .length = -reach, .squeeze_cost = overflow});
      arcs.attract(kOrigin, kRightLimit, 0, pressure);
      arcs.add({.from = kOrigin, .to = kRightLimit, .length = reach, .stretch_cost = overflow});
    });
    for (int l = strip.first; l <= strip.last; ++l) {
      make_variables(subgroup, l, l - strip.first, problem);
      subgroup.wait();
      add_arcs(subgroup, strip, l, problem);
      subgroup.wait();
    }
    const NetworkSimplex& system = problem.system;
    solver(system);
    const bool is_held = subgroup.any(problem.has_fixed_borders) || strip.first_fixed || strip.last_fixed;
    const Length middle =
        is_held ? 0 : system.variables[kLeftLimit].x / 2 + system.variables[kRightLimit].x / 2;
    for (int vertex = first + subgroup.member(); vertex < end; vertex += Subgroup::kSize)
      x[vertex] = system.variables[problem.variable_of[vertex]].x - middle;
    subgroup.wait();
  }

 private:
  // Two variables stand for the left and right limits of the strip, and press it together. They press gently
  // while it fits into its room, and hard once it does not.
  static constexpr int kLeftLimit = 1, kRightLimit = 2, kFirstVertexVariable = 3;
  static constexpr int kPressurePerLayer = 1, kOverflowPressure = 40, kBoxWeight = 6, kBundleWeight = 8,
                       kDoglegWeight = 40;

  // Each member of the subgroup has its own, with the same counts.
  struct Problem {
    NetworkSimplex system;
    OffsetSpan<int> variable_of;
    Span<int> right_of;  // Per variable: its latest neighbour on the right.
    bool has_fixed_borders = false;
  };

  struct ArcWriter {
    Span<Arc> arcs;
    int next;
    bool only_counts;

    OPWEAVE_HOST_DEVICE void add(const Arc& arc) {
      if (!only_counts) arcs[next] = arc;
      ++next;
    }
    // Any other distance costs `weight` a unit.
    OPWEAVE_HOST_DEVICE void attract(int from, int to, Length distance, int weight) {
      add({.from = from, .to = to, .length = distance, .stretch_cost = weight, .squeeze_cost = weight});
    }
    // A smaller distance is forbidden, and a greater one costs `weight` a unit.
    OPWEAVE_HOST_DEVICE void require_distance(int left, int right, Length distance, int weight = 0) {
      add({.from = left, .to = right, .length = distance, .stretch_cost = weight, .squeeze_cost = kInfinite});
    }
  };

  // Appends the arcs that `write` gives for each member that `takes_part`, in the order of the members. A
  // subgroup of several first counts them.
  template <class Subgroup, class Write>
  OPWEAVE_HOST_DEVICE static void add_in_turn(const Subgroup& subgroup, Problem& problem, bool takes_part,
                                              Write write) {
    int& count = problem.system.arc_count;
    constexpr bool kIsAlone = Subgroup::kSize == 1;
    ArcWriter arcs{.arcs = problem.system.arcs, .next = kIsAlone ? count : 0, .only_counts = !kIsAlone};
    if (takes_part) write(arcs);
    if constexpr (kIsAlone) {
      count = arcs.next;
    } else {
      arcs = {.arcs = arcs.arcs, .next = subgroup.sum_before(arcs.next, count), .only_counts = false};
      if (takes_part) write(arcs);
    }
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE int slot_above(int slot) const {
    return slot_of_vertex[graph.first_half_link_of(vertex_in_slot[slot], kAbove).other];
  }

  // Lanes that could never bend would stack up sideways like stairs. So a lane may bend every few layers, and
  // a longer lane more rarely. These layers are multiples of a power of two, so neighbouring lanes can bend
  // together. `depth` counts layers from the top of the strip.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool may_bend_above(int vertex, int depth) const {
    constexpr int kClosestBends = 8, kMostBends = 12;
    if (is_tight) return depth % 2 == 0;
    if (depth % kClosestBends != 0) return false;
    const Segment& lane = graph.segment_of(vertex);
    return (depth & -depth) * std::int64_t{kMostBends} > lane.last_layer - lane.first_layer;
  }

  // Gives each vertex of the layer a variable. A vertex shares the variable of its segment's vertex above,
  // which keeps the segment straight. A lane gets a new one where it may bend, and where it crosses another
  // lane or a border, since two straight things cannot cross.
  //
  // Lanes may also bend wherever a box begins or ends. A straight lane would force boxes of different layers
  // into a staircase. Besides, fixed borders are only known to leave enough room within a run of layers that
  // have the same borders.
  template <class Subgroup>
  OPWEAVE_HOST_DEVICE void make_variables(const Subgroup& subgroup, int layer, int depth,
                                          Problem& problem) const {
    const int first = graph.first_vertex[layer], end = graph.first_vertex[layer + 1];
    bool boxes_change = false, has_borders = false;
    for (int vertex = graph.first_vertex[layer - (depth > 0)] + subgroup.member(); vertex < end;
         vertex += Subgroup::kSize) {
      const Trait trait = graph.trait[vertex];
      has_borders |= trait.is_border();
      boxes_change |= trait.is_border() && !trait.continues(vertex < first ? kBelow : kAbove);
    }
    boxes_change = subgroup.any(boxes_change);
    // The next slot that holds a continuing border, and the slot above of the last segment that stayed
    // straight.
    int border = subgroup.any(has_borders) ? first : end, kept = kNone;
    for (int base = first; base < end; base += Subgroup::kSize) {
      const int slot = base + subgroup.member(), vertex = vertex_in_slot[least(slot, end - 1)];
      const Trait trait = graph.trait[vertex];
      int above = kNone;
      if (slot < end && depth > 0 && trait.continues(kAbove) &&
          (trait.is_border() || (!boxes_change && !may_bend_above(vertex, depth)))) {
        above = slot_above(slot);
        if (!trait.is_border() && crosses_next(slot, above, end, border)) above = kNone;
      }
      const bool is_straight =
          above > subgroup.greatest_before(above, kept) || (above != kNone && trait.is_border());
      const bool is_new = slot < end && !is_straight && trait.kind() != SegmentKind::kWall;
      const int variable = subgroup.sum_before(is_new, problem.system.variable_count);
      if (is_new) problem.right_of[variable] = kNone;
      if (slot < end)
        problem.variable_of[vertex] = is_new        ? variable
                                      : is_straight ? problem.variable_of[vertex_in_slot[above]]
                                                    : kOrigin;
      if (fixed_x.empty()) continue;
      const Length fixed = is_new && trait.is_border() ? fixed_x[graph.segment_of_vertex[vertex]] : kNotFixed;
      problem.has_fixed_borders |= fixed != kNotFixed;
      add_in_turn(subgroup, problem, fixed != kNotFixed,
                  [&](ArcWriter& arcs) { arcs.attract(kOrigin, variable, fixed, kInfinite); });
    }
  }

  // Whether a lane crosses the next segment on its right that comes from above, or the next such border.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool crosses_next(int slot, int above, int end, int& border) const {
    int next = slot + 1;
    while (next < end && !graph.trait[vertex_in_slot[next]].continues(kAbove)) ++next;
    if (next < end && above > slot_above(next)) return true;
    for (border = most(border, next); border < end; ++border)
      if (const Trait trait = graph.trait[vertex_in_slot[border]];
          trait.is_border() && trait.continues(kAbove))
        return above > slot_above(border);
    return false;
  }

  // Moves the first member with a link through the title's side of the box to the right of the title.
  OPWEAVE_HOST_DEVICE void guard_title(int border_slot, const Problem& problem, ArcWriter& arcs) const {
    const int left_border = vertex_in_slot[border_slot];
    const Segment& border = graph.segment_of(left_border);
    for (int slot = border_slot + 1;
         graph.segment_of_vertex[vertex_in_slot[slot]] != graph.segment_of_vertex[left_border] + 1; ++slot) {
      const int member = vertex_in_slot[slot];
      if (graph.degree(member, border.title_way) == 0) continue;
      return arcs.require_distance(problem.variable_of[left_border], problem.variable_of[member],
                                   room_for_title(graph, border, member, has_ports));
    }
  }

  // Adds the arcs of a layer: one for each link, one for each pair of neighbours, and one for the width of
  // each box.
  template <class Subgroup>
  OPWEAVE_HOST_DEVICE void add_arcs(const Subgroup& subgroup, Strip strip, int layer,
                                    Problem& problem) const {
    int first = graph.first_vertex[layer], end = graph.first_vertex[layer + 1];
    if (first < end && graph.trait[first].kind() == SegmentKind::kWall) ++first, --end;
    // The slot after the last stands for the right limit.
    for (int base = first; base <= end; base += Subgroup::kSize) {
      const int slot = base + subgroup.member();
      add_in_turn(subgroup, problem, slot <= end, [&](ArcWriter& arcs) {
        const int vertex = slot < end ? vertex_in_slot[slot] : kNone;
        if (vertex != kNone) add_links(strip, layer, vertex, problem, arcs);
        keep_apart(slot > first ? vertex_in_slot[slot - 1] : kNone, vertex, problem, arcs);
        if (vertex != kNone && graph.trait[vertex].is_border())
          add_box(slot, layer == strip.first, problem, arcs);
      });
    }
  }

  OPWEAVE_HOST_DEVICE void add_links(Strip strip, int layer, int vertex, const Problem& problem,
                                     ArcWriter& arcs) const {
    constexpr int kSample = 4;
    const int variable = problem.variable_of[vertex];
    const Trait trait = graph.trait[vertex];
    for (int way = kAbove; way <= kBelow; ++way) {
      const bool beyond = layer == (way == kAbove ? strip.first : strip.last);
      if (beyond ? !(way == kAbove ? strip.first_fixed : strip.last_fixed) : way == kBelow) continue;
      const int first = graph.first_half_link[way][vertex], end = graph.first_half_link[way][vertex + 1];
      for (int t = first; t < end; ++t) {
        const HalfLink half_link = graph.half_links[way][t];
        if (graph.trait[half_link.other].kind() == SegmentKind::kWall) continue;
        // A fourth of the lightest parallel links, as between two pieces that a guide keeps in line, stand
        // for all.
        const bool is_sampled =
            half_link.weight == 1 && t > first && graph.half_links[way][t - 1].other == half_link.other;
        if (is_sampled && (t - first) % kSample != 0) continue;
        const int weight = is_sampled                           ? kSample
                           : trait.continues(way) && t == first ? kDoglegWeight
                                                                : half_link.weight;
        if (beyond) {
          arcs.attract(kOrigin, variable, x[half_link.other], weight);
        } else if (problem.variable_of[half_link.other] != variable) {
          const Length distance =
              !has_ports ? 0
                         : port_offset(graph, half_link) -
                               port_offset(graph, graph.half_links[kBelow][link_of_half_link_above[t]]);
          arcs.attract(problem.variable_of[half_link.other], variable, distance, weight);
        }
      }
    }
  }

  // For two neighbours in a layer, of which kNone is a limit. A pair that is still side by side in the next
  // layer needs no second arc.
  OPWEAVE_HOST_DEVICE void keep_apart(int left, int right, const Problem& problem, ArcWriter& arcs) const {
    const int from = left == kNone ? kLeftLimit : problem.variable_of[left],
              to = right == kNone ? kRightLimit : problem.variable_of[right];
    if (problem.right_of[from] == to) return;
    if (arcs.only_counts) return arcs.add({});
    problem.right_of[from] = to;
    const auto is_lane = [&](int vertex) {
      return vertex != kNone && graph.trait[vertex].kind() == SegmentKind::kLane;
    };
    if (bundled_pitch != kNone && is_lane(left) && is_lane(right) &&
        graph.segment_of(left).climbs == graph.segment_of(right).climbs)
      return arcs.require_distance(from, to, bundled_pitch, kBundleWeight);
    arcs.require_distance(from, to,
                          (left == kNone ? 0 : graph.segment_of(left).right) +
                              (right == kNone ? 0 : graph.segment_of(right).left));
  }

  OPWEAVE_HOST_DEVICE void add_box(int slot, bool is_top, const Problem& problem, ArcWriter& arcs) const {
    const int border = vertex_in_slot[slot];
    if (guards_title(graph, border)) guard_title(slot, problem, arcs);
    if (graph.trait[border].kind() != SegmentKind::kRightBorder ||
        (!is_top && graph.trait[border].continues(kAbove)))
      return;
    if (arcs.only_counts) return arcs.add({});
    const int segment = graph.segment_of_vertex[border] - 1;
    while (graph.segment_of_vertex[vertex_in_slot[slot]] != segment) --slot;
    arcs.require_distance(problem.variable_of[vertex_in_slot[slot]], problem.variable_of[border],
                          graph.segments[segment].size.width, kBoxWeight);
  }
};

// A vertex whose only two links lead `way` costs the same anywhere between their far ends. This pass moves it
// to the middle, where it looks best, as far as its neighbours allow.
struct CentreForks {
  ProperView graph;
  Span<const int> vertex_in_slot;
  int way;
  Span<Length> x;

  // The first of a run of forks in a layer moves them all, from left to right.
  OPWEAVE_HOST_DEVICE void operator()(int slot) const {
    if (!is_fork(vertex_in_slot[slot])) return;
    const int layer = last_at_most(graph.first_vertex, slot);
    const int first = graph.first_vertex[layer], end = graph.first_vertex[layer + 1];
    if (slot > first && is_fork(vertex_in_slot[slot - 1])) return;
    const auto is_wall = [&](int vertex) { return graph.trait[vertex].kind() == SegmentKind::kWall; };
    for (; slot < end && is_fork(vertex_in_slot[slot]); ++slot) {
      const int vertex = vertex_in_slot[slot];
      const Span<const HalfLink> half_links = links_of(vertex);
      Length middle = x[half_links[0].other] / 2 + x[half_links[1].other] / 2;
      if (const int left = vertex_in_slot[most(slot - 1, first)]; left != vertex && !is_wall(left)) {
        middle = most(middle, x[left] + graph.segment_of(left).right + graph.segment_of(vertex).left);
        // It may be the member that was moved out of a title's way.
        if (graph.segment_of(vertex).box != kNone &&
            (graph.degree(left, way) == 0 || graph.trait[left].is_border()))
          middle = most(middle, x[vertex]);
      }
      if (const int right = vertex_in_slot[least(slot + 1, end - 1)]; right != vertex && !is_wall(right))
        middle = least(middle, x[right] - graph.segment_of(right).left - graph.segment_of(vertex).right);
      x[vertex] = middle;
    }
  }

 private:
  [[nodiscard]] OPWEAVE_HOST_DEVICE Span<const HalfLink> links_of(int fork) const {
    return graph.half_links[way].subspan(graph.first_half_link[way][fork], 2);
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_fork(int vertex) const {
    if (graph.degree(vertex, 1 - way) != 0 || graph.degree(vertex, way) != 2 ||
        !is_single_layer(graph.trait[vertex].kind()))
      return false;
    const Span<const HalfLink> half_links = links_of(vertex);
    return graph.trait[half_links[0].other].kind() == SegmentKind::kNode &&
           graph.trait[half_links[1].other].kind() == SegmentKind::kNode &&
           magnitude(half_links[0].weight - half_links[1].weight) <= half_links[0].weight / 4;
  }
};

struct Interval {
  Length left, right;
};

// Finds the interval that a layer takes, without its walls. For an empty layer, `left` is greater than
// `right`.
struct MeasureLayer {
  ProperView graph;
  Span<const int> vertex_in_slot;
  Span<const Length> x;
  bool has_walls;
  Span<Interval> extent;  // Per layer.

  OPWEAVE_HOST_DEVICE void operator()(int layer) const {
    const int first = graph.first_vertex[layer] + has_walls,
              last = graph.first_vertex[layer + 1] - 1 - has_walls;
    extent[layer] = {INT32_MAX, INT32_MIN};
    if (first > last) return;
    const int left = vertex_in_slot[first], right = vertex_in_slot[last];
    extent[layer] = {x[left] - graph.segment_of(left).left, x[right] + graph.segment_of(right).right};
  }
};

// Puts the walls at the two sides of their column.
struct PlaceWalls {
  ProperView graph;
  Span<const Interval> column_extent;  // Per layer.
  Span<Length> x;

  OPWEAVE_HOST_DEVICE void operator()(int layer) const {
    x[graph.first_vertex[layer]] = column_extent[layer].left;
    x[graph.first_vertex[layer + 1] - 1] = column_extent[layer].right;
  }
};

}  // namespace opweave::layered
