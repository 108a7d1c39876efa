// Trades width for layers: whole components go into shelves, and parallel branches into tiers.
#include <algorithm>
#include <cmath>

#include "core/layout/indexing.h"
#include "core/layout/layers.h"

namespace opweave::layered {
namespace {

// Rows narrower than these are never rearranged.
constexpr double kEasyShelf = 24.0 * kInch, kEasyLayer = 60.0 * kInch;

double width_of(const LayoutInput& input, NodeId v) {
  return upright(input.size[v], input.direction).width + input.node_gap;
}

double mean_pitch(const LayoutInput& input) {
  double heights = 0;
  for (const Size size : input.size) heights += upright(size, input.direction).height;
  return heights / count_of(input.size) + input.layer_gap;
}

// The width of a rectangle of the wanted shape that holds rows of the given total width.
double ideal_width(const LayoutInput& input, Size aspect, double row_widths) {
  return std::sqrt(row_widths * mean_pitch(input) * aspect.width / aspect.height);
}

// Per piece: the width of its widest layer. `nodes` are sorted by layer.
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

Buckets nodes_by_layer(const Layering& layering) {
  return {layering.layer_count, count_of(layering.layer), [&](NodeId v) { return layering.layer[v]; }};
}

// Per layer: the first layer of the run of outsize layers that it is in, or kNone. A run stops at a
// hub, which would tie all its branches into one piece.
std::vector<int> find_bands(const LayoutInput& input, const Layering& layering,
                            const std::vector<double>& width, double outsize, double tier_width) {
  const int layer_count = layering.layer_count;
  std::vector<double> reach(layering.layer.size());
  std::vector<std::uint8_t> has_hub(layer_count);
  for (EdgeId e = 0; e < count_of(input.tail); ++e)
    for (const NodeId v : {input.tail[e], input.head[e]})
      if ((reach[v] += width_of(input, input.tail[e] + input.head[e] - v)) > tier_width)
        has_hub[layering.layer[v]] = 1;

  std::vector<int> band(layer_count, kNone);
  for (int first = 0, end = 0; first < layer_count; first = std::max(end, first + 1)) {
    bool is_outsize = false;
    for (end = first; end < layer_count && width[end] > tier_width; ++end) is_outsize |= width[end] > outsize;
    for (int l = first; l < end && is_outsize; ++l)
      band[l] = l == first || has_hub[l] || has_hub[l - 1] ? l : band[l - 1];
  }
  return band;
}

}  // namespace

void pack_components(const LayoutInput& input, Size aspect, Layering& layering) {
  const int nodes = count_of(layering.layer);
  std::vector<NodeId> components;
  for (NodeId v = 0; v < nodes; ++v)
    if (layering.component[v] == v) components.push_back(v);
  if (components.size() < 2) return;

  WidestRows widest(nodes);
  const Buckets by_layer = nodes_by_layer(layering);
  for (const NodeId v : by_layer.members())
    widest.add(layering.component[v], layering.layer[v], width_of(input, v));
  double row_widths = 0;
  for (const NodeId c : components) row_widths += widest[c] * (widest.last_layer(c) + 1);
  const double shelf_width = std::max(kEasyShelf, ideal_width(input, aspect, row_widths));

  std::ranges::stable_sort(components, std::greater{}, [&](NodeId c) { return widest.last_layer(c); });
  // Short components pile up in a shelf's column until it is as tall as the shelf's first.
  std::vector<int> offset(nodes);
  int shelf_top = 0, shelf_end = 0, pile_end = 0;
  double used = shelf_width, pile_width = 0;
  double all_widths = 0;
  for (const NodeId c : components) all_widths += widest[c];
  if (all_widths <= kEasyShelf) return;
  for (const NodeId c : components) {
    const int height = widest.last_layer(c) + 1;
    if (pile_end + height > shelf_end) {
      used += pile_width;
      pile_width = 0;
      if (used + widest[c] > shelf_width) {
        shelf_top = shelf_end;
        shelf_end += height;
        used = 0;
      }
      pile_end = shelf_top;
    }
    offset[c] = pile_end;
    pile_end += height;
    pile_width = std::max(pile_width, widest[c]);
  }
  for (NodeId v = 0; v < nodes; ++v) layering.layer[v] += offset[layering.component[v]];
  layering.normalise();
}

void narrow_wide_layers(const LayoutInput& input, Size aspect, Layering& layering) {
  const int nodes = count_of(layering.layer), layer_count = layering.layer_count;
  if (!input.rank_sets.empty()) return;
  std::vector<double> width(layer_count);
  for (NodeId v = 0; v < nodes; ++v) width[layering.layer[v]] += width_of(input, v);
  const double row_widths = std::accumulate(width.begin(), width.end(), 0.0);
  const double mean = row_widths / layer_count, ideal = ideal_width(input, aspect, row_widths);
  const double outsize = std::max(kEasyLayer, std::min(8 * mean, 2 * ideal));
  const double tier_width = std::max(kEasyLayer / 2, std::min(3 * mean, ideal));
  if (std::ranges::max(width) <= outsize) return;

  const std::vector<int> band = find_bands(input, layering, width, outsize, tier_width);
  const auto band_of = [&](NodeId v) { return band[layering.layer[v]]; };
  DisjointSets pieces(nodes);
  for (EdgeId e = 0; e < count_of(input.tail); ++e)
    if (band_of(input.tail[e]) != kNone && band_of(input.tail[e]) == band_of(input.head[e]))
      pieces.join(input.tail[e], input.head[e]);
  const Buckets by_layer = nodes_by_layer(layering);
  WidestRows widest(nodes);
  for (const NodeId v : by_layer.members()) widest.add(pieces.find(v), layering.layer[v], width_of(input, v));

  // Tiers fill in source order.
  const Buckets by_band(layer_count, nodes, band_of);
  std::vector<int> new_layer(nodes), tier(nodes);
  for (int first = 0, end = 0, top = 0; first < layer_count; first = end) {
    for (end = first + 1; end < layer_count && band[end] == first;) ++end;
    int last_tier = 0;
    double used = 0;
    for (const NodeId v : by_band[first]) {
      if (pieces.find(v) != v) continue;
      if (used > 0 && used + widest[v] > tier_width) used = 0, ++last_tier;
      used += widest[v];
      tier[v] = last_tier;
    }
    for (int l = first; l < end; ++l)
      for (const NodeId v : by_layer[l])
        new_layer[v] = top + tier[pieces.find(v)] * (end - first) + l - first;
    top += (last_tier + 1) * (end - first);
  }
  layering.layer = std::move(new_layer);
  layering.normalise();
}

}  // namespace opweave::layered
