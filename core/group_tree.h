// Questions about a graph's tree of groups. kNone is the top level. Each costs O(depth).
#pragma once

#include "core/graph.h"

namespace opweave {

// The innermost group that holds both.
inline GroupId common_group(const Graph& graph, GroupId a, GroupId b) {
  while (a != b) {
    GroupId& later = a > b ? a : b;
    later = graph.group_parent[later];
  }
  return a;
}

// 1 for a group at the top level.
inline int group_depth(const Graph& graph, GroupId group) {
  int depth = 0;
  for (; group != kNone; group = graph.group_parent[group]) ++depth;
  return depth;
}

}  // namespace opweave
