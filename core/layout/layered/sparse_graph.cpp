#include "core/layout/layered/sparse_graph.h"

#include <algorithm>
#include <cstdlib>

namespace opweave::layered {

namespace {

// Moves each leaf whose neighbour is in another column into that column, `reach` layers from the neighbour.
void carry_leaves_over(const LayoutInput& input, const Degrees& degrees, const Layering& layering, int reach,
                       SparseGraph& sparse) {
  const std::vector<int> column = sparse.column_of_layer();
  for_each_index(count_of(input.tail), [&](EdgeId e) {
    if (!is_leaf_edge(input, layering, degrees, e)) return;
    const bool tail_is_leaf = degrees.of(input.tail[e]) == 1;
    Segment& leaf = sparse.segments[tail_is_leaf ? input.tail[e] : input.head[e]];
    const int other = sparse.layer_of(tail_is_leaf ? input.head[e] : input.tail[e]);
    if (column[leaf.first_layer] != column[other])
      leaf.first_layer = leaf.last_layer = other + (leaf.first_layer < other ? -reach : reach);
  });
}

SparseGraph start_from_nodes(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                             const std::vector<int>& column_firsts) {
  const Array<int>& layer = layering.layer;
  std::vector<std::uint8_t> labels_below(layering.layer_count);
  std::uint8_t any_label = 0, flat_at_bottom = 0;
  for_each_index(count_of(input.tail), [&](EdgeId e) {
    if (input.tail[e] == input.head[e]) return;
    const auto [upper, lower] = std::minmax(layer[input.tail[e]], layer[input.head[e]]);
    if (upper == layering.layer_count - 1) shared::set(flat_at_bottom);
    if (!has_label(input, e)) return;
    shared::set(any_label);
    if (lower - upper <= 1) shared::set(labels_below[upper]);
  });

  SparseGraph sparse;
  sparse.folded = !layering.half.empty();
  const int spare = column_firsts.size() < 2 ? 0 : any_label ? 2 : 1;
  std::vector<int> new_layer(layering.layer_count);
  auto& layers = sparse.is_label_layer;
  for (int c = 0; c < count_of(column_firsts); ++c) {
    sparse.column_start.push_back(count_of(layers));
    layers.insert(layers.end(), spare, 0);
    const int end = c + 1 < count_of(column_firsts) ? column_firsts[c + 1] : layering.layer_count;
    for (int l = column_firsts[c]; l < end; ++l) {
      new_layer[l] = count_of(layers);
      layers.push_back(0);
      if (labels_below[l]) layers.push_back(1);
    }
    layers.insert(layers.end(), std::max<int>(spare, flat_at_bottom && !labels_below.back()), 0);
  }
  sparse.layer_count = count_of(layers);
  sparse.column_start.push_back(sparse.layer_count);

  sparse.segments.reserve(input.size.size() + input.tail.size());
  sparse.segments.resize(input.size.size());
  for_each_index(count_of(input.size), [&](NodeId v) {
    const Size size = upright(input.size[v], input.direction);
    const Length room = (size.width + std::max(input.node_gap, 2) + 1) / 2;
    const Half half = value_or(layering.half, v, Half::kEither);
    const int l = new_layer[layer[v]];
    sparse.segments[v] = {.first_layer = l,
                          .last_layer = l,
                          .left = room,
                          .right = room,
                          .size = size,
                          .kind = SegmentKind::kNode,
                          .half = half,
                          .outline = value_or(input.outline, v, Outline::kBox)};
  });
  if (spare > 0 && input.rank_sets.empty()) carry_leaves_over(input, degrees, layering, spare, sparse);
  return sparse;
}

}  // namespace

std::vector<int> SparseGraph::column_of_layer() const {
  std::vector<int> column(layer_count);
  for (int c = 0; c < column_count(); ++c)
    std::fill(column.begin() + column_start[c], column.begin() + column_start[c + 1], c);
  return column;
}

Nesting SparseGraph::nesting() const {
  std::vector<int> parent(boxes.size());
  std::ranges::transform(boxes, parent.begin(), &LayeredBox::parent);
  return Nesting(std::move(parent));
}

SparseGraph make_sparse_graph(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                              const std::vector<int>& column_firsts, double bundling) {
  SparseGraph sparse = start_from_nodes(input, degrees, layering, column_firsts);
  sparse.is_in_large = layering.is_in_large;
  add_boxes(input, sparse);
  sparse.first_connector = count_of(sparse.segments);
  sparse.is_wrapped = column_firsts.size() > 1 || layering.is_in_wrapped;
  add_legs(input, sparse.is_wrapped ? add_connectors(input, degrees, sparse) : Array<Detour>{}, sparse);
  add_lanes(input, bundling, sparse);
  sparse.height.resize(sparse.layer_count);
  Coverage<std::int64_t> width(sparse.layer_count);
  const auto measure = [&](int first_segment) {
    for_each_index(count_of(sparse.segments) - first_segment, [&](int i) {
      const Segment& segment = sparse.segments[first_segment + i];
      shared::raise(sparse.height[segment.first_layer], segment.size.height);
      width.add(segment.first_layer, segment.last_layer + 1, segment.left + segment.right);
    });
  };
  measure(0);
  const int first_border = count_of(sparse.segments);
  add_borders(input, sparse);
  measure(first_border);
  sparse.width = width.totals();
  return sparse;
}

}  // namespace opweave::layered
