// How many trips a rolled loop makes.
#pragma once

#include <span>

#include "core/analysis/flow.h"

namespace opweave {

// From what the file states, or else from a counter that is compared with a constant. 0 if neither tells.
// `holder` is the loop's op, or kNone. `results` are the ops that make its operands.
std::int64_t count_trips(const Flow& flow, const Loop& loop, NodeId holder, std::span<const NodeId> results);

}  // namespace opweave
