// Estimates of how wide layers will be, for the passes that trade width for layers.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/layout/layered/layer_assignment.h"

namespace opweave::layered {

inline Length width_of(const LayoutInput& input, NodeId v) {
  return upright(input.size[v], input.direction).width + input.node_gap;
}

inline double mean_pitch(const LayoutInput& input) {
  const std::int64_t heights = sum_of(count_of(input.size), [&](NodeId v) -> std::int64_t {
    return upright(input.size[v], input.direction).height;
  });
  return static_cast<double>(heights) / count_of(input.size) + input.layer_gap;
}

// The width of a rectangle of the wanted shape that holds rows of the given total width.
inline double ideal_width(const LayoutInput& input, Size aspect, double row_widths) {
  return std::sqrt(row_widths * mean_pitch(input) * aspect.width / aspect.height);
}

// Finds the width of the widest layer of each piece of a graph. Add the nodes in the order of their layers.
class WidestRows {
 public:
  explicit WidestRows(int pieces) : rows_(pieces) {}

  void add(int piece, int layer, double width) {
    Row& row = rows_[piece];
    row.width = row.layer == layer ? row.width + width : width;
    row.layer = layer;
    row.widest = std::max(row.widest, row.width);
  }
  double operator[](int piece) const { return rows_[piece].widest; }
  [[nodiscard]] int last_layer(int piece) const { return rows_[piece].layer; }

 private:
  struct Row {
    int layer = kNone;
    double width = 0, widest = 0;
  };
  std::vector<Row> rows_;
};

}  // namespace opweave::layered
