#include "core/layout/force/groups.h"

#include <algorithm>
#include <cmath>

#include "core/layout/indexing.h"

namespace opweave::force {

std::vector<GroupRole> find_group_roles(const LayoutInput& input, Method method) {
  const int nodes = count_of(input.size), groups = count_of(input.group_parent);
  // In a small graph any group will do.
  const int smallest = std::min(8, nodes / 32);
  // In layers, a block's length grows with its nodes, and the drawing's only with their root.
  const int largest =
      std::max(64, method == Method::kHybrid ? std::min(nodes / 6, 4 * static_cast<int>(std::sqrt(nodes)))
                                             : nodes / 6);
  std::vector<int> members(groups);
  for (const GroupId g : input.group)
    if (g != kNone) ++members[g];
  for (GroupId g = groups - 1; g >= 0; --g)
    if (input.group_parent[g] != kNone) members[input.group_parent[g]] += members[g];
  std::vector<GroupRole> roles(groups, GroupRole::kDetail);
  for (GroupId g = 0; g < groups; ++g) {
    const GroupId parent = input.group_parent[g];
    if (members[g] >= smallest && (parent == kNone || roles[parent] == GroupRole::kContainer))
      roles[g] = members[g] > largest ? GroupRole::kContainer : GroupRole::kBlock;
  }
  return roles;
}

std::vector<GroupId> innermost_groups(const LayoutInput& input, const std::vector<GroupRole>& roles,
                                      GroupRole last) {
  std::vector<GroupId> of_group(roles.size()), of_node(input.size.size(), kNone);
  for (GroupId g = 0; g < count_of(roles); ++g)
    of_group[g] = roles[g] <= last                 ? g
                  : input.group_parent[g] == kNone ? kNone
                                                   : of_group[input.group_parent[g]];
  for (NodeId v = 0; v < count_of(input.group); ++v)
    if (input.group[v] != kNone) of_node[v] = of_group[input.group[v]];
  return of_node;
}

}  // namespace opweave::force
