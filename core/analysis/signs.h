// Sharpens each op's verb by what its operands are: `add` may be a bias, a residual or the sum of two
// branches.
#pragma once

#include <vector>

#include "core/analysis/phases.h"

namespace opweave {

struct Signs {
  Signs(const Flow& flow, const Roles& roles, const Phases& phases);

  // Per node. Verb::kTaken for all that is not data of the forward pass. No sum is Verb::kResidual yet.
  std::vector<Verb> sign;
  std::vector<NodeId> residuals;  // The sums that may be.
};

}  // namespace opweave
