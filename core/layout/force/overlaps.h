// Gives the points of a force layout room for nodes of real sizes.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/layout.h"
#include "core/layout/vector.h"

namespace opweave::force {

// The factor by which `position` must grow for most nodes to be clear of all others.
double roomy_scale(const std::vector<Vector>& position, const std::vector<Size>& size);

// Moves each node that overlaps an earlier one to a free place nearby. Pinned nodes go first and never
// move; the rest go from the largest down. `pinned` may be empty.
//
// Ensures: only pinned nodes overlap.
// Cost:    O(log nodes) tries a node, even if all coincide.
void remove_overlaps(std::vector<Point>& centre, const std::vector<Size>& size,
                     const std::vector<std::uint8_t>& pinned);

// Where each rectangle's top left corner goes, in rows that together have about the shape of `aspect`.
std::vector<Point> pack_rectangles(const std::vector<Size>& size, Size aspect);

// Throws InputError if the value is too far from the origin for a drawing.
Length to_length(double value);

}  // namespace opweave::force
