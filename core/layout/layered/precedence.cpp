#include "core/layout/layered/precedence.h"

#include <algorithm>
#include <climits>
#include <cstdint>

#include <utility>

#include "core/layout/indexing.h"
#include "core/layout/layered/springs.h"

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

Schedule::Schedule(int variable_count, Rules rules) : first_rule_(variable_count + 1) {
  const Buckets out = layered::rules_from(variable_count, rules, count_of(rules));
  order_ = topological_order(variable_count, rules, count_of(rules), out);
  rules_.reserve(rules.size());
  for (int v = 0; v < variable_count; ++v) {
    for (const int r : out[v]) rules_.push_back(rules[r]);
    first_rule_[v + 1] = count_of(rules_);
  }
}

std::vector<int> Schedule::earliest(std::vector<int> floor) const {
  for (const int v : order_)
    for (const Precedence& rule : rules_from(v))
      floor[rule.to] = std::max(floor[rule.to], floor[v] + rule.length);
  return floor;
}

std::vector<int> Schedule::latest(std::vector<int> ceiling) const {
  for (auto v = order_.rbegin(); v != order_.rend(); ++v)
    for (const Precedence& rule : rules_from(*v))
      ceiling[*v] = std::min(ceiling[*v], ceiling[rule.to] - rule.length);
  return ceiling;
}

// What has no slack stays put, and everything else hangs from it or rests on it. A variable sinks to its
// successors if they pull harder than what holds it up: its predecessors that stay, and its share of the
// load on those that sink with it.
std::vector<int> Schedule::settle(std::vector<int> layer, const std::vector<int>& latest,
                                  const std::vector<std::uint8_t>& part) const {
  std::vector<int> load(size());
  std::vector<std::uint8_t> sinks(size());
  const auto pulls = [&](const Precedence& rule) { return part.empty() || part[rule.from] == part[rule.to]; };
  for (const int v : order_) {
    std::int64_t pull = 0;
    for (const Precedence& rule : rules_from(v)) pull += pulls(rule) ? rule.weight : 0;
    sinks[v] = pull > load[v] && layer[v] < latest[v];
    for (const Precedence& rule : rules_from(v)) {
      const std::int64_t share =
          sinks[v] && pulls(rule) ? std::int64_t{rule.weight} * load[v] / pull : rule.weight;
      load[rule.to] = static_cast<int>(std::min<std::int64_t>(load[rule.to] + share, INT_MAX));
    }
  }
  for (auto v = order_.rbegin(); v != order_.rend(); ++v) {
    if (!sinks[*v]) continue;
    layer[*v] = latest[*v];
    for (const Precedence& rule : rules_from(*v))
      layer[*v] = std::min(layer[*v], layer[rule.to] - rule.length);
  }
  return layer;
}

// Rules enter from the bottom up, so that most pivots hang one new variable on the tree.
bool Schedule::solve_exactly(long work, std::vector<int>& layer) const {
  std::vector<Knot> knots(size() + 1);
  std::vector<Spring> springs;
  springs.reserve(size() + rules_.size());
  for (auto v = order_.rbegin(); v != order_.rend(); ++v)
    for (const Precedence& rule : rules_from(*v))
      springs.push_back({*v + 1, rule.to + 1, rule.length, rule.weight, kRigid});
  for (int k = 1; k <= size(); ++k) {
    knots[k].via = count_of(springs);
    springs.push_back({0, k, 0, kRigid, 0});
  }
  if (!SpringSystem{knots.data(), size() + 1, springs.data(), count_of(springs)}.relax(work)) return false;
  const int top = std::ranges::min(knots, {}, &Knot::x).x;
  for (int v = 0; v < size(); ++v) layer[v] = knots[v + 1].x - top;
  return true;
}

std::vector<int> Schedule::shortest(long exact_work) const {
  std::vector<int> layer(size());
  // The simplex method's work grows with the square of the size: do not start what will not finish.
  const bool may_finish = std::int64_t{size()} * size() / 8 < exact_work;
  if (may_finish && solve_exactly(exact_work, layer)) return layer;
  layer = earliest(std::move(layer));
  const std::vector<int> last = latest(std::vector<int>(size(), std::ranges::max(layer)));
  return settle(std::move(layer), last, {});
}

}  // namespace opweave::layered
