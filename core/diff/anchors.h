// Pairs the nodes of two graphs between which a compiler has fused, reshaped and reordered.
#pragma once

#include "core/analysis/flow.h"
#include "core/diff/matching.h"

namespace opweave {

// Gives both sides their first partners and their zones. It pairs inputs, then matrix products by the inputs
// and products that feed them, and then the ops that compute the same from those. Near-linear.
void pair_by_anchors(const Flow& old_flow, const Flow& new_flow, DiffSide& old_side, DiffSide& new_side);

}  // namespace opweave
