// Calls of one body from several places, which do not follow one another and so are no repeat.
#pragma once

#include "core/views/collapse.h"

namespace opweave {

// Per group of `view.graph`, which is a view of `graph`: it is the body of a call, a fusion or a loop, and an
// earlier one that is not selected has the same name, ops and edges. Numbers in names and types may differ.
// Bodies of a few nodes are left out.
GroupSelection repeated_calls(const Graph& graph, const View& view);

}  // namespace opweave
