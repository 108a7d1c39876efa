// The host's steps between and after the parallel passes. Each is a running sum over the layers, or a small
// problem over the borders of boxes.
#pragma once

#include <vector>

#include "core/layout/layered/passes/coordinate_assignment.h"
#include "core/layout/layered/plan.h"

namespace opweave::layered {

// Chooses one x for each border in the strips that share a box. `shared_x` has the x that each strip gave
// those borders when it was placed alone. Returns an x for each segment, which is kNotFixed for all others.
//
// Ensures:  in every layer, the fixed borders are at least as far apart as they were.
std::vector<Length> fix_borders(const Plan& plan, const std::vector<Length>& shared_x);

// Widens each layer's extent to that of its column.
void widen_to_columns(const SparseGraph& sparse, std::vector<Interval>& extent);

// Returns the room above each box's first layer. A sideways drawing passes its order, and gets more room
// where links leave no place for a title. Any other passes nothing.
std::vector<Length> find_head_rooms(const LayoutInput& input, const Plan& plan,
                                    const std::vector<int>& vertex_in_slot);

// Where the layers and columns lie in the upright drawing.
struct Frame {
  std::vector<Row> rows;
  std::vector<Length> half_height;  // Per layer.
  std::vector<Length> head_room;    // Per box.
  std::vector<Box> columns;         // Upright.
  Size extent;                      // Upright.
};

// Stacks the layers, leaving room for `tracks` in each gap, and sets the columns side by side. The gaps
// of a wrapped drawing stretch a little to fill `aspect`, unless that is empty.
Frame make_frame(const LayoutInput& input, const SparseGraph& sparse,
                 const std::vector<Interval>& column_extent, const std::vector<int>& tracks,
                 std::vector<Length> head_room, Size aspect);

// Fills in everything but the paths, from the final centre of every segment.
void fill_layout(const LayoutInput& input, const SparseGraph& sparse, const Frame& frame,
                 std::vector<Point> centre, Layout& layout);

}  // namespace opweave::layered
