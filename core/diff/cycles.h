// Keeps the picture of a diff free of cycles that neither graph has.
#pragma once

#include "core/analysis/flow.h"
#include "core/diff/matching.h"

namespace opweave {

// Parts the pairs that would lie on such a cycle once both graphs are drawn as one. Matrix products are
// parted only if parting the others is not enough. O(nodes + edges).
void part_cycles(const Flow& old_flow, const Flow& new_flow, DiffSide& old_side, DiffSide& new_side);

}  // namespace opweave
