// Finds the repeats that the order of a file or its shapes hide.
#pragma once

#include "core/repeats/repeats.h"

namespace opweave {

// Searches the ops in source order and in an order that follows from the edges, each with and without their
// dimensions, and takes whatever saves most, from the outside in. `plain` is what `find_repeats` gives, and
// wins ties. A DOT graph, which has neither types nor ordered operands, has just those.
//
// The result's sequence lists the blocks of each repeat back to back, so it is not in source order.
// O(n log n) in the ops.
Repeats find_repeats_thoroughly(const Graph& graph, const Repeats& plain);

}  // namespace opweave
