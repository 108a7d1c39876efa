// Draws one graph in layers: a piece's, or the whole graph if that has no pieces.
#pragma once

#include "core/layout/backend_choice.h"
#include "core/layout/layered/sections.h"
#include "core/layout/stopwatch.h"

namespace opweave::layered {

struct PieceJob {
  const LayoutInput& input;
  const Bearings& bearings;
  const LayoutOptions& options;
  std::size_t all_nodes = 0;  // In the whole graph.
  // A piece has as few columns as keep it within this height. The whole graph has 0, and fills the aspect.
  double most_height = 0;
  BackendChoice* backend = nullptr;  // Without one, the CPU draws.
  Stopwatch& stopwatch;
};

// Returns a layout that lacks only `returns` and the report, but for its notices.
Layout draw_piece(const PieceJob& job);

inline double scale_to_fit(const Layout& layout, Size aspect) {
  return std::min(1.0 * aspect.width / layout.extent.width, 1.0 * aspect.height / layout.extent.height);
}

}  // namespace opweave::layered
