#include "core/layout/layered/chart.h"

#include <algorithm>
#include <cstdlib>

namespace opweave::layered {

namespace {

void carry_leaves_over(const LayoutInput& input, const Degrees& degrees, const Layering& layering, int reach,
                       Chart& chart) {
  const std::vector<int> column = chart.column_of_layer();
  for_each_index(count_of(input.tail), [&](EdgeId e) {
    if (!is_twig(input, layering, degrees, e)) return;
    const bool tail_is_leaf = degrees.of(input.tail[e]) == 1;
    Block& leaf = chart.blocks[tail_is_leaf ? input.tail[e] : input.head[e]];
    const int other = chart.layer_of(tail_is_leaf ? input.head[e] : input.tail[e]);
    if (column[leaf.first_layer] != column[other])
      leaf.first_layer = leaf.last_layer = other + (leaf.first_layer < other ? -reach : reach);
  });
}

Chart chart_nodes(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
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

  Chart chart;
  chart.folded = !layering.returns.empty();
  const int spare = column_firsts.size() < 2 ? 0 : any_label ? 2 : 1;
  std::vector<int> new_layer(layering.layer_count);
  auto& layers = chart.is_label_layer;
  for (int c = 0; c < count_of(column_firsts); ++c) {
    chart.column_start.push_back(count_of(layers));
    layers.insert(layers.end(), spare, 0);
    const int end = c + 1 < count_of(column_firsts) ? column_firsts[c + 1] : layering.layer_count;
    for (int l = column_firsts[c]; l < end; ++l) {
      new_layer[l] = count_of(layers);
      layers.push_back(0);
      if (labels_below[l]) layers.push_back(1);
    }
    layers.insert(layers.end(), std::max<int>(spare, flat_at_bottom && !labels_below.back()), 0);
  }
  chart.layer_count = count_of(layers);
  chart.column_start.push_back(chart.layer_count);

  chart.blocks.reserve(input.size.size() + input.tail.size());
  chart.blocks.resize(input.size.size());
  for_each_index(count_of(input.size), [&](NodeId v) {
    const Size size = upright(input.size[v], input.direction);
    const Length room = (size.width + std::max(input.node_gap, 2) + 1) / 2;
    const Side side = !chart.folded ? Side::kEither : layering.returns[v] ? Side::kRight : Side::kLeft;
    const int l = new_layer[layer[v]];
    chart.blocks[v] = {
        l, l, room, room, size, kNone, Part::kNode, side, value_or(input.outline, v, Outline::kBox)};
  });
  if (spare > 0 && input.rank_sets.empty()) carry_leaves_over(input, degrees, layering, spare, chart);
  return chart;
}

}  // namespace

std::vector<int> Chart::column_of_layer() const {
  std::vector<int> column(layer_count);
  for (int c = 0; c < column_count(); ++c)
    std::fill(column.begin() + column_start[c], column.begin() + column_start[c + 1], c);
  return column;
}

Nesting Chart::nesting() const {
  std::vector<int> parent(boxes.size());
  std::ranges::transform(boxes, parent.begin(), &Enclosure::parent);
  return Nesting(std::move(parent));
}

Chart make_chart(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                 const std::vector<int>& column_firsts, double bundling) {
  Chart chart = chart_nodes(input, degrees, layering, column_firsts);
  add_boxes(input, chart);
  add_legs(input, add_connectors(input, chart), chart);
  add_lanes(input, bundling, chart);
  chart.height.resize(chart.layer_count);
  Coverage<std::int64_t> width(chart.layer_count);
  const auto measure = [&](int first_block) {
    for_each_index(count_of(chart.blocks) - first_block, [&](int i) {
      const Block& block = chart.blocks[first_block + i];
      shared::raise(chart.height[block.first_layer], block.size.height);
      width.add(block.first_layer, block.last_layer + 1, block.left + block.right);
    });
  };
  measure(0);
  const int first_border = count_of(chart.blocks);
  add_borders(input, chart);
  measure(first_border);
  chart.width = width.totals();
  return chart;
}

}  // namespace opweave::layered
