// The places that a DOT file gives its nodes and edges.
#pragma once

#include "core/graph.h"
#include "core/layout/layout.h"

namespace opweave {

// Graphviz's -n: each node sits at its `pos`, in points with y up. Edges run straight, or along their own
// `pos` if they have one and `keep_edges`. Throws InputError if a node has no position.
Layout given_layout(const Graph& graph, const LayoutInput& input, const LayoutOptions& options,
                    bool keep_edges);

// For a force layout: reads `overlap`. For DOT it also reads `len`, asks for a box for every cluster, and
// pins the nodes that have `pin=true` or a `pos` that ends in '!'. As in neato, that `pos` is in inches.
void read_force_attrs(const Graph& graph, LayoutInput& input);

}  // namespace opweave
