// What every layout must satisfy, checked from its geometry alone.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "core/layout/layout.h"

namespace opweave::test {

Box node_box(const LayoutInput& input, const Layout& layout, NodeId v);

// The drawn pieces of an edge's path, with curves flattened.
struct Segment {
  Point from, to;
};
std::vector<Segment> segments_of(const Layout& layout, EdgeId e);

// Everything lies within the extent. Nodes keep their gaps, and labels and connectors are clear of them.
// Every path joins its two nodes, jumps only between connectors of one tag, and enters no other node.
// Boxes hold their members and title and nothing else, and nest or lie apart.
::testing::AssertionResult is_valid(const LayoutInput& input, const Layout& layout);

// Everything lies within the extent, no nodes overlap, and every path joins its two nodes.
::testing::AssertionResult is_valid_free_layout(const LayoutInput& input, const Layout& layout);

// Each node lies in the box of its group and below its title, and boxes hold nothing foreign.
::testing::AssertionResult has_valid_boxes(const LayoutInput& input, const Layout& layout);

::testing::AssertionResult same_geometry(const Layout& a, const Layout& b);

// Pairs of edges that cross and have no end in common. Quadratic.
int crossing_pairs(const LayoutInput& input, const Layout& layout);

}  // namespace opweave::test
