// The serial steps between and after the passes. Each is a running sum over layers or a small problem
// over the boxes' borders.
#pragma once

#include <vector>

#include "core/layout/layered/passes/place.h"
#include "core/layout/layered/plan.h"

namespace opweave::layered {

// One x for each border of the strips that share a box, from where each strip would have it.
//
// Ensures: in every layer, the pinned borders are at least as far apart as they were.
std::vector<Length> pin_borders(const Plan& plan, const std::vector<Length>& shared_x);

// Widens each layer's span to that of its column.
void span_columns(const Chart& chart, std::vector<Span>& span);

struct Frame {
  std::vector<Row> rows;
  std::vector<Length> half_height;  // Per layer.
  std::vector<Box> columns;         // Upright.
  Size extent;                      // Upright.
};

// Stacks the layers, leaving room for `tracks` in each gap, and sets the columns side by side. The gaps
// of a wrapped drawing stretch a little to fill `aspect`.
Frame make_frame(const LayoutInput& input, const Chart& chart, const std::vector<Span>& column_span,
                 const std::vector<int>& tracks, Size aspect);

// Fills in all but the paths, from the final centre of every block.
void describe(const LayoutInput& input, const Chart& chart, const Frame& frame, std::vector<Point> centre,
              Layout& layout);

}  // namespace opweave::layered
