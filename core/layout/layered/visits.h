// A scope that a network enters again and again, such as "mlp" in a body of six layers, would have one box as
// tall as all of them, beside the equally tall boxes of its siblings. So each *visit* gets a box of its own.
#pragma once

#include <optional>
#include <vector>

#include "core/layout/layered/layer_assignment.h"

namespace opweave::layered {

struct Visits {
  LayoutInput input;                  // Its groups are the visits.
  std::vector<GroupId> source_group;  // Per visit.
};

// A visit ends where a group has no node for some layers, while a sibling has. Returns nothing if no group
// has two.
//
// Cost:     O(nodes x the depth of the groups).
std::optional<Visits> split_into_visits(const LayoutInput& input, const Layering& layering);

}  // namespace opweave::layered
