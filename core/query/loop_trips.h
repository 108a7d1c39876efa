#pragma once

#include <cstdint>
#include <vector>

#include "core/query/fields.h"

namespace opweave {

// Per group of `graph`: the trips of the rolled loop that it is, or 0. They are counted in the source, since
// a view may lack the loop's counter. A graph without loops is not analysed.
std::vector<std::int64_t> trips_of_groups(const Graph& graph, Provenance provenance);

}  // namespace opweave
