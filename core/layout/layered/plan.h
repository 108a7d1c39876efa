// A chart spelled out as items and links, with the division of the work on them.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/layered/chart.h"

namespace opweave::layered {

// The columns of a Grid.
struct Lattice {
  std::vector<int> first_item;
  Array<int> block_of;
  Array<Trait> trait;
  Array<int> first_tie[2];
  Array<Tie> ties[2];
  Array<int> link_of_tie_above;   // A tie that leads down is numbered as its link.
  Array<int> leg_of_link;         // kNone within a block.
  Array<int> top_item;            // Per block.
  std::vector<int> blocks_begun;  // Per layer: how many have their top item in it.

  [[nodiscard]] int first_link(int layer) const { return first_tie[kBelow][first_item[layer]]; }
};

// All blocks from left to right: boxes nested, halves apart, and otherwise in source order.
Array<int> first_order(const Chart& chart);

// Also tells each leg its links.
//
// Ensures: the items' numbering is a valid first order: boxes nest, and the halves keep to their sides.
Lattice build_lattice(const LayoutInput& input, const Degrees& degrees, Chart& chart);

struct OrderingWork {
  std::vector<std::vector<Strip>> rounds;
  StripSize largest;
  int starts = 1;  // More than one only if there is a single strip.
  int sweeps = 2;
  int patience = 2;  // How many crossings worse sifting lets it get before it gives up.
};

struct PlacementWork {
  Array<Strip> strips;       // They do not overlap.
  std::vector<Length> room;  // Per strip: its column's fullest layer, and some slack.
  StripSize largest;
  // Per strip: an item of each of its box borders, if it shares any with another strip.
  std::vector<int> first_shared{0};
  Array<int> shared_items;
  int steps_per_spring = 0;  // The exact solver's allowance.
};

// No layer may be wider, so that sums of coordinates fit into a Length.
inline constexpr Length kWidest = 500'000 * kInch;
[[noreturn]] void throw_too_large();

OrderingWork divide_ordering(const Chart& chart, const Lattice& lattice, Effort effort);

// Throws InputError if a strip could outgrow Length.
PlacementWork divide_placement(const Chart& chart, const Lattice& lattice, Effort effort);

struct Plan {
  Chart chart;
  Lattice lattice;
  OrderingWork ordering;
  PlacementWork placement;
};

// About how wide the drawing will be.
Length expected_width(const Chart& chart);

Plan make_plan(const LayoutInput& input, const Degrees& degrees, Chart chart, Effort effort);

}  // namespace opweave::layered
