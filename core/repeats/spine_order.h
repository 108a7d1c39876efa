// An order of the ops that follows from the edges, so that it does not depend on how a compiler has
// scheduled them.
#pragma once

#include <vector>

#include "core/repeats/likeness.h"

namespace opweave {

// The *spine* is a longest path. Every other op comes directly after the last op of the spine that it depends
// on; one that depends on none comes just before its users. The branches that hang from one op of the spine
// are listed one after another, like ones together. The body of a small call or fusion stays in one piece.
//
// Ensures: each node of the text occurs once, after those of its operands that the file lists before it.
// Cost:    O(edges + nodes log nodes).
std::vector<NodeId> spine_order(const Graph& graph, const Likeness& likeness);

}  // namespace opweave
