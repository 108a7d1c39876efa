// All that the host prepares for the parallel passes: the graph, and the division of the work on it into
// strips.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/layered/proper_graph.h"

namespace opweave::layered {

// From this many nodes up, the usual effort gives each node a fixed amount of work. Several times as much
// work changes crossings, ink and area by a few per cent, and as often for the worse as for the better.
inline constexpr int kNodesForFixedBudget = 20'000;

// The tasks of crossing reduction.
struct OrderingWork {
  Array<int> known;  // The vertex in each slot, if the order needs no search. There are then no rounds.
  // Each round cuts the layers at other places, so that the ends of one round's strips can move in the next.
  std::vector<std::vector<Strip>> rounds;
  StripSize largest;
  // The runs of layers that are too wide for one task. They are in no round, and the whole machine sweeps
  // them.
  std::vector<Strip> wide_strips;
  int widest_layer = 0;  // Of those.
  int starts = 1;        // Attempts with different seeds. There are several only if there is a single strip.
  int sweeps = 2;
  int patience = 2;  // Sifting stops moving a vertex further once that has added this many crossings.
};

// A wide strip with a layer of more vertices than this is placed by the whole machine.
inline constexpr int kWidestForWorkgroup = 4096;

// A strip that is too wide for the exact solver.
struct WideTask {
  Strip strip;
  Length room;          // The width that it should keep within.
  int straight_layers;  // Lanes may bend after each run of this many layers.
  bool takes_machine;
};

// The tasks of coordinate assignment.
struct PlacementWork {
  Array<Strip> strips;       // They do not overlap. The wide ones are among them, but not in `largest`.
  std::vector<Length> room;  // Per strip: the width of its column's fullest layer, and some slack.
  StripSize largest;
  // If any box of strip s reaches into another strip, then shared_vertices[first_shared[s] .. first_shared[s
  // + 1]] has one vertex of each border in s. Otherwise that range is empty.
  std::vector<int> first_shared{0};
  Array<int> shared_vertices;
  std::vector<WideTask> wide_tasks;
  int widest_layer = 0;   // Of those.
  int steps_per_arc = 0;  // How long the exact solver may work before the approximate one takes over.
  // A small graph, or one at the best effort, gets a few long strips. The solver's work grows with the square
  // of their size, and one GPU thread is some tens of times slower than a core, so the host places these.
  // Strips of at most 1,000 segments would make the area of lstm32_grad 27% larger.
  bool needs_fast_threads = false;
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

// Makes the proper graph on the host, and divides the work.
Plan make_plan(const LayoutInput& input, const Degrees& degrees, SparseGraph sparse, Effort effort);
// Fills in `ordering` and `placement`. It reads the proper graph's links only if that is a tree. Throws
// InputError if a strip could be wider than kWidest.
void divide_work(const LayoutInput& input, Effort effort, Plan& plan);

}  // namespace opweave::layered
