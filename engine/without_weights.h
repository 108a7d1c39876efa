#pragma once

#include "core/graph.h"

namespace opweave {

// A compact copy in which weights, and constants that may be weights, have lost their attribute `value`.
// Single numbers and the integers that say shapes and axes keep it, since they tell what an op does.
Graph without_weights(const Graph& graph);

}  // namespace opweave
