// Gives the points of a force layout room for nodes of real sizes.
#pragma once

#include <vector>

#include "core/layout/layout.h"
#include "core/layout/vector.h"

namespace opweave::force {

// The factor by which `position` must grow for most nodes to be clear of all others.
double roomy_scale(const std::vector<Vector>& position, const std::vector<Size>& size);

// The cell of a grid in which the nodes find each other: twice the median node, but large enough for the
// largest to touch few cells.
Size grid_cell_for(const std::vector<Size>& size);

// Where each rectangle's top left corner goes, in rows that together have about the shape of `aspect`.
std::vector<Point> pack_rectangles(const std::vector<Size>& size, Size aspect);

// No node of a drawing is further from the origin.
inline constexpr Length kFurthestCentre = 1'050'000 * kInch;

[[noreturn]] void throw_too_large();

// Throws InputError if the value is too far from the origin for a drawing.
Length to_length(double value);

}  // namespace opweave::force
