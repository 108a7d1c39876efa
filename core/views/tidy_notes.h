// The line under an op's name that lists what has been folded into it.
#pragma once

#include <span>
#include <string>

#include "core/views/tidy_plan.h"

namespace opweave {

struct InlinedOperand {
  Inlined value;
  bool is_first = false;  // Of the op's operands.
};

// "W 768×3072, b 3072", "0.5" or "1 − x". Shapes, indices and the start values of reductions are left out, so
// it may be empty.
std::string note_on(const TidyInput& input, NodeId user, std::span<const InlinedOperand> operands);

}  // namespace opweave
