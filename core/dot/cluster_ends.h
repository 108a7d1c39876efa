// Edges that name a cluster in place of a node, as Graphviz's fdp allows.
#pragma once

#include <optional>

#include "core/graph.h"

namespace opweave {

// Drops each node that has the name of a cluster with members. Its edges go to one of those, and get the
// `lhead` or `ltail` that ends them on the box. Empty if there is no such node.
std::optional<Graph> with_edges_to_clusters(const Graph& graph);

}  // namespace opweave
