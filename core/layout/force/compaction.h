// Draws boxes and nodes of very different sizes together. The simulation knows only points, and merely
// scaling those until the largest boxes are clear would leave the drawing nearly empty.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/force/network.h"
#include "core/layout/layout.h"

namespace opweave::force {

struct Crowd {
  const std::vector<Size>& size;
  const std::vector<std::uint8_t>& is_box;
  const std::vector<Arc>& arcs;
  Size aspect;
  bool may_turn;  // Else the edges' directions matter.
};

// Centres that keep the arrangement of `position`, or fold a chain into rows, in a frame of about the crowd's
// aspect and of a few times its area. Some overlaps may be left. The crowd must be connected, and have an
// arc.
std::vector<Point> compact(const Crowd& crowd, std::vector<Vector> position);

}  // namespace opweave::force
