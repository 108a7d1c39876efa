#pragma once

#include "core/graph.h"
#include "core/layout/layout.h"

namespace opweave {

// Graphviz's -n: each node sits at its `pos`, in points with y up. Edges run straight, or along their own
// `pos` if they have one and `keep_edges`. Throws InputError if a node has no position.
Layout given_layout(const Graph& graph, const LayoutInput& input, bool keep_edges);

}  // namespace opweave
