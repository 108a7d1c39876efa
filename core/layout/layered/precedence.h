// Precedence rules say which variable must lie below which. This file makes them acyclic, and finds the
// layers that obey them with the least weighted length.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/layout/indexing.h"

namespace opweave::layered {

// layer[to] - layer[from] >= length, at a cost of `weight` for each layer between them.
struct Precedence {
  int from, to;
  int length;
  int weight;
};

// Turns round the rules that close a cycle in a depth-first search from the sources, in source order.
//
// Requires: no rule leads from a variable to itself.
// Ensures:  the rules are acyclic, and unchanged if they were.
void break_cycles(int variable_count, Array<Precedence>& rules);

// Removes rules from `first_optional` on until no cycle is left. It removes only the rules that hold up the
// earliest waiting variable, so that a cycle in one place does not cost rules elsewhere.
//
// Requires: the rules before `first_optional` are acyclic.
void drop_cyclic_rules(int variable_count, Array<Precedence>& rules, int first_optional);

// Acyclic rules, indexed for passes in their order. Every pass costs O(variables + rules).
class Schedule {
 public:
  Schedule() = default;
  Schedule(int variable_count, const Array<Precedence>& rules);

  // Returns each variable's layer. The cost is the least possible if network simplex finishes within
  // `exact_work` steps. Otherwise settle() gives an approximation.
  //
  // Ensures:  every rule holds, and no layer is negative.
  [[nodiscard]] Array<int> shortest(long exact_work) const;

  // The first and the last layer that each variable can have, given a bound for each.
  [[nodiscard]] Array<int> earliest(Array<int> floor) const;
  [[nodiscard]] Array<int> latest(Array<int> ceiling) const;

  // Chooses a layer for each variable between the results of earliest() and latest(), so that the rules are
  // short. If `part` is not empty, a rule draws its first variable towards its second only if both are in the
  // same part.
  [[nodiscard]] Array<int> settle(Array<int> earliest, const Array<int>& latest,
                                  const Array<std::uint8_t>& part) const;

  // In the order of their first variables.
  [[nodiscard]] const Array<Precedence>& rules() const { return rules_; }
  [[nodiscard]] int size() const { return count_of(order_); }
  [[nodiscard]] const Array<int>& order() const { return order_; }
  [[nodiscard]] std::span<const Precedence> rules_from(int variable) const {
    return rules_at(value_or(place_, variable, variable));
  }

 private:
  [[nodiscard]] std::span<const Precedence> rules_at(int place) const {
    return {rules_.data() + first_rule_[place], rules_.data() + first_rule_[place + 1]};
  }
  bool solve_exactly(long work, Array<int>& layer) const;
  [[nodiscard]] Array<int> solve_quickly() const;

  Array<Precedence> rules_;
  Array<int> order_, first_rule_;  // Per place in the order.
  Array<int> place_;               // Per variable. Empty if the variables are in order.
};

}  // namespace opweave::layered
