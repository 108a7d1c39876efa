// Finds the strips that pose the same problem to the ordering, as those of an unrolled network do.
#pragma once

#include <span>
#include <vector>

#include "core/layout/layered/records.h"

namespace opweave::layered {

// Returns each strip's representative: an earlier strip with the same vertices, links and order, or else the
// strip itself. A representative always represents itself.
std::vector<int> find_equal_strips(const ProperView& graph, Span<const int> vertex_in_slot,
                                   std::span<const Strip> strips);

}  // namespace opweave::layered
