// Draws a network as its author thinks of it: the ops that compute, with their weights inside them.
#pragma once

#include <span>

#include "core/views/tidy_plan.h"
#include "core/views/view.h"

namespace opweave {

// Weights, optimiser state and constants fold into the ops that use them, with the casts and reshapes on the
// way, and are listed in the attribute `inlined`. Shape arithmetic folds into its users too. No-ops, asserts,
// tuples, and the arguments and results of calls and loops fold into the op that made their value, and edges
// lead past them. Weights that nothing uses become one node.
//
// Ensures: every node maps to a drawn one, which has the sum of the `totals` as attributes.
// Cost:    O(nodes + edges). Throws LimitError if tuples that are nested in themselves unfold into too many
//          edges.
View tidy(const TidyInput& input, std::span<const Totals> totals);

}  // namespace opweave
