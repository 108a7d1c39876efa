#pragma once

#include <vector>

#include "importers/program/program.h"

namespace opweave::jaxpr {

// Says which operands of `equation` each of its bodies takes. `uses` have their parameter's name as role.
void set_passing(const Graph& graph, const OpRecord& equation, std::int64_t operand_count,
                 std::vector<BodyUse>& uses);

}  // namespace opweave::jaxpr
