// Which variable must lie below which, and the shortest layering that obeys it.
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
void break_cycles(int variable_count, std::vector<Precedence>& rules);

// Removes rules from `first_optional` on until no cycle is left. Only those that hold up the earliest
// waiting variable go, so that one tangle does not cost its neighbours their rules.
//
// Requires: the rules before `first_optional` are acyclic.
void drop_cyclic_rules(int variable_count, std::vector<Precedence>& rules, int first_optional);

// Acyclic rules, indexed for passes in their order. Every pass costs O(variables + rules).
class Schedule {
 public:
  Schedule(int variable_count, std::vector<Precedence> rules);

  // Ensures: every rule holds and no layer is negative. The cost is the least possible if the exact
  //          solver finishes within `exact_work` steps, and close to it otherwise.
  [[nodiscard]] std::vector<int> shortest(long exact_work) const;

  // The first and the last layer that each variable can have, given a bound for each.
  [[nodiscard]] std::vector<int> earliest(std::vector<int> floor) const;
  [[nodiscard]] std::vector<int> latest(std::vector<int> ceiling) const;

  // Short layers between the results of earliest() and latest(). Only rules within one `part` pull their
  // first variable towards their second; `part` may be empty.
  [[nodiscard]] std::vector<int> settle(std::vector<int> earliest, const std::vector<int>& latest,
                                        const std::vector<std::uint8_t>& part) const;

  [[nodiscard]] const std::vector<Precedence>& rules() const { return rules_; }
  [[nodiscard]] int size() const { return count_of(order_); }
  [[nodiscard]] const std::vector<int>& order() const { return order_; }
  [[nodiscard]] std::span<const Precedence> rules_from(int variable) const {
    return {rules_.data() + first_rule_[variable], rules_.data() + first_rule_[variable + 1]};
  }

 private:
  bool solve_exactly(long work, std::vector<int>& layer) const;

  std::vector<Precedence> rules_;
  std::vector<int> first_rule_, order_;
};

}  // namespace opweave::layered
