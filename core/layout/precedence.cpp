#include "core/layout/precedence.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <ranges>
#include <utility>

#include "core/layout/indexing.h"
#include "core/layout/springs.h"

namespace opweave::layered {
namespace {

using Rules = std::vector<Precedence>;

bool all_lead_forward(const Rules& rules) {
  return std::ranges::all_of(rules, [](const Precedence& rule) { return rule.from < rule.to; });
}

Buckets rules_from(int variable_count, const Rules& rules, int rule_count) {
  return {variable_count, rule_count, [&](int r) { return rules[r].from; }};
}

// Keeps to the order of the variables where the first `rule_count` rules allow it.
std::vector<int> topological_order(int variable_count, const Rules& rules, int rule_count,
                                   const Buckets& out) {
  std::vector<int> waiting(variable_count), order, ready;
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

// The longest paths stay put, and everything else hangs from them or rests on them. A variable sinks
// to its successors if they pull harder than what holds it up: its predecessors that stay, and its
// share of the load on those that sink with it.
std::vector<int> settle_layers(const Rules& rules, const Buckets& out, const std::vector<int>& order) {
  const int count = count_of(order);
  std::vector<int> layer(count), to_bottom(count), load(count);
  for (const int v : order)
    for (const int r : out[v]) layer[rules[r].to] = std::max(layer[rules[r].to], layer[v] + rules[r].length);
  int height = 0;
  for (const int v : order | std::views::reverse) {
    for (const int r : out[v])
      to_bottom[v] = std::max(to_bottom[v], to_bottom[rules[r].to] + rules[r].length);
    height = std::max(height, to_bottom[v]);
  }

  std::vector<std::uint8_t> sinks(count);
  for (const int v : order) {
    std::int64_t pull = 0;
    for (const int r : out[v]) pull += rules[r].weight;
    sinks[v] = pull > load[v] && layer[v] + to_bottom[v] < height;
    for (const int r : out[v]) {
      const std::int64_t share = sinks[v] ? std::int64_t{rules[r].weight} * load[v] / pull : rules[r].weight;
      load[rules[r].to] = static_cast<int>(std::min<std::int64_t>(load[rules[r].to] + share, INT_MAX));
    }
  }
  for (const int v : order | std::views::reverse) {
    if (!sinks[v]) continue;
    layer[v] = INT_MAX;
    for (const int r : out[v]) layer[v] = std::min(layer[v], layer[rules[r].to] - rules[r].length);
  }
  return layer;
}

// Rules enter from the bottom up, so that most pivots hang one new variable on the tree.
bool solve_exactly(const Rules& rules, const Buckets& out, const std::vector<int>& order, long work,
                   std::vector<int>& layer) {
  const int count = count_of(order);
  std::vector<Knot> knots(count + 1);
  std::vector<Spring> springs;
  springs.reserve(count + rules.size());
  for (int v = 0; v < count; ++v) springs.push_back({0, v + 1, 0, kRigid, 0});
  for (const int v : order | std::views::reverse)
    for (const int r : out[v])
      springs.push_back({v + 1, rules[r].to + 1, rules[r].length, rules[r].weight, kRigid});
  if (!SpringSystem{knots.data(), count + 1, springs.data(), count_of(springs)}.relax(work)) return false;
  const int top = std::ranges::min(knots, {}, &Knot::x).x;
  for (int v = 0; v < count; ++v) layer[v] = knots[v + 1].x - top;
  return true;
}

}  // namespace

void break_cycles(int variable_count, Rules& rules) {
  if (all_lead_forward(rules)) return;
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

void drop_cyclic_rules(int variable_count, Rules& rules, int first_optional) {
  const std::vector<int> fallback = topological_order(variable_count, rules, first_optional,
                                                      rules_from(variable_count, rules, first_optional));
  const Buckets out = rules_from(variable_count, rules, count_of(rules));
  std::vector<int> waiting(variable_count), position(variable_count, kNone), ready;
  for (const Precedence& rule : rules) ++waiting[rule.to];
  for (int v = 0; v < variable_count; ++v)
    if (waiting[v] == 0) ready.push_back(v);

  // When nothing is ready, the earliest variable left waits for optional rules alone.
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

std::vector<int> shortest_layers(int variable_count, const Rules& rules, long exact_work) {
  const Buckets out = rules_from(variable_count, rules, count_of(rules));
  const std::vector<int> order = topological_order(variable_count, rules, count_of(rules), out);
  std::vector<int> layer(variable_count);
  // The simplex method's work grows with the square of the size: do not start what will not finish.
  const bool may_finish = std::int64_t{variable_count} * variable_count / 8 < exact_work;
  if (may_finish && solve_exactly(rules, out, order, exact_work, layer)) return layer;
  return settle_layers(rules, out, order);
}

}  // namespace opweave::layered
