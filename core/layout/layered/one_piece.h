// Draws one graph in layers: a piece's, or the whole graph if that has no pieces.
#pragma once

#include "core/layout/backend_choice.h"
#include "core/layout/layered/columns.h"
#include "core/layout/layered/sections.h"
#include "core/layout/stopwatch.h"

namespace opweave::layered {

// What may be varied to make a sparse drawing denser.
struct Packing {
  double narrowest = 0;  // As in LayerGoal.
  CutPreferences cuts{};
};

struct PieceJob {
  const LayoutInput& input;
  const Bearings& bearings;
  const LayoutOptions& options;
  Packing packing{};
  // A piece has as few columns as keep it within this height. The whole graph has 0, and fills the aspect.
  double most_height = 0;
  bool has_pieces = false;
  bool is_block = false;  // Many like it fill their columns, so it need not be narrow to fill one itself.
  // It is a major piece of a large graph, and so gets a fixed amount of work for each node.
  bool is_in_large = false;
  double share = 1;                  // Of the effort.
  BackendChoice* backend = nullptr;  // Without one, the CPU draws.
  Stopwatch& stopwatch;
};

// Returns a layout that lacks only `returns` and the report, but for its notices.
Layout draw_piece(const PieceJob& job);

// The area that the drawing takes of a page of that aspect, for each node, in squares of a node's mean
// height.
double room_per_node(const LayoutInput& input, const Layout& layout, Size aspect);

inline double scale_to_fit(const Layout& layout, Size aspect) {
  return std::min(1.0 * aspect.width / layout.extent.width, 1.0 * aspect.height / layout.extent.height);
}

}  // namespace opweave::layered
