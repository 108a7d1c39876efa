#pragma once

#include "core/graph.h"
#include "core/layout/layout.h"
#include "core/style/styled.h"

namespace opweave {

// Node, edge and group ids are the graph's. Fills every column that a DOT attribute can set.
LayoutInput make_layout_input(const Graph& graph, const Styled& styled);

// Whether a layout that was made for nodes of `size` has room for these looks too.
bool fits_layout(const Styled& styled, const std::vector<Size>& size, const Layout& layout);

}  // namespace opweave
