#pragma once

#include <cstdint>
#include <span>

#include "core/repeats/repeats.h"
#include "core/views/totals.h"
#include "core/views/view.h"

namespace opweave {

// In `shown`: leaves a repeat written out.
inline constexpr std::int32_t kUnrolled = -1;

// Draws one block of each repeat, in a group named "×count" with the attribute `repeat`, its index.
// A block's own weights, constants and outputs roll up with it, and shared ones stay outside. A value that
// is carried to another block becomes an edge with the attribute `carried`.
//
// `shown` is empty, or says per repeat which block lends its names and attributes, or kUnrolled.
// A node that stands for several has the sum of their `totals` as attributes; see `collapse_groups`.
View roll_repeats(const Graph& graph, const Repeats& repeats, std::span<const std::int32_t> shown = {},
                  std::span<const Totals> totals = {});

}  // namespace opweave
