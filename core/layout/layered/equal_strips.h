// Finds the strips that pose the same problem to the ordering, as those of an unrolled network do.
#pragma once

#include <span>
#include <vector>

#include "core/layout/layered/grid.h"

namespace opweave::layered {

// Per strip: an earlier one with the same items, links and order, or else its own number. One that is
// named by another names itself.
std::vector<int> find_equal_strips(const Grid& grid, const int* item_in, std::span<const Strip> strips);

}  // namespace opweave::layered
