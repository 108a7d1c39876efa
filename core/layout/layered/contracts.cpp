#include "core/layout/layered/contracts.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <numeric>

#include "core/layout/layered/passes/coordinate_assignment.h"
#include "core/layout/layered/passes/order_contracts.h"

namespace opweave::layered {

bool is_acyclic(int variable_count, const Array<Precedence>& rules) {
  const Buckets out(variable_count, count_of(rules), [&](int r) { return rules[r].from; });
  std::vector<int> waiting(variable_count), sorted;
  for (const Precedence& rule : rules) ++waiting[rule.to];
  for (int v = 0; v < variable_count; ++v)
    if (waiting[v] == 0) sorted.push_back(v);
  for (std::size_t i = 0; i < sorted.size(); ++i)
    for (const int r : out[sorted[i]])
      if (--waiting[rules[r].to] == 0) sorted.push_back(rules[r].to);
  return count_of(sorted) == variable_count;
}

bool broke_only_cycles(int variable_count, const Array<Precedence>& before, const Array<Precedence>& after) {
  if (!is_acyclic(variable_count, before)) return is_acyclic(variable_count, after);
  return std::ranges::equal(before, after, {}, &Precedence::from, &Precedence::from);
}

bool obeys_rules(const Array<Precedence>& rules, const Array<int>& layer) {
  const auto holds = [&](const Precedence& rule) { return layer[rule.to] - layer[rule.from] >= rule.length; };
  return std::ranges::all_of(rules, holds) && std::ranges::all_of(layer, [](int l) { return l >= 0; });
}

bool obeys_input(const LayoutInput& input, const Ranking& ranking) {
  const auto layer_of = [&](NodeId v) { return ranking.layer[ranking.variable_of_node[v]]; };
  for (const RankSet& set : input.rank_sets)
    for (const NodeId v : set.nodes)
      if (layer_of(v) != layer_of(set.nodes.front())) return false;
  for (EdgeId e = 0; e < count_of(input.tail); ++e) {
    const NodeId tail = input.tail[e], head = input.head[e];
    if (!value_or(input.constraint, e, 1) || ranking.variable_of_node[tail] == ranking.variable_of_node[head])
      continue;
    if (std::abs(layer_of(head) - layer_of(tail)) <
        std::min(value_or(input.min_length, e, 1), kLargestLength))
      return false;
  }
  return true;
}

bool components_start_at_top(const Layering& layering) {
  std::vector<int> top(layering.layer.size(), INT_MAX);
  for (NodeId v = 0; v < count_of(top); ++v)
    top[layering.component[v]] = std::min(top[layering.component[v]], layering.layer[v]);
  return std::ranges::all_of(layering.component, [&](NodeId component) { return top[component] == 0; });
}

bool edges_follow_bearings(const LayoutInput& input, const Bearings& bearings, const Layering& layering) {
  Array<Precedence> rules;
  for (EdgeId e = 0; e < count_of(input.tail); ++e) {
    if (input.tail[e] == input.head[e] || !value_or(input.constraint, e, 1)) continue;
    const Section from = value_or(bearings.section, input.tail[e], Section::kFirst),
                  to = value_or(bearings.section, input.head[e], Section::kFirst);
    if (from == Section::kFirst && to == Section::kReturn) continue;
    // Only an edge that closes a cycle leads to an earlier section.
    if (to < from && from != Section::kBoth) return true;
    const bool climbs = value_or(bearings.climbs, e, 0) != 0;
    rules.push_back({.from = (climbs ? input.head : input.tail)[e],
                     .to = (climbs ? input.tail : input.head)[e],
                     .length = std::min(value_or(input.min_length, e, 1), 1),
                     .weight = 0});
  }
  return !input.rank_sets.empty() || !is_acyclic(count_of(input.size), rules) ||
         obeys_rules(rules, layering.layer);
}

bool boxes_reach_their_segments(const SparseGraph& sparse, std::int64_t most_layers) {
  const auto reaches = [&](int box, int first, int last) {
    return box == kNone || (sparse.boxes[box].first_layer <= first && last <= sparse.boxes[box].last_layer);
  };
  for (const LayeredBox& box : sparse.boxes) {
    most_layers -= box.last_layer - box.first_layer + 1;
    if (most_layers < 0 || !reaches(box.parent, box.first_layer, box.last_layer)) return false;
  }
  return std::ranges::all_of(sparse.segments, [&](const Segment& segment) {
    return reaches(segment.box, segment.first_layer, segment.last_layer);
  });
}

bool legs_stay_in_columns(const LayoutInput& input, const SparseGraph& sparse) {
  for (EdgeId e = 0; e < count_of(input.tail); ++e) {
    const int first = sparse.first_leg[e], end = sparse.first_leg[e + 1];
    if (first >= end || sparse.legs[sparse.itinerary[first]].segment[0] != input.tail[e] ||
        sparse.legs[sparse.itinerary[end - 1]].segment[1] != input.head[e])
      return false;
  }
  const std::vector<int> column = sparse.column_of_layer();
  return std::ranges::all_of(sparse.legs, [&](const Leg& leg) {
    return column[sparse.layer_of(leg.segment[0])] == column[sparse.layer_of(leg.segment[1])];
  });
}

bool long_legs_have_lanes(const SparseGraph& sparse, std::int64_t most_vertices) {
  for (const Segment& segment : sparse.segments)
    if (segment.kind == SegmentKind::kLane) most_vertices -= segment.last_layer - segment.first_layer + 1;
  return most_vertices >= 0 && std::ranges::all_of(sparse.legs, [&](const Leg& leg) {
           const int from = sparse.layer_of(leg.segment[0]), to = sparse.layer_of(leg.segment[1]);
           if (std::abs(to - from) <= 1) return true;
           return leg.lane != kNone && sparse.segments[leg.lane].first_layer <= std::min(from, to) + 1 &&
                  sparse.segments[leg.lane].last_layer >= std::max(from, to) - 1;
         });
}

bool is_valid_order(const ProperView& graph, const std::vector<int>& vertex_in_slot) {
  std::vector<int> order = vertex_in_slot, scratch(graph.trait.size());
  if (order.empty()) {
    order.resize(scratch.size());
    std::iota(order.begin(), order.end(), 0);
  }
  std::vector<bool> is_placed(order.size());
  for (int l = 0; l < graph.layer_count; ++l) {
    const int first = graph.first_vertex[l], end = graph.first_vertex[l + 1];
    for (int slot = first; slot < end; ++slot) {
      if (order[slot] < first || order[slot] >= end || is_placed[order[slot]]) return false;
      is_placed[order[slot]] = true;
    }
    if (!is_valid_layer(graph, Span<const int>(order), l, scratch)) return false;
  }
  return true;
}

bool borders_keep_their_distances(const Plan& plan, const std::vector<Length>& trial_x,
                                  const std::vector<Length>& fixed_x) {
  const PlacementWork& work = plan.placement;
  const auto segment_of = [&](int i) { return plan.proper.segment_of_vertex[work.shared_vertices[i]]; };
  for (int s = 0; s < count_of(work.strips); ++s) {
    for (int i = work.first_shared[s]; i < work.first_shared[s + 1]; ++i) {
      for (int k = work.first_shared[s]; k < work.first_shared[s + 1]; ++k) {
        const Segment &left = plan.sparse.segments[segment_of(i)],
                      &right = plan.sparse.segments[segment_of(k)];
        const bool share_a_layer =
            left.first_layer <= right.last_layer && right.first_layer <= left.last_layer;
        const Length before = trial_x[k] - trial_x[i],
                     after = fixed_x[segment_of(k)] - fixed_x[segment_of(i)];
        if (share_a_layer && before > 0 && after < before) return false;
      }
    }
  }
  return true;
}

bool borders_are_straight(const Plan& plan, const std::vector<Length>& x,
                          const std::vector<Length>& fixed_x) {
  for (int vertex = 0; vertex < count_of(x); ++vertex) {
    if (!plan.proper.trait[vertex].is_border()) continue;
    const int segment = plan.proper.segment_of_vertex[vertex];
    const Length fixed = value_or(fixed_x, segment, kNotFixed);
    if (x[vertex] != (fixed == kNotFixed ? x[plan.proper.top_vertex[segment]] : fixed)) return false;
  }
  return true;
}

bool neighbours_keep_their_room(const Plan& plan, const std::vector<int>& vertex_in_slot,
                                const std::vector<Length>& x) {
  const ProperView graph = view_of(plan.sparse, plan.proper);
  for (int l = 0; l < graph.layer_count; ++l) {
    for (int slot = graph.first_vertex[l] + 1; slot < graph.first_vertex[l + 1]; ++slot) {
      const int a = vertex_in_slot[slot - 1], b = vertex_in_slot[slot];
      const Segment &left = graph.segment_of(a), &right = graph.segment_of(b);
      if (left.kind == SegmentKind::kWall || right.kind == SegmentKind::kWall) continue;
      const bool are_bundled = plan.sparse.bundled_pitch != kNone && left.kind == SegmentKind::kLane &&
                               right.kind == SegmentKind::kLane && left.climbs == right.climbs;
      if (x[b] - x[a] < (are_bundled ? plan.sparse.bundled_pitch : left.right + right.left)) return false;
    }
  }
  return true;
}

bool buses_keep_apart(const ProperGraph& proper, const std::vector<LinkRoute>& routes) {
  const auto low = [](const LinkRoute& route) { return std::min(route.x[0], route.x[1]); };
  const auto high = [](const LinkRoute& route) { return std::max(route.x[0], route.x[1]); };
  std::vector<LinkRoute> buses;
  for (int l = 0; l + 1 < count_of(proper.first_vertex); ++l) {
    buses.clear();
    for (int link = proper.first_link[l]; link < proper.first_link[l + 1]; ++link)
      if (routes[link].course == Course::kBus && low(routes[link]) < high(routes[link]))
        buses.push_back(routes[link]);
    std::ranges::sort(buses, {}, [&](const LinkRoute& route) { return std::pair(route.track, low(route)); });
    for (std::size_t i = 1; i < buses.size(); ++i)
      if (buses[i].track == buses[i - 1].track && low(buses[i]) < high(buses[i - 1])) return false;
  }
  return true;
}

}  // namespace opweave::layered
