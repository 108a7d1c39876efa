// Scores a drawing from its geometry alone, so that every engine is judged alike.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/layout/layout.h"

namespace opweave {

// Crossings and neighbourhoods take more than linear time.
inline constexpr std::size_t kMostNodesScored = 150'000;

struct Score {
  std::string name;
  double value = 0;
};

// `layout` needs centres, and for Method::kLayered paths, which may lack shared steps.
// Layered: `crossings`, the distinct points where edges with no end in common meet, unless there are too
// many to count; `ink_inches`, the length of line drawn; `area_square_inches`, of the bounding box.
// Otherwise, from a sample of nodes: `stress`, the mean squared relative error between drawn and graph
// distance at the best scale; `neighbourhood`, the Jaccard index of the nodes within two edges and as many
// nearest ones.
std::vector<Score> score_layout(const LayoutInput& input, const Layout& layout, Method method);

}  // namespace opweave
