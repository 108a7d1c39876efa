// Times Graphviz on the graph that opweave was given.
#pragma once

#include <string>

#include "app/bench/measure.h"

namespace opweave {

// Runs `dot` once for a layered layout, and otherwise `sfdp`, on the bare topology with the same node sizes.
// The time includes its reading and writing. Returns why there is no time, or nothing if there is one.
std::string measure_peer(const LayoutInput& input, Method method, int most_seconds, Measurement& measurement);

}  // namespace opweave
