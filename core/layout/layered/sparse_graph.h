// The sparse layered graph: nodes, lanes and borders as segments, and edges as legs between them. It holds
// every decision that needs no left-to-right order.
//
// A long edge costs one segment here, however many layers it passes. proper_graph.h then gives the segments a
// vertex in each layer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/layout/indexing.h"
#include "core/layout/layered/layer_assignment.h"
#include "core/layout/layered/records.h"

namespace opweave::layered {

inline constexpr Size kConnectorSize{520, 220};
inline constexpr Length kGutter = 500, kLabelGap = 50, kLoopStep = 250, kBoxMargin = 90;

// The part of a group that lies in one column and one half of the fold. Parents come first.
struct LayeredBox {
  GroupId group = kNone;
  int parent = kNone;
  int first_layer = 0, last_layer = 0;
  Half half = Half::kEither;
  Length head_room = 0, foot_room = 0;  // The room above its first layer, and below its last.
  int left_border = kNone;              // The segment of its left border.
  // The boxes round it that hold nothing else, innermost first, if they have no borders of their own.
  int first_wrapper = 0, end_wrapper = 0;
};

// A box that holds nothing but one other box. Its outline follows that box's at a fixed distance.
struct Wrapper {
  GroupId group = kNone;
  Length side_room[2] = {0, 0};  // On the left and on the right.
  Length head_room = 0, foot_room = 0;
};

struct SparseGraph {
  int layer_count = 0;
  std::vector<int> column_start;             // Per column, and one more: its first layer.
  std::vector<std::uint8_t> is_label_layer;  // Per layer: it was added to hold edge labels.
  bool folded = false;
  bool is_wrapped = false;  // It has several columns, or is a piece of a drawing that has.

  // First the nodes, under their own numbers. Then the other segments of a single layer, and last the lanes,
  // walls and borders.
  Array<Segment> segments;
  std::vector<LayeredBox> boxes;
  std::vector<Wrapper> wrappers;
  Array<Leg> legs;
  // Per segment of a single layer: how many legs start from it, and how many lead to it.
  Array<int> departures, arrivals;
  std::vector<PortEnd> port_ends;
  std::vector<PortLoop> port_loops;

  // Edge e takes the legs itinerary[first_leg[e] .. first_leg[e + 1]]. Where two of them do not meet, it
  // jumps from one connector to the other.
  Array<int> first_leg, itinerary;
  std::vector<int> label_segment;  // Per edge, if any has a label. A self-loop's has none.
  std::vector<Connector> connectors;
  int first_connector = 0;  // The segment of the first connector, and so also the number of nodes.

  Array<int> trunk_owner;          // Per leg: the longest leg in its lane, if that is another.
  Array<std::uint8_t> branches;    // Per leg: it owns a trunk that several others follow.
  int first_wall = kNone;          // The left wall, followed by the right, if any lane runs outside.
  std::vector<Length> outside[2];  // Per wall and column: how far those lanes reach from the wall.
  // Per layer: its tallest segment, and the room that all of its segments take.
  std::vector<Length> height;
  std::vector<std::int64_t> width;
  bool is_in_large = false;  // As in PieceJob.
  // Whether the graph is small enough for its passes to see it whole, rather than in strips.
  bool is_small = false;
  // Width counts for more than straight lanes, as it does where many columns stand side by side.
  bool is_tight = false;
  // If the graph is a plain tree, or several whose roots share a layer: the Way towards the roots.
  int root_way = kNone;
  double share_of_effort = 1;  // It is less if the graph is one piece among others.
  // The distance between bundled lanes that run in the same direction, or kNone.
  Length bundled_pitch = kNone;

  std::vector<std::string> notices;

  [[nodiscard]] int layer_of(int segment) const { return segments[segment].first_layer; }
  [[nodiscard]] int column_count() const { return count_of(column_start) - 1; }
  [[nodiscard]] std::vector<int> column_of_layer() const;
  [[nodiscard]] Nesting nesting() const;
  // The distances from a box to its outermost wrapper.
  [[nodiscard]] Wrapper rim_of(const LayeredBox& box) const {
    return box.first_wrapper == box.end_wrapper ? Wrapper{} : wrappers[box.end_wrapper - 1];
  }
  // `box` or the nearest box round it that reaches `layer`.
  [[nodiscard]] int box_reaching(int box, int layer) const {
    while (box != kNone && (layer < boxes[box].first_layer || layer > boxes[box].last_layer))
      box = boxes[box].parent;
    return box;
  }
};

// The following steps, in this order, complete a sparse graph that holds only the nodes.

// Makes the boxes of the groups.
//
// Ensures:  every segment's box reaches its layer, and the boxes' heights sum to O(nodes).
void add_boxes(const LayoutInput& input, SparseGraph& sparse);

// Per edge that leaves its column: its two connectors, and the leg that it shares with other edges.
struct Detour {
  int out = kNone, in = kNone;
  int shared_leg = kNone;
};
// Cuts the edges that leave their column, and long ones that pass a crowded layer. Returns nothing if none is
// cut.
Array<Detour> add_connectors(const LayoutInput& input, const Degrees& degrees, SparseGraph& sparse);

// Splits the edges into legs.
//
// Ensures:  every edge has an itinerary from its tail to its head, and no leg leaves its column.
void add_legs(const LayoutInput& input, const Array<Detour>& detours, SparseGraph& sparse);

// The part of add_legs() that draws the self-loops which name a port, and gives their nodes room for them.
void add_port_loops(const LayoutInput& input, SparseGraph& sparse);

// Gives long legs their lanes. With `bundling` above 0, neighbouring lanes that run in the same direction
// draw together.
//
// Ensures:  every leg that spans more than one gap has a lane or a wall, and the lanes' lengths sum to
//           O(nodes + edges).
void add_lanes(const LayoutInput& input, double bundling, SparseGraph& sparse);

// Gives each box its two borders, and the room for its margins and title.
void add_borders(const LayoutInput& input, SparseGraph& sparse);

// Makes the nodes' segments and runs those steps. It adds layers for labels, and spare layers at both ends of
// each column for connectors. A leaf that a cut would separate from its only neighbour moves into such a
// spare layer, and so needs no connector.
SparseGraph make_sparse_graph(const LayoutInput& input, const Degrees& degrees, const Layering& layering,
                              const std::vector<int>& column_firsts, double bundling);

inline bool has_label(const LayoutInput& input, EdgeId e) {
  return !input.label_size.empty() && input.label_size[e].width > 0 && input.label_size[e].height > 0;
}

inline bool is_port_loop(const LayoutInput& input, const Leg& leg) {
  return leg.segment[0] == leg.segment[1] &&
         (value_or(input.tail_port, leg.edge, {}).present || value_or(input.head_port, leg.edge, {}).present);
}

// Turns an offset in the final drawing into one in the upright drawing.
inline Point upright_offset(Point p, Direction direction) {
  switch (direction) {
    case Direction::kUp:
      return {p.x, -p.y};
    case Direction::kRight:
      return {p.y, p.x};
    case Direction::kLeft:
      return {p.y, -p.x};
    default:
      return p;
  }
}

// The numbers of the terminals at which the edges of one `trunk_class` leave a segment together, and arrive
// together.
inline int departure_terminal(const LayoutInput& input, EdgeId e) {
  return 2 * (value_or(input.trunk_class, e, 0) & 0x3fffffff);
}
inline int arrival_terminal(const LayoutInput& input, EdgeId e) { return departure_terminal(input, e) + 1; }

// Whether an edge should share a trunk with the other edges into its head, rather than with those out of its
// tail. The arguments count the candidates at each end.
inline bool gathers(int at_tail, int at_head) { return at_head >= 3 && at_head > 2 * at_tail; }

}  // namespace opweave::layered
