// Draws groups as single nodes.
#pragma once

#include <cstdint>
#include <vector>

#include "core/query/reach.h"
#include "core/views/totals.h"
#include "core/views/view.h"

namespace opweave {

// Per group: 1 if it is in the set.
using GroupSelection = std::vector<std::uint8_t>;

// Groups at the top level have depth 1.
GroupSelection groups_at_depth(const Graph& graph, int depth);
// The groups that have ops, and all of them in `nodes`.
GroupSelection groups_within(const Graph& graph, const Selection& nodes);

// Each outermost selected group becomes an op named after it, with the attributes `collapsed`, `covers`,
// `ops` and `parameters`. Edges between the same two nodes merge, labelled with their count.
//
// `totals` says what each node of `graph` stands for. If it is empty, the graph's attributes do.
View collapse_groups(const Graph& graph, const GroupSelection& collapsed,
                     std::span<const Totals> totals = {});

}  // namespace opweave
