// The drawing as blocks and legs: every decision that needs no left-to-right order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/layout/indexing.h"
#include "core/layout/layered/grid.h"
#include "core/layout/layered/layers.h"

namespace opweave::layered {

inline constexpr Length kGutter = kInch, kLabelGap = 50;

// The part of a group that lies in one column and one half of the fold. Parents come first.
struct Enclosure {
  GroupId group = kNone;
  int parent = kNone;
  int first_layer = 0, last_layer = 0;
  Side side = Side::kEither;
  Length head_room = 0, foot_room = 0;  // Beyond the nodes of its first and last layer.
  int open = kNone;                     // The block of its left side.
};

struct Chart {
  int layer_count = 0;
  std::vector<int> column_start;             // Per column, and one more: its first layer.
  std::vector<std::uint8_t> is_label_layer;  // Per layer: it was added to hold edge labels.
  bool folded = false;

  // The nodes, then the other blocks of one layer, then lanes, borders and walls.
  Array<Block> blocks;
  std::vector<Enclosure> boxes;
  Array<Leg> legs;
  // Per block of one layer: the legs that start from it and that lead to it.
  Array<int> departures, arrivals;
  std::vector<Berth> berths;

  // Edge e takes the legs itinerary[first_leg[e] .. first_leg[e + 1]]. It jumps between two that do not meet.
  Array<int> first_leg, itinerary;
  std::vector<int> label_block;  // Per edge, if any has a label. A self-loop's has none.
  std::vector<Connector> connectors;
  int first_connector = 0;  // Their blocks are consecutive.

  Array<int> trunk_owner;          // Per leg: the longest leg in its lane, if that is another.
  Array<std::uint8_t> branches;    // Per leg: it owns a trunk that several others follow.
  int first_wall = kNone;          // The left wall, followed by the right, if any lane runs outside.
  std::vector<Length> outside[2];  // Per side and column: how far those lanes reach from the wall.
  // Per layer: its tallest block, and the room that all of its blocks take.
  std::vector<Length> height;
  std::vector<std::int64_t> width;
  // Whether the graph is small enough for its passes to see it whole, rather than in strips.
  bool is_small = false;
  Length bundled_pitch = kNone;  // Between neighbouring lanes of one heading, if they are bundled.

  std::vector<std::string> notices;

  [[nodiscard]] int layer_of(int block) const { return blocks[block].first_layer; }
  [[nodiscard]] int column_count() const { return count_of(column_start) - 1; }
  [[nodiscard]] std::vector<int> column_of_layer() const;
  [[nodiscard]] Nesting nesting() const;
  // `box` or the nearest box round it that reaches `layer`.
  [[nodiscard]] int box_reaching(int box, int layer) const {
    while (box != kNone && (layer < boxes[box].first_layer || layer > boxes[box].last_layer))
      box = boxes[box].parent;
    return box;
  }
};

// The steps that complete a chart which holds the nodes' blocks, in order.

// Ensures: every block's box reaches its layer, and the boxes' heights sum to O(nodes).
void add_boxes(const LayoutInput& input, Chart& chart);

// Per edge that leaves its column: its two connectors, and the leg that it shares with other edges.
struct Detour {
  int out = kNone, in = kNone;
  int shared_leg = kNone;
};
// Returns nothing if there is one column.
Array<Detour> add_connectors(const LayoutInput& input, Chart& chart);

// Ensures: every edge has an itinerary, and no leg leaves its column.
void add_legs(const LayoutInput& input, const Array<Detour>& detours, Chart& chart);

// Ensures: every leg that spans more than one gap has a lane or a wall, and the lanes' lengths sum to
//          O(nodes + edges).
// With `bundling` above 0, neighbouring lanes of one heading draw together.
void add_lanes(const LayoutInput& input, double bundling, Chart& chart);

void add_borders(const LayoutInput& input, Chart& chart);

// Makes the nodes' blocks and runs those steps. Adds layers for labels, and at the ends of columns for
// connectors. A leaf that a cut would part from its one neighbour goes into such a layer itself.
Chart make_chart(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                 const std::vector<int>& column_firsts, double bundling);

inline bool has_label(const LayoutInput& input, EdgeId e) {
  return !input.label_size.empty() && input.label_size[e].width > 0 && input.label_size[e].height > 0;
}

// The pin at which the edges of one look leave a block together, and that at which they arrive together.
inline int departure_pin(const LayoutInput& input, EdgeId e) {
  return 2 * (value_or(input.trunk_class, e, 0) & 0x3fffffff);
}
inline int arrival_pin(const LayoutInput& input, EdgeId e) { return departure_pin(input, e) + 1; }

// Whether an edge joins the others into its head rather than the others out of its tail.
inline bool gathers(int at_tail, int at_head) { return at_head >= 3 && at_head > 2 * at_tail; }

}  // namespace opweave::layered
