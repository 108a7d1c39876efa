#include "core/layout/group_boxes.h"

#include <algorithm>
#include <optional>

#include "core/layout/boxes.h"
#include "core/layout/indexing.h"

namespace opweave {

Box frame_around(const Box& content, Size title) {
  constexpr Length kMargin = kInch / 9;
  const Length side = kMargin + std::max(0, title.width - (content.high.x - content.low.x) + 1) / 2;
  return {{content.low.x - side, content.low.y - kMargin - title.height},
          {content.high.x + side, content.high.y + kMargin}};
}

std::vector<GroupBox> frame_groups(const LayoutInput& input, const std::vector<Point>& centre) {
  std::vector<std::optional<Box>> content(input.group_parent.size());
  const auto include = [&](GroupId g, const Box& box) {
    if (g != kNone) content[g] = joined(content[g].value_or(box), box);
  };
  for (NodeId v = 0; v < count_of(input.group); ++v)
    include(input.group[v], box_around(centre[v], input.size[v]));
  std::vector<GroupBox> boxes;
  for (GroupId g = count_of(content); g-- > 0;) {
    const std::optional<Box> within = content[g];
    if (!within) continue;
    boxes.push_back({g, frame_around(*within, value_or(input.group_title, g, {}))});
    include(input.group_parent[g], boxes.back().box);
  }
  std::ranges::reverse(boxes);
  return boxes;
}

}  // namespace opweave
