// Which groups make the blocks of a force or hybrid layout.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/layout.h"

namespace opweave::force {

enum class GroupRole : std::uint8_t {
  kContainer,  // Too large for a block. Its parent is a container too.
  kBlock,      // The outermost group that has the size for one.
  kDetail,     // Within a block, or too small for one.
};

std::vector<GroupRole> find_group_roles(const LayoutInput& input, Method method);

// Per node: the innermost group round it whose role is `last` or an earlier one, or kNone.
std::vector<GroupId> innermost_groups(const LayoutInput& input, const std::vector<GroupRole>& roles,
                                      GroupRole last);

}  // namespace opweave::force
