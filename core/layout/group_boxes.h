// Boxes for groups whose nodes may lie anywhere.
#pragma once

#include <vector>

#include "core/layout/layout.h"

namespace opweave {

// `content` with a margin, and with room for a title above it.
Box frame_around(const Box& content, Size title);

// The frame round the nodes and frames in each group that has any, parents first.
std::vector<GroupBox> frame_groups(const LayoutInput& input, const std::vector<Point>& centre);

}  // namespace opweave
