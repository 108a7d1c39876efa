// A layout ends edges on a box, an ellipse or a diamond. This takes them on to a polygon's own sides.
#pragma once

#include "core/style/styled.h"

namespace opweave {

// Each end moves along its own direction if that meets the polygon, and else towards the node's centre.
void end_edges_on_polygons(const Graph& graph, const Styled& styled, Layout& layout);

}  // namespace opweave
