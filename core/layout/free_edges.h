// Paths for edges between nodes that may lie anywhere.
#pragma once

#include "core/layout/backend_choice.h"
#include "core/layout/layout.h"

namespace opweave {

// Gives each edge that has no path yet a path and a place for its label: straight, bowed if it has a
// twin, and bundled with its neighbours if it is long and `bundling` is above 0.
void draw_free_edges(const LayoutInput& input, double bundling, BackendChoice& backend, Layout& layout);

}  // namespace opweave
