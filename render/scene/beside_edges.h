// Text whose place depends on where the edges run.
#pragma once

#include <vector>

#include "render/scene/scene.h"

namespace opweave {

inline constexpr double kCountPoints = 10;
// From the middle of a count's digits down to their baseline.
inline constexpr double kCountBaseline = 0.35 * kCountPoints * kPoint;

// The centre of a box's title. It is where the title's alignment wants it, unless an edge runs through there.
// It then slides along the top of the box to the nearest free place, if there is one.
Vec place_title(const Scene& scene, const GroupBox& group);

// Finds the parallel edges that are drawn on top of one another and have no labels to tell them apart.
std::vector<EdgeCount> count_hidden_edges(const Graph& graph, const Styled& styled, const Layout& layout);

}  // namespace opweave
