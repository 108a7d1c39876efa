// Views that show the same computation with other nodes.
#pragma once

#include "core/query/reach.h"
#include "core/views/view.h"

namespace opweave {

// Draws each selected node that has no operands once per user, just before that user and in its group.
View copy_per_user(const Graph& graph, const Selection& shared);

// Puts a node of kind `value` behind each op, for each of its results that is used.
View add_value_nodes(const Graph& graph);

// Draws each op as the value that it computes, and labels the edge of its first operand with the op.
View label_edges_with_ops(const Graph& graph);

}  // namespace opweave
