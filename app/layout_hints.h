// What one layout method wants to know about a graph, beyond what all of them get.
#pragma once

#include "core/graph.h"
#include "core/layout/layout.h"

namespace opweave {

// Adds DOT's pins and `overlap` for a force layout. For the others, adds the repeated blocks of a network
// whose groups do not show them.
void add_layout_hints(const Graph& graph, Method method, LayoutInput& input);

}  // namespace opweave
