// Checks by their edges that blocks with like ops are alike, in any order of the ops.
#pragma once

#include <vector>

#include "core/repeats/likeness.h"
#include "core/repeats/periods.h"
#include "core/repeats/sequence.h"

namespace opweave {

struct BlockComparison {
  const Graph& graph;
  const Likeness& likeness;
  const OpSequence& text;                 // Only its nodes and their positions.
  const std::vector<std::int32_t>& rank;  // Per node: its place in the whole order, or its first user's.
  bool is_loose = false;
};

// Requires: the tokens of `stretch` have its period, and it is a whole number of blocks.
// Ensures:  the longest runs of two or more blocks that have the same edges within and between them. Where
//           each block feeds the next, an operand from outside must also do in each block what it does in
//           most: stay the same node, or be another each time. A block that alone departs from the others'
//           shapes or stride ends the run.
// Cost:     O(edges into the stretch × log blocks).
std::vector<Stretch> runs_of_like_blocks(const BlockComparison& comparison, const Stretch& stretch);

}  // namespace opweave
