// Draws a cut through an architecture as a graph.
#pragma once

#include "core/overview/cut.h"
#include "core/views/totals.h"
#include "core/views/view.h"

namespace opweave {

struct OverviewGraph {
  // Its graph has strings of its own, and the attribute `overview`. It has no map of edges.
  View view;
  std::vector<PartId> part_of_node;   // The closed part that a node is, or kNone for one of the source's.
  std::vector<PartId> part_of_group;  // The open part that a group is.
};

// Each node has the attribute `covers`. Between closed parts only data is drawn, and not what one block of a
// stack gives to the next, unless that is a recurrent state. Edges between the source's own nodes are drawn
// as they are.
OverviewGraph draw_overview(const Analyses& analyses, const Cut& cut, std::span<const Totals> totals);

}  // namespace opweave
