// Carries a user's data from a graph to a view of it.
#pragma once

#include <span>

#include "core/graph.h"
#include "core/query/data_table.h"

namespace opweave {

// The maps of a View, to and from the graph that has the data.
struct DataRoutes {
  std::span<const NodeId> node_of, origin;
  std::span<const std::uint8_t> is_collapsed;  // Per node of the view.
  std::span<const GroupId> group_origin;
};

// A node has the sum of the numbers of those that it stands for, or the extreme that combine_for() names.
// Where there is no number, it has the text of the node that it shows; a collapsed group has the text that
// its nodes agree on.
//
// A number that was given to a group replaces those within it, in a collapsed node that holds all of the
// group's ops. That needs the `source`, which may be null.
DataTable summed_data(const DataTable& data, const DataRoutes& routes, const Graph* source);

}  // namespace opweave
