// The records that the host prepares and the passes of every back end read. The glossary in docs/layout.md
// defines all of their terms.
//
// A *segment* is anything that the layout keeps upright and moves as one: a node, a lane that carries long
// edges past some layers, or one border of a group's box. It has one *vertex* in each layer that it reaches.
// The vertices of lanes are the literature's dummy nodes. A *link* joins two vertices of neighbouring layers.
//
//     layer 0     [a]             a -> b is one link.
//                 / \             a -> c and a -> d share a lane of two vertices, which is their trunk.
//     layer 1   [b]  |
//                |  /|
//     layer 2   [c]  |
//                 \ /
//     layer 3     [d]
#pragma once

#include <cstdint>

#include "core/layout/layered/span.h"
#include "core/layout/layout.h"

namespace opweave::layered {

OPWEAVE_HOST_DEVICE constexpr bool is_sideways(Direction direction) {
  return direction == Direction::kRight || direction == Direction::kLeft;
}

enum class SegmentKind : std::uint8_t {
  kNode,
  kConnector,
  kLabel,     // An edge's label. The edge passes on its left.
  kFlatEdge,  // Stands, one layer further down, for an edge between two nodes of one layer.
  kLane,
  kLeftBorder,  // The left side of a box. The segment with the next number is its right side.
  kRightBorder,
  kWall,  // Stands for all the lanes that run outside the drawing, on one side.
};

// Whether edges end on its outline.
OPWEAVE_HOST_DEVICE constexpr bool has_outline(SegmentKind kind) {
  return kind == SegmentKind::kNode || kind == SegmentKind::kConnector;
}

// Whether segments of this kind always lie in a single layer.
OPWEAVE_HOST_DEVICE constexpr bool is_single_layer(SegmentKind kind) {
  return has_outline(kind) || kind == SegmentKind::kLabel || kind == SegmentKind::kFlatEdge;
}

// Whether it is a border or a wall, which sifting neither moves nor passes.
OPWEAVE_HOST_DEVICE constexpr bool is_barrier(SegmentKind kind) {
  return !is_single_layer(kind) && kind != SegmentKind::kLane;
}

// The half of a folded drawing that a segment belongs to. In each layer, everything of the left half is to
// the left of everything of the right half.
enum class Half : std::uint8_t { kEither, kLeft, kRight };

struct Segment {
  int first_layer = 0, last_layer = 0;
  Length left = 0, right = 0;  // The room that it needs on each side of its x.
  Size size{};                 // What is drawn. For a left border, the least width of its box.
  int box = kNone;             // The innermost box that holds it. For a border, its own box.
  SegmentKind kind = SegmentKind::kNode;
  Half half = Half::kEither;
  Outline outline = Outline::kBox;
  // For a left border: the Way of the side that holds the title, or kNone. The links through that side must
  // pass to the right of the title.
  std::int8_t title_way = kNone;
  bool climbs = false;                // For a lane: its edges run upwards.
  bool has_loop[2] = {false, false};  // For a node: on its left, and on its right.
};

// How far from a segment's x its links may leave it, unless they have ports.
OPWEAVE_HOST_DEVICE constexpr Length reach_of_terminals(const Segment& segment) {
  return has_outline(segment.kind) ? segment.size.width * (segment.outline == Outline::kBox ? 42 : 28) / 100
                                   : 0;
}

// An index for the two neighbouring layers of a vertex, and for the two ends of a link. The opposite of `way`
// is `1 - way`.
enum Way : std::uint8_t { kAbove, kBelow };

OPWEAVE_HOST_DEVICE constexpr int neighbouring_layer(int layer, int way) { return layer + 2 * way - 1; }

// What crossing reduction asks about a vertex, packed into one byte so that a strip fits into the cache.
//
//     bit  6                5                4 3    2 1 0
//          continues below  continues above  half   kind
struct Trait {
  std::uint8_t bits;

  OPWEAVE_HOST_DEVICE static Trait of(SegmentKind kind, Half half, bool continues_above,
                                      bool continues_below) {
    return {static_cast<std::uint8_t>(static_cast<int>(kind) | static_cast<int>(half) << 3 |
                                      continues_above << 5 | continues_below << 6)};
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE SegmentKind kind() const { return static_cast<SegmentKind>(bits & 7U); }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Half half() const { return static_cast<Half>(bits >> 3U & 3U); }
  // Whether the vertex's segment goes on that way. If so, its first half-link that way leads to the segment's
  // next vertex.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool continues(int way) const { return (bits >> (5 + way) & 1) != 0; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_border() const {
    return kind() == SegmentKind::kLeftBorder || kind() == SegmentKind::kRightBorder;
  }
};

// The unit in which an order's cost is counted, so that lesser faults can cost a fraction of a crossing.
inline constexpr int kCrossingCost = 64;

// Why a link should arrive at a certain place along a vertex. Each value is the cost of breaking that rule.
enum class OrderRule : std::uint8_t {
  kFree = 0,
  kChild = 1,    // A node's users keep the order in which they were written where that costs no crossing.
  kOperand = 2,  // So do its operands.
  kPort = kCrossingCost,  // The link ends at a port. Its port rank is then the port's exact place.
  kFlatEdge = 100,        // An edge within a layer runs from left to right.
  kOrdering = 255,        // The input asks for the order, as DOT's `ordering` does.
};

OPWEAVE_HOST_DEVICE constexpr int cost_of_breaking(OrderRule rule) { return static_cast<int>(rule); }

inline constexpr std::uint16_t kMiddlePortRank = 0x8000;

// A link, as one of its two vertices sees it.
struct HalfLink {
  int other;                // The vertex at the far end.
  std::uint16_t port_rank;  // Where along `other` the link should arrive, from 0 (left) to 0xffff (right).
  OrderRule order_rule;
  std::uint8_t weight;  // The cost of each unit by which the link leans sideways.
};

// How a leg reaches the port that its edge names. Coordinates are relative to the node's centre.
struct PortEnd {
  enum Approach : std::uint8_t { kDirect, kFromSide, kRoundTheBack };
  Point at;
  Length terminal = 0;  // The x at which the leg leaves the node's layer.
  Approach approach = kDirect;
};

// The path of a self-loop that names a port, upright and relative to its node's centre.
struct PortLoop {
  static constexpr int kMostPoints = 18;  // Two ends, and four round corners.

  Point points[kMostPoints];
  std::uint8_t steps[kMostPoints];
  int count;
  Point label;
  Length height;  // What it asks of its layer.
};

inline constexpr int kOwnTerminal = -1;

// The stretch of an edge between two stops: its nodes, its label and its connectors. In the fields with two
// entries, the first is for the end that the leg starts from, and the second for the end that it leads to.
struct Leg {
  int segment[2];
  EdgeId edge;  // The first edge that takes it.
  // Ends with the same number on the same side of a segment meet in one point, unless it is kOwnTerminal.
  int terminal[2];
  int port_end[2] = {kNone, kNone};
  int link[2] = {kNone, kNone};
  int lane = kNone;  // The segment that it runs through, if any: a lane, a wall, or that of a flat edge.
  // Outside a wall, this is the distance from it, negative on the left. For a self-loop, it is the loop's
  // reach, or the number of its PortLoop.
  Length offset = 0;
  std::int8_t shared_end = kNone;  // The end at which it follows a trunk that another leg draws.
  bool may_go_straight = false;    // A flat leg that can run from side to side if nothing is between.
  bool is_port_loop = false;
};

// The coordinates of a layer in the finished drawing, while that is still upright.
struct Row {
  Length shift;  // Moves the layer, and the gap below it, sideways into its column.
  Length centre;
  Length channel[2];  // The top and bottom of the part of the gap below in which links move sideways.
};

// A ProperGraph as the passes see it, in the memory of their machine. Vertices are numbered layer by layer. A
// link has the same number as its half-link that leads down.
struct ProperView {
  int layer_count;
  Span<const int> first_vertex;  // Per layer, and one more.
  Span<const Trait> trait;       // Per vertex.
  Span<const int> segment_of_vertex;
  Span<const Segment> segments;
  Span<const int> first_half_link[2];  // Per way and vertex, and one more.
  Span<const HalfLink> half_links[2];  // Per way and link.

  [[nodiscard]] OPWEAVE_HOST_DEVICE int width(int layer) const {
    return first_vertex[layer + 1] - first_vertex[layer];
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int degree(int vertex, int way) const {
    return first_half_link[way][vertex + 1] - first_half_link[way][vertex];
  }
  // The first of the links in the gap below `layer`.
  [[nodiscard]] OPWEAVE_HOST_DEVICE int first_link(int layer) const {
    return first_half_link[kBelow][first_vertex[layer]];
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE const HalfLink& first_half_link_of(int vertex, int way) const {
    return half_links[way][first_half_link[way][vertex]];
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE const Segment& segment_of(int vertex) const {
    return segments[segment_of_vertex[vertex]];
  }
};

// The layers from `first` to `last`, which one task works on. A fixed end is a layer that the task shares
// with the neighbouring strip, and which it therefore reads but does not change.
struct Strip {
  int first, last;
  bool first_fixed = false, last_fixed = false;
  bool is_wide = false;  // Many threads work on one of its layers at a time.
};

// The most that any strip holds, from which a task knows how much scratch memory to take.
struct StripSize {
  int layers = 0, vertices = 0, links = 0;
  int width = 0;     // The vertices of one layer.
  int segments = 0;  // Those that begin in the strip.
};

// Maps the upright drawing, whose layers run downwards, to the direction that the input asks for.
struct Orientation {
  Direction direction;
  Length depth;  // The upright drawing's height.

  OPWEAVE_HOST_DEVICE Point operator()(Point p) const {
    const Length along = direction == Direction::kUp || direction == Direction::kLeft ? depth - p.y : p.y;
    return is_sideways(direction) ? Point{along, p.x} : Point{p.x, along};
  }
};

}  // namespace opweave::layered
