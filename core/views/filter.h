// Views that leave nodes out.
#pragma once

#include "core/limits.h"
#include "core/query/reach.h"
#include "core/views/view.h"

namespace opweave {

// The selected nodes and the edges between them.
View keep_nodes(const Graph& graph, const Selection& kept);

// Removes the selected nodes. Where a path led only through them, an edge joins its ends. Where that would
// multiply the edges, a junction (junction.h) stays, so that there are at most twice as many as before, and
// at most `most_edges`. Throws LimitError if even junctions leave more than that.
View hide_nodes(const Graph& graph, const Selection& hidden, std::int64_t most_edges = kMaxEdges);

}  // namespace opweave
