#include "core/layout/layered/precedence.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <utility>

#include "core/layout/indexing.h"
#include "core/layout/layered/contracts.h"
#include "core/layout/layered/network_simplex.h"

namespace opweave::layered {
namespace {

using Rules = Array<Precedence>;

bool all_lead_forward(const Rules& rules) {
  return !holds_for_any(count_of(rules), [&](int r) { return rules[r].from >= rules[r].to; });
}

Buckets rules_from(int variable_count, const Rules& rules, int rule_count) {
  return {variable_count, rule_count, [&](int r) { return rules[r].from; }};
}

// A topological order under the first `rule_count` rules. It follows the variables' numbers wherever those
// rules allow.
Array<int> topological_order(int variable_count, const Rules& rules, int rule_count) {
  const Buckets out = rules_from(variable_count, rules, rule_count);
  std::vector<int> waiting(variable_count), ready;
  Array<int> order;
  order.reserve(variable_count);
  for (int r = 0; r < rule_count; ++r) ++waiting[rules[r].to];
  for (int next = 0; next < variable_count; ++next) {
    if (waiting[next] == 0) ready.push_back(next);
    while (!ready.empty()) {
      order.push_back(ready.back());
      ready.pop_back();
      for (const int r : out[order.back()])
        if (--waiting[rules[r].to] == 0 && rules[r].to < next) ready.push_back(rules[r].to);
    }
  }
  return order;
}

void reverse_back_edges(int variable_count, Rules& rules) {
  const Buckets out = rules_from(variable_count, rules, count_of(rules));
  std::vector<std::uint8_t> is_fed(variable_count);
  for (const Precedence& rule : rules) is_fed[rule.to] = 1;

  enum Visit : std::uint8_t { kNew, kOpen, kDone };
  std::vector<Visit> visit(variable_count, kNew);
  std::vector<std::pair<int, std::size_t>> path;
  for (const bool sources_only : {true, false}) {
    for (int root = 0; root < variable_count; ++root) {
      if (visit[root] != kNew || (sources_only && is_fed[root])) continue;
      visit[root] = kOpen;
      path.emplace_back(root, 0);
      while (!path.empty()) {
        auto& [v, next] = path.back();
        if (next == out[v].size()) {
          visit[v] = kDone;
          path.pop_back();
          continue;
        }
        Precedence& rule = rules[out[v][next++]];
        if (visit[rule.to] == kOpen) {
          std::swap(rule.from, rule.to);
        } else if (visit[rule.to] == kNew) {
          visit[rule.to] = kOpen;
          path.emplace_back(rule.to, 0);
        }
      }
    }
  }
}

}  // namespace

void break_cycles(int variable_count, Rules& rules) {
  if (all_lead_forward(rules)) return;
  [[maybe_unused]] const Rules before = kChecksContracts ? rules : Rules{};
  reverse_back_edges(variable_count, rules);
  assert(broke_only_cycles(variable_count, before, rules));
}

void drop_cyclic_rules(int variable_count, Rules& rules, int first_optional) {
  if (all_lead_forward(rules)) return;
  const Array<int> fallback = topological_order(variable_count, rules, first_optional);
  const Buckets out = rules_from(variable_count, rules, count_of(rules));
  std::vector<int> waiting(variable_count), position(variable_count, kNone), ready;
  for (const Precedence& rule : rules) ++waiting[rule.to];
  for (int v = 0; v < variable_count; ++v)
    if (waiting[v] == 0) ready.push_back(v);

  // This is a topological sort. When no variable is ready, the earliest one left is held up only by optional
  // rules, so it is taken anyway. The rules that then lead backwards are removed.
  auto earliest = fallback.begin();
  for (int placed = 0; placed < variable_count; ++placed) {
    if (ready.empty()) {
      while (position[*earliest] != kNone) ++earliest;
      ready.push_back(*earliest);
    }
    const int v = ready.back();
    ready.pop_back();
    position[v] = placed;
    for (const int r : out[v])
      if (--waiting[rules[r].to] == 0 && position[rules[r].to] == kNone) ready.push_back(rules[r].to);
  }
  std::erase_if(rules, [&](const Precedence& rule) { return position[rule.from] > position[rule.to]; });
}

Schedule::Schedule(int variable_count, const Rules& rules) {
  if (all_lead_forward(rules)) {
    order_ = tabulate(variable_count, [](int v) { return v; });
  } else {
    order_ = topological_order(variable_count, rules, count_of(rules));
    place_.resize(variable_count);
    for_each_index(variable_count, [&](int place) { place_[order_[place]] = place; });
  }
  const Buckets out(variable_count, count_of(rules),
                    [&](int r) { return value_or(place_, rules[r].from, rules[r].from); });
  rules_ = tabulate(count_of(rules), [&](int i) { return rules[out.members()[i]]; });
  first_rule_ = tabulate(variable_count + 1, [&](int place) { return out.first(place); });
}

Array<int> Schedule::earliest(Array<int> floor) const {
  for (const Precedence& rule : rules_)
    floor[rule.to] = std::max(floor[rule.to], floor[rule.from] + rule.length);
  return floor;
}

Array<int> Schedule::latest(Array<int> ceiling) const {
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule)
    ceiling[rule->from] = std::min(ceiling[rule->from], ceiling[rule->to] - rule->length);
  return ceiling;
}

// Every variable starts in its earliest layer, and one without slack stays there. One with slack moves down
// to just above its successors if that shortens more weight than it lengthens.
//
// The weight that it would shorten is that of its rules to successors. The weight that it would lengthen is
// its *load*: that of the rules from predecessors which stay, plus a share of the load of each predecessor
// that moves down with it.
Array<int> Schedule::settle(Array<int> layer, const Array<int>& latest,
                            const Array<std::uint8_t>& part) const {
  // Only variables with slack can move, so only their load is summed.
  const Array<int> slack =
      select(size(), [&](int place) { return layer[order_[place]] < latest[order_[place]]; });
  Array<std::int64_t> load = filled<std::int64_t>(size(), 0);
  for_each_index(count_of(rules_), [&](int r) {
    const auto [from, to, length, weight] = rules_[r];
    if (layer[from] >= latest[from] && layer[to] < latest[to]) shared::add(load[to], weight);
  });
  const auto pulls = [&](const Precedence& rule) { return part.empty() || part[rule.from] == part[rule.to]; };
  Array<int> sinking;
  sinking.reserve(slack.size());
  for (const int place : slack) {
    const std::int64_t own = std::min<std::int64_t>(load[order_[place]], INT_MAX);
    std::int64_t pull = 0;
    for (const Precedence& rule : rules_at(place)) pull += pulls(rule) ? rule.weight : 0;
    const bool sinks = pull > own;
    if (sinks) sinking.push_back(place);
    for (const Precedence& rule : rules_at(place))
      load[rule.to] += !sinks || !pulls(rule) ? rule.weight : own == 0 ? 0 : rule.weight * own / pull;
  }
  for (auto place = sinking.rbegin(); place != sinking.rend(); ++place) {
    int lowest = latest[order_[*place]];
    for (const Precedence& rule : rules_at(*place)) lowest = std::min(lowest, layer[rule.to] - rule.length);
    layer[order_[*place]] = lowest;
  }
  return layer;
}

// The arcs are listed from the bottom up, so that most pivots add a single variable to the tree.
bool Schedule::solve_exactly(long work, Array<int>& layer) const {
  std::vector<Variable> variables(size() + 1);
  std::vector<Arc> arcs;
  arcs.reserve(size() + rules_.size());
  for (auto v = order_.rbegin(); v != order_.rend(); ++v)
    for (const Precedence& rule : rules_from(*v))
      arcs.push_back({.from = *v + 1,
                      .to = rule.to + 1,
                      .length = rule.length,
                      .stretch_cost = rule.weight,
                      .squeeze_cost = kInfinite});
  for (int k = 1; k <= size(); ++k) {
    variables[k].tree_arc = count_of(arcs);
    arcs.push_back({.from = kOrigin, .to = k, .stretch_cost = kInfinite});
  }
  const NetworkSimplex system{
      .variables = variables, .variable_count = size() + 1, .arcs = arcs, .arc_count = count_of(arcs)};
  if (!system.solve(work)) return false;
  const int top = std::ranges::min(variables, {}, &Variable::x).x;
  for (int v = 0; v < size(); ++v) layer[v] = variables[v + 1].x - top;
  return true;
}

Array<int> Schedule::solve_quickly() const {
  // A variable's slack is the room between its distance from the top and its distance from the bottom.
  Array<int> first, last;
  concurrently(
      size(), [&] { first = earliest(filled(size(), 0)); }, [&] { last = latest(filled(size(), 0)); });
  const int bottom = greatest_of(size(), [&](int v) { return first[v]; });
  for_each_index(size(), [&](int v) { last[v] += bottom; });
  return settle(std::move(first), last, {});
}

Array<int> Schedule::shortest(long exact_work) const {
  // The simplex method's work grows with the square of the size, so it is not started if it cannot finish.
  const bool may_finish = std::int64_t{size()} * size() / 8 < exact_work;
  Array<int> layer(may_finish ? size() : 0);
  if (!may_finish || !solve_exactly(exact_work, layer)) layer = solve_quickly();
  assert(obeys_rules(rules_, layer));
  return layer;
}

}  // namespace opweave::layered
