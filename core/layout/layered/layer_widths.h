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

// If the graph is one plain tree that is far wider than `aspect`, sets its subtrees in rows and returns true.
//
// Ensures:  every edge still leads down.
bool narrow_wide_tree(const LayoutInput& input, Size aspect, Ranking& ranking);

// Whether the graph is a mesh that is not much taller than wide: its nodes mostly have several operands, and
// all of those are in the layer above. Tiers and columns would both tear all edges of a layer apart.
template <class LayerOf>
bool is_squat_mesh(const LayoutInput& input, const LayerOf& layer_of) {
  constexpr int kMostLayersPerWidth = 5;
  const int nodes = count_of(input.size);
  if (2 * input.tail.size() < 3 * input.size.size() || holds_for_any(count_of(input.tail), [&](EdgeId e) {
        return layer_of(input.head[e]) != layer_of(input.tail[e]) + 1;
      }))
    return false;
  const std::int64_t layers = greatest_of(nodes, layer_of) + 1;
  return layers * layers <= std::int64_t{kMostLayersPerWidth} * nodes;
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
