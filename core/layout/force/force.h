// The force layout, and the hybrid layout that builds on it. docs/layout.md describes the methods.
#pragma once

#include <vector>

#include "core/layout/backend_choice.h"
#include "core/layout/layout.h"
#include "core/layout/stopwatch.h"

namespace opweave::force {

// Each node's centre. Of the input it reads sizes, edges and their weights, pins, gaps and direction.
//
// Ensures: pinned nodes are at their positions. Unless `may_overlap`, no other node overlaps one.
std::vector<Point> place_by_force(const LayoutInput& input, const LayoutOptions& options,
                                  BackendChoice& backend, Stopwatch& stopwatch);

// Lays out each block in layers, and places the blocks by force. Edges between blocks get no path.
Layout place_blocks(const LayoutInput& input, const LayoutOptions& options, BackendChoice& backend,
                    Stopwatch& stopwatch);

}  // namespace opweave::force
