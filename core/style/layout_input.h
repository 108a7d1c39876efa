#pragma once

#include "core/graph.h"
#include "core/layout/layout.h"
#include "core/style/styled.h"

namespace opweave {

// Node, edge and group ids are the graph's. Fills every column that a DOT attribute can set.
LayoutInput make_layout_input(const Graph& graph, const Styled& styled);

}  // namespace opweave
