// Views that leave nodes out.
#pragma once

#include "core/limits.h"
#include "core/query/reach.h"
#include "core/views/view.h"

namespace opweave {

// The selected nodes and the edges between them.
View keep_nodes(const Graph& graph, const Selection& kept);

// Removes the selected nodes. Where a path led only through them, an edge joins its ends.
// Throws LimitError if that takes about `most_edges` edges or more.
View hide_nodes(const Graph& graph, const Selection& hidden, std::int64_t most_edges = kMaxEdges);

}  // namespace opweave
