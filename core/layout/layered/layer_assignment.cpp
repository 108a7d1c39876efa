#include "core/layout/layered/layer_assignment.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <unordered_map>
#include <utility>

#include "core/layout/indexing.h"
#include "core/layout/layered/contracts.h"

namespace opweave::layered {
namespace {

constexpr int kEdgeWeight = 64;
constexpr int kLargestWeight = 1000;
// An op with more operands than this gathers them on a trunk.
constexpr int kPlainOperands = 4;
// A node is *loose* if it is near a source or a sink, as a parameter is. A group with more loose neighbours
// than this has them beside it, rather than in one wide row above or below it.
constexpr int kLooseNeighbours = 12;
// Siblings with more edges than this between them, such as the cells of a stacked LSTM, run side by side.
constexpr int kStackedEdges = 100;

// One variable for each node, and for each group one for its top and one for its bottom. A group's top
// is numbered just before its first node and its bottom just after its last, which keeps the
// numbering close to a topological order.
struct Variables {
  Array<int> of_node;
  std::vector<int> top, bottom;
  int count = 0;
};

Variables number_variables(const LayoutInput& input) {
  const int nodes = count_of(input.size), groups = input.group.empty() ? 0 : count_of(input.group_parent);
  if (groups == 0) return {tabulate(nodes, [](NodeId v) { return v; }), {}, {}, nodes};
  std::vector<NodeId> last_node(groups, kNone);
  for (NodeId v = 0; v < nodes; ++v)
    if (input.group[v] != kNone) last_node[input.group[v]] = v;
  for (GroupId g = groups - 1; g >= 0; --g)
    if (const GroupId parent = input.group_parent[g]; parent != kNone)
      last_node[parent] = std::max(last_node[parent], last_node[g]);

  Variables variables{Array<int>(nodes), std::vector<int>(groups, kNone), std::vector<int>(groups, kNone)};
  std::vector<GroupId> opening;
  for (NodeId v = 0; v < nodes; ++v) {
    const GroupId group = value_or(input.group, v, kNone);
    for (GroupId g = group; g != kNone && variables.top[g] == kNone; g = input.group_parent[g])
      opening.push_back(g);
    for (; !opening.empty(); opening.pop_back()) variables.top[opening.back()] = variables.count++;
    variables.of_node[v] = variables.count++;
    for (GroupId g = group; g != kNone && last_node[g] == v; g = input.group_parent[g])
      variables.bottom[g] = variables.count++;
  }
  return variables;
}

// The variables of the nodes that are held in the first and in the last layer.
struct Extremes {
  int first = kNone, last = kNone;
  bool first_alone = false, last_alone = false;
};

// Gives the nodes of a rank set one variable.
Extremes merge_rank_sets(const LayoutInput& input, Variables& variables) {
  Extremes extremes;
  if (input.rank_sets.empty()) return extremes;
  DisjointSets same(variables.count);
  for (const RankSet& set : input.rank_sets) {
    if (set.nodes.empty()) continue;
    int own = kNone;
    const bool is_first = set.kind == RankKind::kMin || set.kind == RankKind::kSource;
    int& anchor = set.kind == RankKind::kSame ? own : is_first ? extremes.first : extremes.last;
    if (anchor == kNone) anchor = variables.of_node[set.nodes.front()];
    for (const NodeId v : set.nodes) same.join(anchor, variables.of_node[v]);
    extremes.first_alone |= set.kind == RankKind::kSource;
    extremes.last_alone |= set.kind == RankKind::kSink;
  }
  for (int& variable : variables.of_node) variable = same.find(variable);
  for (int* end : {&extremes.first, &extremes.last})
    if (*end != kNone) *end = same.find(*end);
  if (extremes.last == extremes.first) extremes.last = kNone;
  return extremes;
}

Array<Precedence> edge_rules(const LayoutInput& input, const Degrees& degrees, const Variables& variables,
                             const Extremes& extremes) {
  const auto has_rule = [&](EdgeId e) {
    return variables.of_node[input.tail[e]] != variables.of_node[input.head[e]] &&
           value_or(input.constraint, e, 1);
  };
  const Offsets<int> places(count_of(input.tail), 0, has_rule);
  Array<Precedence> rules(places.end());
  places.for_each([&](EdgeId e, int& place) {
    if (!has_rule(e)) return;
    const NodeId tail = input.tail[e], head = input.head[e];
    int from = variables.of_node[tail], to = variables.of_node[head];
    if (to == extremes.first || from == extremes.last) std::swap(from, to);
    const int sharers = std::max(degrees.out[tail], degrees.in[head] > kPlainOperands ? degrees.in[head] : 1);
    rules[place++] = {.from = from,
                      .to = to,
                      .length = std::clamp(value_or(input.min_length, e, 1), 0, kLargestLength),
                      .weight = std::clamp(value_or(input.weight, e, 1), 0, kLargestWeight) *
                                std::max(1, kEdgeWeight / sharers)};
  });
  break_cycles(variables.count, rules);
  if (input.rank_sets.empty()) return rules;
  for (const int variable : variables.of_node) {
    if (extremes.first != kNone && variable != extremes.first)
      rules.push_back({extremes.first, variable, extremes.first_alone, 0});
    if (extremes.last != kNone && variable != extremes.last)
      rules.push_back({variable, extremes.last, extremes.last_alone, 0});
  }
  return rules;
}

// Keeps each member between the top and the bottom of its group. A weighted rule between those two keeps the
// group short.
void add_enclosure_rules(const LayoutInput& input, const Variables& variables, Array<Precedence>& rules) {
  const auto enclose = [&](GroupId g, int top, int bottom) {
    if (g == kNone) return;
    rules.push_back({variables.top[g], top, 0, 0});
    rules.push_back({bottom, variables.bottom[g], 0, 0});
  };
  for (NodeId v = 0; v < count_of(input.group); ++v)
    enclose(input.group[v], variables.of_node[v], variables.of_node[v]);
  for (GroupId g = 0; g < count_of(variables.top); ++g) {
    if (variables.top[g] == kNone) continue;
    enclose(input.group_parent[g], variables.top[g], variables.bottom[g]);
    rules.push_back({variables.top[g], variables.bottom[g], 0, kEdgeWeight});
  }
}

// Per node: whether every path that leads to it has at most two edges. Edge e leads from from[e] to to[e].
std::vector<std::uint8_t> find_loose(int nodes, const std::vector<NodeId>& from,
                                     const std::vector<NodeId>& to) {
  std::vector<std::uint8_t> loose(nodes, 0);
  for (int round = 0; round < 3; ++round) {
    std::vector<std::uint8_t> next(nodes, 1);
    for (EdgeId e = 0; e < count_of(from); ++e) next[to[e]] &= loose[from[e]];
    loose = std::move(next);
  }
  return loose;
}

// An edge between two members of one group, of which at least one is itself a group, puts the whole of the
// first above the whole of the second. These rules are dropped where they would form a cycle.
void add_stacking_rules(const LayoutInput& input, const std::vector<std::uint8_t>& is_rung,
                        const Variables& variables, Array<Precedence>& rules) {
  const Nesting nesting(input.group_parent);
  const int nodes = count_of(input.size), first_optional = count_of(rules);
  const std::vector<std::uint8_t> near_source = find_loose(nodes, input.tail, input.head);
  const std::vector<std::uint8_t> near_sink = find_loose(nodes, input.head, input.tail);
  struct Stacking {
    Precedence rule;
    int loose_at;  // The group's top or bottom, if the other side is a loose node.
  };
  std::vector<Stacking> stackings;
  std::unordered_map<std::int64_t, int> edges_between;
  const auto pair_of = [&](const Precedence& rule) {
    return std::int64_t{rule.from} * variables.count + rule.to;
  };
  std::vector<int> loose_count(variables.count);
  for (EdgeId e = 0; e < count_of(input.tail); ++e) {
    const NodeId tail = input.tail[e], head = input.head[e];
    if (input.group[tail] == input.group[head] || !value_or(input.constraint, e, 1) ||
        value_or(is_rung, e, 0))
      continue;
    const auto [common, above, below] = nesting.meet(input.group[tail], input.group[head]);
    const int from = above == kNone ? variables.of_node[tail] : variables.bottom[above];
    const int to = below == kNone ? variables.of_node[head] : variables.top[below];
    const int loose_at = above == kNone && near_source[tail] ? to
                         : below == kNone && near_sink[head] ? from
                                                             : kNone;
    if (loose_at != kNone) ++loose_count[loose_at];
    stackings.push_back({{from, to, 1, 0}, loose_at});
    if (above != kNone && below != kNone) ++edges_between[pair_of(stackings.back().rule)];
  }
  for (const auto& [rule, loose_at] : stackings) {
    const auto between = edges_between.find(pair_of(rule));
    if (between != edges_between.end() && between->second > kStackedEdges) continue;
    if (loose_at == kNone || loose_count[loose_at] <= kLooseNeighbours) rules.push_back(rule);
  }
  drop_cyclic_rules(variables.count, rules, first_optional);
}

Array<NodeId> find_components(const LayoutInput& input) {
  const int nodes = count_of(input.size);
  DisjointSets sets(nodes + count_of(input.group_parent));
  for (EdgeId e = 0; e < count_of(input.tail); ++e) sets.join(input.tail[e], input.head[e]);
  for (NodeId v = 0; v < count_of(input.group); ++v)
    if (input.group[v] != kNone) sets.join(v, nodes + input.group[v]);
  for (GroupId g = 0; g < count_of(input.group_parent); ++g)
    if (input.group_parent[g] != kNone) sets.join(nodes + g, nodes + input.group_parent[g]);
  for (const RankSet& set : input.rank_sets)
    for (const NodeId v : set.nodes) sets.join(v, set.nodes.front());
  if (std::ranges::any_of(input.rank_sets, [](const RankSet& set) { return set.kind != RankKind::kSame; }))
    for (NodeId v = 1; v < nodes; ++v) sets.join(0, v);
  Array<NodeId> component(nodes);
  for (NodeId v = 0; v < nodes; ++v) component[v] = sets.find(v);
  return component;
}

}  // namespace

void Layering::normalise() {
  if (layer.empty()) return;
  const int top = -greatest_of(count_of(layer), [&](NodeId v) { return -layer[v]; });
  layer_count = greatest_of(count_of(layer), [&](NodeId v) { return layer[v] -= top; }) + 1;
}

Degrees::Degrees(const LayoutInput& input)
    : out(filled(input.size.size(), 0)), in(filled(input.size.size(), 0)) {
  // Plain increments are so much quicker than shared ones that this beats a parallel loop.
  concurrently(
      input.tail.size(),
      [&] {
        for (const NodeId v : input.tail) ++out[v];
      },
      [&] {
        for (const NodeId v : input.head) ++in[v];
      });
}

Ranking rank_nodes(const LayoutInput& input, const Degrees& degrees, Effort effort,
                   const std::vector<std::uint8_t>& is_rung) {
  const long exact_work = effort == Effort::kFast     ? 100'000
                          : effort == Effort::kNormal ? 4'000'000
                                                      : 400'000'000;
  Ranking ranking;
  const auto solve = [&] {
    Variables variables = number_variables(input);
    const Extremes extremes = merge_rank_sets(input, variables);
    Array<Precedence> rules = edge_rules(input, degrees, variables, extremes);
    if (!variables.top.empty()) {
      add_enclosure_rules(input, variables, rules);
      if (input.stack_groups) add_stacking_rules(input, is_rung, variables, rules);
    }
    ranking.variable_of_node = std::move(variables.of_node);
    ranking.top_of_group = std::move(variables.top);
    ranking.bottom_of_group = std::move(variables.bottom);
    ranking.schedule = Schedule(variables.count, rules);
    ranking.layer = ranking.schedule.shortest(exact_work);
  };
  concurrently(input.size.size(), solve, [&] { ranking.component = find_components(input); });
  assert(obeys_input(input, ranking));
  return ranking;
}

Layering assign_layers(const Ranking& ranking) {
  const int nodes = count_of(ranking.component);
  const auto layer_of = [&](NodeId v) { return ranking.layer[ranking.variable_of_node[v]]; };
  Array<int> top = filled(nodes, INT_MAX);
  for_each_index(nodes, [&](NodeId v) { shared::lower(top[ranking.component[v]], layer_of(v)); });
  Layering layering{tabulate(nodes, [&](NodeId v) { return layer_of(v) - top[ranking.component[v]]; }),
                    {},
                    tabulate(nodes, [&](NodeId v) { return ranking.component[v]; })};
  layering.normalise();
  assert(components_start_at_top(layering));
  return layering;
}

}  // namespace opweave::layered
