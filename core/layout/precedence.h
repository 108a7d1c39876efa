// Which variable must lie below which, and the shortest layering that obeys it.
#pragma once

#include <vector>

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

// Requires: the rules are acyclic.
// Ensures:  every rule holds and no layer is negative. The cost is the least possible if the exact
//           solver finishes within `exact_work` steps, and close to it otherwise.
// Cost:     O(variables + rules + exact_work).
std::vector<int> shortest_layers(int variable_count, const std::vector<Precedence>& rules, long exact_work);

}  // namespace opweave::layered
