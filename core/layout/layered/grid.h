// The records that the host prepares and the passes of every back end read.
//
// A *block* is anything rigid and upright: a node, a lane that carries long edges past some layers, one
// side of a group's box. It has an *item* in each layer that it reaches, and a *link* joins items of
// neighbouring layers. An edge travels along one or more *legs*.
//
//     layer 0     [a]             a -> b is one link
//                 / \             a -> c and a -> d share a lane of two items, which is their trunk
//     layer 1   [b]  |
//                |  /|
//     layer 2   [c]  |
//                 \ /
//     layer 3     [d]
#pragma once

#include <cstdint>

#include "core/layout/layout.h"
#include "core/layout/portable.h"

namespace opweave::layered {

OPWEAVE_HOST_DEVICE constexpr bool is_sideways(Direction direction) {
  return direction == Direction::kRight || direction == Direction::kLeft;
}

enum class Part : std::uint8_t {
  kNode,
  kConnector,
  kLabel,  // The edge passes on its left.
  kTurn,   // Stands, one layer down, for an edge between two nodes of a layer.
  kLane,
  kOpen,  // The left side of a box. The next block is its right side.
  kClose,
  kWall,  // Stands for all the lanes that run outside the drawing, on one side.
};

// In a folded drawing, nothing of the right half is to the left of anything of the left half.
enum class Side : std::uint8_t { kEither, kLeft, kRight };

struct Block {
  int first_layer = 0, last_layer = 0;
  Length left = 0, right = 0;  // The room that it needs on each side of its x.
  Size size;                   // What is drawn. For kOpen, the box's least width.
  int box = kNone;
  Part part = Part::kNode;
  Side side = Side::kEither;
  Outline outline = Outline::kBox;
  bool guards_title = false;  // For kOpen: links from above keep out of its least width.
  bool climbs = false;        // For kLane: its edges run upwards.
};

// Indexes the two neighbouring layers, and the two ends of a link.
enum Way : std::uint8_t { kAbove, kBelow };

// What the ordering asks about an item, in one byte.
struct Trait {
  std::uint8_t bits;

  static Trait of(Part part, Side side, bool continues_above, bool continues_below) {
    return {static_cast<std::uint8_t>(static_cast<int>(part) | static_cast<int>(side) << 3 |
                                      continues_above << 5 | continues_below << 6)};
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE Part part() const { return static_cast<Part>(bits & 7U); }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Side side() const { return static_cast<Side>(bits >> 3U & 3U); }
  // If its block goes on that way, its first tie that way leads to the block's next item.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool continues(int way) const { return (bits >> (5 + way) & 1) != 0; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_border() const {
    return part() == Part::kOpen || part() == Part::kClose;
  }
};

inline constexpr int kCrossingCost = 64;
inline constexpr std::uint16_t kMiddleRank = 0x8000;
// A link to a port has this stiffness, and its rank is the port's place across the node's `left` room.
inline constexpr std::uint8_t kPortStiffness = kCrossingCost;

// A link, as one of its ends sees it.
struct Tie {
  int other;
  std::uint16_t rank;      // Where along the other item the link would like to arrive, from the left.
  std::uint8_t stiffness;  // The cost of arriving out of that order.
  std::uint8_t pull;       // How much it wants to be vertical.
};

// Where a leg meets a node that names a port. Relative to the node's centre.
struct Berth {
  enum Approach : std::uint8_t { kDirect, kFromSide, kRoundTheBack };
  Point at;
  Length pin = 0;  // The x at which the leg leaves the node's layer.
  Approach approach = kDirect;
};

inline constexpr int kOwnPin = -1;

// The fields of two entries are for the end that the leg starts from, then the end that it leads to.
struct Leg {
  int block[2];
  EdgeId edge;  // The first edge that takes it.
  // Ends with the same number on one side of a block meet in one point, unless it is kOwnPin.
  int pin[2];
  int berth[2] = {kNone, kNone};
  int link[2] = {kNone, kNone};
  int lane = kNone;  // A lane, a wall or a turn.
  // Outside a wall: the distance from it, negative on the left. For a self-loop: how far it reaches.
  Length offset = 0;
  std::int8_t shared_end = kNone;  // The end at which another leg inks the trunk for it.
  bool may_go_straight = false;    // A flat leg that can run from side to side if nothing is between.
};

// A layer in the finished drawing, still upright.
struct Row {
  Length shift;  // Added to every x in it, and in the gap below it.
  Length centre;
  Length zone[2];  // The top and bottom of the part of the gap below in which links move sideways.
};

// Items are numbered layer by layer, and links in the order of the ties that lead down.
struct Grid {
  int layer_count;
  const int* first_item;  // Per layer, and one more.
  const Trait* trait;     // Per item.
  const int* block_of;    // Per item.
  const Block* blocks;
  const int* first_tie[2];  // Per way and item, and one more.
  const Tie* ties[2];       // Per way and link.

  [[nodiscard]] OPWEAVE_HOST_DEVICE int width(int layer) const {
    return first_item[layer + 1] - first_item[layer];
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int degree(int item, int way) const {
    return first_tie[way][item + 1] - first_tie[way][item];
  }
  // The links of the gap below `layer` start here.
  [[nodiscard]] OPWEAVE_HOST_DEVICE int first_link(int layer) const {
    return first_tie[kBelow][first_item[layer]];
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE const Tie& onward(int item, int way) const {
    return ties[way][first_tie[way][item]];
  }
};

// The layers first .. last. A pass leaves a fixed end as it is, and its neighbour shares that layer.
struct Strip {
  int first, last;
  bool first_fixed = false, last_fixed = false;
};

// The most that any strip holds.
struct StripSize {
  int layers = 0, items = 0, links = 0, width = 0;
};

// Turns the upright drawing, whose layers run down, into the direction asked for.
struct Turning {
  Direction direction;
  Length depth;  // The upright drawing's height.

  OPWEAVE_HOST_DEVICE Point operator()(Point p) const {
    const Length along = direction == Direction::kUp || direction == Direction::kLeft ? depth - p.y : p.y;
    return is_sideways(direction) ? Point{along, p.x} : Point{p.x, along};
  }
};

}  // namespace opweave::layered
