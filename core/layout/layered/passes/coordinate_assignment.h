// Gives each vertex of a strip its x, so that the weighted sideways length of the links is least. The strip
// becomes a problem for network_simplex.h, in which the vertices of a straight stretch of a segment share one
// variable.
//
// Ensures:  neighbours in a layer keep their room. A border is straight, and lies at its fixed x if it has
//           one.
#pragma once

#include <cstdint>

#include "core/layout/layered/network_simplex.h"
#include "core/layout/layered/records.h"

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

  OPWEAVE_HOST_DEVICE void operator()(int task, Scratch scratch) const {
    place(task, scratch, [this](const NetworkSimplex& system) { solve(system); });
  }

  OPWEAVE_HOST_DEVICE void solve(const NetworkSimplex& system) const {
    if (!system.solve(std::int64_t{steps_per_arc} * least(system.arc_count, 100'000))) system.approximate();
  }

  // Builds the problem, has `solver` solve it, and writes `x`. The solver must give the same result as
  // solve().
  template <class Solver>
  OPWEAVE_HOST_DEVICE void place(int task, Scratch scratch, Solver solver) const {
    const int index = first_strip + task * stride;
    if (!first_shared.empty() && first_shared[index] == first_shared[index + 1]) return;
    Strip strip = strips[index];
    if (strip.is_wide) return;
    // An end is fixed if the layer beyond it has its x, so that the links to it count.
    const bool is_trial = !first_shared.empty();
    strip.first_fixed = neighbours_placed || (!is_trial && index > 0 && strips[index - 1].is_wide);
    strip.last_fixed =
        neighbours_placed || (!is_trial && index + 1 < strips.size() && strips[index + 1].is_wide);
    const Memory memory = carve(scratch);
    const int first = graph.first_vertex[strip.first], end = graph.first_vertex[strip.last + 1];
    Problem problem{.system = {.variables = memory.variables, .variable_count = 1, .arcs = memory.arcs},
                    .variable_of = {memory.variable_of, first},
                    .right_of = memory.right_of};
    const int pressure = kPressurePerLayer * least(strip.last - strip.first + 4, 100'000);
    const int overflow = (is_tight ? 5 : 1) * kOverflowPressure * pressure;
    const Length reach = room[index] / 2;
    for (const int strip_limit : {kLeftLimit, kRightLimit}) {
      problem.add_variable();
      problem.attract(kOrigin, strip_limit, 0, pressure);
      problem.add(strip_limit == kLeftLimit
                      ? Arc{.from = kOrigin, .to = strip_limit, .length = -reach, .squeeze_cost = overflow}
                      : Arc{.from = kOrigin, .to = strip_limit, .length = reach, .stretch_cost = overflow});
    }
    for (int l = strip.first; l <= strip.last; ++l) {
      make_variables(l, l - strip.first, problem);
      add_arcs(strip, l, problem);
    }
    const NetworkSimplex& system = problem.system;
    solver(system);
    const bool is_held = strip.first_fixed || strip.last_fixed || problem.has_fixed_borders;
    const Length middle =
        is_held ? 0 : system.variables[kLeftLimit].x / 2 + system.variables[kRightLimit].x / 2;
    for (int vertex = first; vertex < end; ++vertex)
      x[vertex] = system.variables[problem.variable_of[vertex]].x - middle;
  }

 private:
  // Two variables stand for the left and right limits of the strip, and press it together. They press gently
  // while it fits into its room, and hard once it does not.
  static constexpr int kLeftLimit = 1, kRightLimit = 2, kFirstVertexVariable = 3;
  static constexpr int kPressurePerLayer = 1, kOverflowPressure = 40, kBoxWeight = 6, kBundleWeight = 8,
                       kDoglegWeight = 40;

  struct Problem {
    NetworkSimplex system;
    OffsetSpan<int> variable_of;
    Span<int> right_of;  // Per variable: its latest neighbour on the right.
    bool has_fixed_borders = false;

    OPWEAVE_HOST_DEVICE int add_variable() {
      system.variables[system.variable_count].tree_arc = right_of[system.variable_count] = kNone;
      return system.variable_count++;
    }
    // The solver's first tree joins each variable to an earlier one by its heaviest arc.
    OPWEAVE_HOST_DEVICE void add(const Arc& arc) {
      int& tree_arc = system.variables[most(arc.from, arc.to)].tree_arc;
      if (tree_arc == kNone ||
          (arc.stretch_cost == arc.squeeze_cost && arc.stretch_cost > system.arcs[tree_arc].stretch_cost))
        tree_arc = system.arc_count;
      system.arcs[system.arc_count++] = arc;
    }
    // Any other distance costs `weight` a unit.
    OPWEAVE_HOST_DEVICE void attract(int from, int to, Length distance, int weight) {
      add({.from = from, .to = to, .length = distance, .stretch_cost = weight, .squeeze_cost = weight});
    }
    // A smaller distance is forbidden, and a greater one costs `weight` a unit.
    OPWEAVE_HOST_DEVICE void require_distance(int left, int right, Length distance, int weight = 0) {
      add({.from = left, .to = right, .length = distance, .stretch_cost = weight, .squeeze_cost = kInfinite});
    }
    // The same for neighbours in a layer. A pair that is still side by side in the next layer needs no second
    // arc.
    OPWEAVE_HOST_DEVICE void keep_apart(int left, int right, Length distance, int weight = 0) {
      if (right_of[left] != right) require_distance(left, right, distance, weight);
      right_of[left] = right;
    }
  };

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

  // Lanes may also bend wherever a box begins or ends. A straight lane would force boxes of different layers
  // into a staircase. Besides, fixed borders are only known to leave enough room within a run of layers that
  // have the same borders.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool boxes_change_above(int layer) const {
    for (int vertex = graph.first_vertex[layer - 1]; vertex < graph.first_vertex[layer + 1]; ++vertex) {
      const Trait trait = graph.trait[vertex];
      if (trait.is_border() && !trait.continues(vertex < graph.first_vertex[layer] ? kBelow : kAbove))
        return true;
    }
    return false;
  }

  // Gives each vertex of the layer a variable. A vertex shares the variable of its segment's vertex above,
  // which keeps the segment straight. A lane gets a new one where it may bend, and where it crosses another
  // lane or a border, since two straight things cannot cross. `next` and `border` are the next slots that
  // hold a continuing segment and a continuing border, and `kept` is the slot above of the last segment that
  // stayed straight.
  OPWEAVE_HOST_DEVICE void make_variables(int layer, int depth, Problem& problem) const {
    const int end = graph.first_vertex[layer + 1];
    const bool lanes_bend = depth > 0 && boxes_change_above(layer);
    int next = graph.first_vertex[layer], border = next, kept = -1;
    for (int slot = next; slot < end; ++slot) {
      const int vertex = vertex_in_slot[slot];
      if (graph.trait[vertex].kind() == SegmentKind::kWall) {
        problem.variable_of[vertex] = kOrigin;
        continue;
      }
      if (depth > 0 && graph.trait[vertex].continues(kAbove)) {
        for (next = slot + 1; next < end && !graph.trait[vertex_in_slot[next]].continues(kAbove);) ++next;
        for (border = most(border, slot); border < end; ++border)
          if (const Trait trait = graph.trait[vertex_in_slot[border]];
              trait.is_border() && trait.continues(kAbove))
            break;
        const int above = slot_above(slot);
        if (border == slot || (above > kept && (next == end || above < slot_above(next)) &&
                               (border == end || above < slot_above(border)) && !lanes_bend &&
                               !may_bend_above(vertex, depth))) {
          kept = above;
          problem.variable_of[vertex] = problem.variable_of[vertex_in_slot[above]];
          continue;
        }
      }
      problem.variable_of[vertex] = problem.add_variable();
      if (!fixed_x.empty() && fixed_x[graph.segment_of_vertex[vertex]] != kNotFixed) {
        problem.attract(kOrigin, problem.variable_of[vertex], fixed_x[graph.segment_of_vertex[vertex]],
                        kInfinite);
        problem.has_fixed_borders = true;
      }
    }
  }

  // Moves the first member with a link through the title's side of the box to the right of the title.
  OPWEAVE_HOST_DEVICE void guard_title(int border_slot, Problem& problem) const {
    const int left_border = vertex_in_slot[border_slot];
    const Segment& border = graph.segment_of(left_border);
    for (int slot = border_slot + 1;
         graph.segment_of_vertex[vertex_in_slot[slot]] != graph.segment_of_vertex[left_border] + 1; ++slot) {
      const int member = vertex_in_slot[slot];
      if (graph.degree(member, border.title_way) == 0) continue;
      return problem.require_distance(problem.variable_of[left_border], problem.variable_of[member],
                                      room_for_title(graph, border, member, has_ports));
    }
  }

  // Adds the arcs of a layer: one for each link, one for each pair of neighbours, and one for the width of
  // each box.
  OPWEAVE_HOST_DEVICE void add_arcs(Strip strip, int layer, Problem& problem) const {
    int left = kLeftLimit;
    Length clearance = 0;
    const Segment* lane_before = nullptr;
    for (int slot = graph.first_vertex[layer]; slot < graph.first_vertex[layer + 1]; ++slot) {
      const int vertex = vertex_in_slot[slot], variable = problem.variable_of[vertex];
      const Trait trait = graph.trait[vertex];
      if (trait.kind() == SegmentKind::kWall) continue;
      for (int way = kAbove; way <= kBelow; ++way) {
        const bool beyond = layer == (way == kAbove ? strip.first : strip.last);
        if (beyond ? !(way == kAbove ? strip.first_fixed : strip.last_fixed) : way == kBelow) continue;
        for (int t = graph.first_half_link[way][vertex]; t < graph.first_half_link[way][vertex + 1]; ++t) {
          const HalfLink& half_link = graph.half_links[way][t];
          if (graph.trait[half_link.other].kind() == SegmentKind::kWall) continue;
          const int weight = trait.continues(way) && t == graph.first_half_link[way][vertex]
                                 ? kDoglegWeight
                                 : half_link.weight;
          if (beyond) {
            problem.attract(kOrigin, variable, x[half_link.other], weight);
          } else if (problem.variable_of[half_link.other] != variable) {
            const Length distance =
                !has_ports ? 0
                           : port_offset(graph, half_link) -
                                 port_offset(graph, graph.half_links[kBelow][link_of_half_link_above[t]]);
            problem.attract(problem.variable_of[half_link.other], variable, distance, weight);
          }
        }
      }
      const Segment& segment = graph.segment_of(vertex);
      const bool is_lane = trait.kind() == SegmentKind::kLane;
      if (bundled_pitch != kNone && is_lane && lane_before != nullptr &&
          lane_before->climbs == segment.climbs) {
        problem.keep_apart(left, variable, bundled_pitch, kBundleWeight);
      } else {
        problem.keep_apart(left, variable, clearance + segment.left);
      }
      lane_before = is_lane ? &segment : nullptr;
      left = variable;
      clearance = segment.right;
      if (guards_title(graph, vertex)) guard_title(slot, problem);
      if (trait.kind() == SegmentKind::kRightBorder && (layer == strip.first || !trait.continues(kAbove))) {
        int left_border = slot - 1;
        while (graph.segment_of_vertex[vertex_in_slot[left_border]] != graph.segment_of_vertex[vertex] - 1)
          --left_border;
        problem.require_distance(problem.variable_of[vertex_in_slot[left_border]], variable,
                                 graph.segments[graph.segment_of_vertex[vertex] - 1].size.width, kBoxWeight);
      }
    }
    problem.keep_apart(left, kRightLimit, clearance);
  }
};

// A vertex whose only two links lead `way` costs the same anywhere between their far ends. This pass moves it
// to the middle, where it looks best, as far as its neighbours allow.
struct CentreForks {
  ProperView graph;
  Span<const int> vertex_in_slot;
  int way;
  Span<Length> x;

  OPWEAVE_HOST_DEVICE void operator()(int layer) const {
    const int first = graph.first_vertex[layer], end = graph.first_vertex[layer + 1];
    const auto is_wall = [&](int vertex) { return graph.trait[vertex].kind() == SegmentKind::kWall; };

    for (int slot = first; slot < end; ++slot) {
      const int vertex = vertex_in_slot[slot];
      if (graph.degree(vertex, way) != 2 || graph.degree(vertex, 1 - way) != 0 ||
          !is_single_layer(graph.trait[vertex].kind()))
        continue;
      const Span<const HalfLink> half_links =
          graph.half_links[way].subspan(graph.first_half_link[way][vertex], 2);
      const auto is_plain = [&](const HalfLink& half_link) {
        return graph.trait[half_link.other].kind() == SegmentKind::kNode;
      };
      if (!is_plain(half_links[0]) || !is_plain(half_links[1]) ||
          magnitude(half_links[0].weight - half_links[1].weight) > half_links[0].weight / 4)
        continue;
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
};

template <class T>
struct Gather {
  Span<const T> values;
  Span<const int> indices;
  Span<T> gathered;

  OPWEAVE_HOST_DEVICE void operator()(int i) const { gathered[i] = values[indices[i]]; }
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
