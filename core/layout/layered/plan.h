// All that the host prepares for the parallel passes: the graph, and the division of the work on it into
// strips.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/layered/proper_graph.h"

namespace opweave::layered {

// The tasks of crossing reduction.
struct OrderingWork {
  // Each round cuts the layers at other places, so that the ends of one round's strips can move in the next.
  std::vector<std::vector<Strip>> rounds;
  StripSize largest;
  int starts = 1;  // Attempts with different seeds. There are several only if there is a single strip.
  int sweeps = 2;
  int patience = 2;  // Sifting stops moving a vertex further once that has added this many crossings.
};

// The tasks of coordinate assignment.
struct PlacementWork {
  Array<Strip> strips;       // They do not overlap.
  std::vector<Length> room;  // Per strip: the width of its column's fullest layer, and some slack.
  StripSize largest;
  // If any box of strip s reaches into another strip, then shared_vertices[first_shared[s] .. first_shared[s
  // + 1]] has one vertex of each border in s. Otherwise that range is empty.
  std::vector<int> first_shared{0};
  Array<int> shared_vertices;
  int steps_per_arc = 0;  // How long the exact solver may work before the approximate one takes over.

  // Whether a strip is too large for the single GPU thread that would solve it.
  [[nodiscard]] bool has_large_strip() const;
};

// No layer may be wider, so that sums of coordinates fit into a Length.
inline constexpr Length kWidest = 500'000 * kInch;
[[noreturn]] void throw_too_large();

struct Plan {
  SparseGraph sparse;
  ProperGraph proper;
  OrderingWork ordering;
  PlacementWork placement;
};

// Throws InputError if a strip could be wider than kWidest.
Plan make_plan(const LayoutInput& input, const Degrees& degrees, SparseGraph sparse, Effort effort);

}  // namespace opweave::layered
