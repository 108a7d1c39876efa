// What the force and hybrid layouts want to know about a graph, beyond what every layout gets.
#pragma once

#include "core/graph.h"
#include "core/layout/layout.h"

namespace opweave {

// Adds DOT's pins and `overlap`, or the repeated blocks of a network whose groups do not show them.
void add_free_layout_input(const Graph& graph, Method method, LayoutInput& input);

}  // namespace opweave
