// The force layout, and the hybrid layout that builds on it. docs/layout.md describes the methods.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/backend_choice.h"
#include "core/layout/layout.h"
#include "core/layout/stopwatch.h"

namespace opweave::force {

// What only the layout's own thread may use.
struct Supervisor {
  BackendChoice& backend;
  Stopwatch& stopwatch;
};

// Components smaller than this, the largest aside, are settled side by side. So are groups.
inline constexpr int kLargeComponent = 2000;

// Each node's centre. Of the input it reads sizes, edges with their weights and lengths, pins, gaps and
// direction. Without a `supervisor` it runs on the CPU and reports nothing.
//
// `is_box` is empty, or tells the nodes that stand for a block or a group. The drawing is then made compact.
//
// Ensures: pinned nodes are at their positions. Unless `may_overlap`, no other node overlaps one.
std::vector<Point> place_flat(const LayoutInput& input, const LayoutOptions& options,
                              const std::vector<std::uint8_t>& is_box, const Supervisor* supervisor);

// Lays out each group by itself, from the innermost outwards, and places it as one node. Returns the centres
// and the boxes of all groups. `are_boxes` says that the nodes stand for blocks.
//
// Ensures: a box overlaps only its own nodes, the boxes within it and those round it, unless pins force it
// to.
Layout place_nested(const LayoutInput& input, const LayoutOptions& options, bool are_boxes,
                    const Supervisor& supervisor);

// The force layout, with boxes for the groups that it marks. Under `keep_positions` it only finds those.
Layout place_by_force(const LayoutInput& input, const LayoutOptions& options, const Supervisor& supervisor);

// Lays out each block in layers, and places the blocks by force. Edges between blocks get no path.
Layout place_blocks(const LayoutInput& input, const LayoutOptions& options, const Supervisor& supervisor);

}  // namespace opweave::force
