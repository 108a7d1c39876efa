// Gives edges the lengths that the user asks for, as DOT's `len` does.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/force/network.h"
#include "core/layout/layout.h"

namespace opweave::force {

// Moves the nodes from `centre` until each arc has about its `length`, where geometry allows. `pinned` may be
// empty if the network is connected. This is stress majorisation (Gansner, Koren and North) over the arcs and
// the distances to a sample of the nodes, whose weight fades so that the arcs decide in the end.
//
// Cost: O(nodes + arcs) a round, and one shortest-path search for each of the sample.
void fit_lengths(std::vector<Point>& centre, const std::vector<Arc>& arcs, const std::vector<Length>& length,
                 const std::vector<std::uint8_t>& pinned);

// Enlarges the drawing, up to a bound, until the ends of nearly all arcs are clear of each other.
void scale_until_clear(std::vector<Point>& centre, const std::vector<Arc>& arcs,
                       const std::vector<Size>& size);

}  // namespace opweave::force
