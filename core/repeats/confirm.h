// Checks by their edges that blocks with equal ops are equal.
#pragma once

#include <vector>

#include "core/repeats/periods.h"
#include "core/repeats/sequence.h"

namespace opweave {

// Requires: the tokens of `stretch` have its period, and it is a whole number of blocks.
// Ensures:  the longest runs of two or more blocks in which each operand does one of these from each block
//           to the next: stays the same node (a shared weight); moves on with the block (its own or a
//           carried value); or moves through like nodes elsewhere at one stride (saved activations).
//           A carried value may enter the first block from anywhere before it.
// Cost:     O(edges into the stretch).
std::vector<Stretch> confirm_by_edges(const Graph& graph, const OpSequence& sequence, const Stretch& stretch);

// The whole blocks of `stretch`, shifted so that borders cut as few groups, and then values, as possible.
Stretch align_blocks(const Graph& graph, const OpSequence& sequence, const Stretch& stretch);
// The same for an order in which the ops of several groups take turns, so that two neighbours tell nothing.
Stretch align_mingled_blocks(const Graph& graph, const OpSequence& sequence, const Stretch& stretch);

}  // namespace opweave
