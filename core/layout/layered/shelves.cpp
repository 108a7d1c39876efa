// Packs the components of a graph into shelves.
#include "core/layout/layered/layer_widths.h"

namespace opweave::layered {
namespace {

// Components that fit into this width stay side by side.
constexpr double kEasyShelf = 24.0 * kInch;

}  // namespace

void pack_components(const LayoutInput& input, Size aspect, Layering& layering) {
  const int nodes = count_of(layering.layer);
  Array<NodeId> components = select(nodes, [&](NodeId v) { return layering.component[v] == v; });
  if (components.size() < 2) return;

  WidestRows widest(nodes);
  const Buckets by_layer(layering.layer_count, nodes, [&](NodeId v) { return layering.layer[v]; });
  for (const NodeId v : by_layer.members())
    widest.add(layering.component[v], layering.layer[v], width_of(input, v));
  double row_widths = 0;
  for (const NodeId c : components) row_widths += widest[c] * (widest.last_layer(c) + 1);
  const double shelf_width = std::max(kEasyShelf, ideal_width(input, aspect, row_widths));

  std::ranges::stable_sort(components, std::greater{}, [&](NodeId c) { return widest.last_layer(c); });
  // Components come tallest first. Short ones pile up within a shelf until the pile is as tall as the shelf.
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

}  // namespace opweave::layered
