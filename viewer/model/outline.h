// A graph in summary: its groups with their totals, its ends, and how often each op occurs.
#pragma once

#include <utility>
#include <vector>

#include "core/views/structure.h"

namespace opweave {

struct GraphOutline {
  // Per group, and last for the whole graph. Totals include the groups within.
  std::vector<Totals> totals;
  std::vector<std::vector<GroupId>> children;
  std::vector<NodeId> inputs, outputs;
  std::vector<std::pair<std::int32_t, StringId>> op_counts;  // The commonest first.
};

GraphOutline outline_of(const ShownGraph& shown);

}  // namespace opweave
