// Sets of nodes, and the sets that edges lead to from them.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/graph.h"

namespace opweave {

// Per node: 1 if it is in the set, else 0.
using Selection = std::vector<std::uint8_t>;

enum class Along : std::uint8_t { kUpstream, kDownstream, kEitherWay };
inline constexpr int kAnyDistance = std::numeric_limits<int>::max();

// `from` and every node within `steps` edges of it. O(nodes + edges).
Selection reach(const Graph& graph, Selection from, Along along, int steps = kAnyDistance);

// The nodes on a path from one set to the other, whichever comes first.
Selection between(const Graph& graph, const Selection& one, const Selection& other);

std::vector<NodeId> nodes_of(const Selection& selection);

}  // namespace opweave
