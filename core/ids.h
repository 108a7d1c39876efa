// Indices into the columns of a graph or a layout.
#pragma once

#include <cstdint>

namespace opweave {

using NodeId = std::int32_t;
using EdgeId = std::int32_t;
using GroupId = std::int32_t;

// No node, edge or group. As a group: the top level.
inline constexpr std::int32_t kNone = -1;

}  // namespace opweave
