// The paths of edges between nodes that may lie anywhere, and their bundling, once for each back end.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/layout.h"

namespace opweave::bundling {

// An edge's place among the edges that join the same two nodes, and their number.
struct Twin {
  int index = 0, count = 1;
};

struct Job {
  const LayoutInput& input;
  const std::vector<Point>& centre;
  const std::vector<Twin>& twins;  // Per edge.
  // As in Layout, for the edges that have a path already. Empty if none has.
  const std::vector<std::uint32_t>& first_old_point;
  double strength;  // At 0 nothing is bundled.
};

// As in Layout. The points of an edge that had a path are left for the caller to fill, and so is its label's
// place.
struct Paths {
  std::vector<std::uint32_t> first_point;
  std::vector<Point> points;
  std::vector<std::uint8_t> step;
  std::vector<Point> label_centre;
  bool bundled = false;
};

// Requires: the input has an edge.
Paths run_on_cpu(const Job& job);
Paths run_on_cuda(const Job& job);

}  // namespace opweave::bundling
