// A view is again a Graph, with maps from and to the graph that it was made of. Views compose.
#pragma once

#include <vector>

#include "core/graph.h"

namespace opweave {

struct View {
  Graph graph;  // String and attribute ids of the source hold here too.

  // Per node, edge of the source: what stands for it, or kNone if it is left out or lies within one node.
  std::vector<NodeId> node_of;
  std::vector<EdgeId> edge_of;

  // Per node of the view: the source's node that it shows, or the first of those that it stands for.
  std::vector<NodeId> origin;
  // Per node of the view: the source's group that it is, collapsed, or kNone.
  std::vector<GroupId> collapsed_group;
  // Per group of the view: the source's group, or kNone for the box of a repeat.
  std::vector<GroupId> group_origin;
};

// `second` must be a view of `first.graph`. The result's maps lead to the source of `first`.
View compose(const View& first, View second);

}  // namespace opweave
