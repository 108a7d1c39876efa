// What DOT asks of a drawing that no layout knows about.
#pragma once

#include <functional>

#include "core/graph.h"
#include "core/layout/layout.h"

namespace opweave {

// Calls `lay_out`, again with wider gaps if the graph has a `ratio`, and ends compound edges at their
// clusters.
Layout lay_out_as_written(const Graph& graph, LayoutInput input,
                          const std::function<Layout(const LayoutInput&)>& lay_out);

}  // namespace opweave
