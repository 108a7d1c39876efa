// Writes each edge's path, and the centres of nodes and labels, in the drawing's final coordinates.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/layout/layered/passes/route.h"

namespace opweave::layered {

// Writes as many steps as it has room for, and counts them all. Takes upright points within a column.
struct Pen {
  Point* points;
  std::uint8_t* steps;
  std::uint32_t room;
  Turning turning;
  bool rounded;
  Length shift = 0;
  std::uint32_t count = 0;
  Point at = {};
  bool shared = false;

  OPWEAVE_HOST_DEVICE void put(Point p, Step step) {
    if (count < room) {
      points[count] = turning({p.x + shift, p.y});
      steps[count] = shared ? step | kShared : step;
    }
    ++count;
    at = p;
  }
  OPWEAVE_HOST_DEVICE void line(Point p) {
    if (p.x != at.x || p.y != at.y) put(p, kLine);
  }
  OPWEAVE_HOST_DEVICE void curve(Point first, Point second, Point end) {
    if (!rounded) return line(end);
    put(first, kControl);
    put(second, kControl);
    put(end, kCurve);
  }

  // Goes to `corner`, and leaves it in the direction (dx, dy), which is at right angles.
  OPWEAVE_HOST_DEVICE void bend(Point corner, int dx, int dy, Length radius,
                                bool approach_is_shared = false) {
    if (!rounded) radius = 0;
    const int in_x = sign(corner.x - at.x), in_y = sign(corner.y - at.y);
    const Length handle = radius * 45 / 100;
    const bool was_shared = shared;
    shared |= approach_is_shared;
    line({corner.x - in_x * radius, corner.y - in_y * radius});
    shared = was_shared;
    if (radius > 0)
      curve({corner.x - in_x * handle, corner.y - in_y * handle},
            {corner.x + dx * handle, corner.y + dy * handle},
            {corner.x + dx * radius, corner.y + dy * radius});
  }

  OPWEAVE_HOST_DEVICE static int sign(Length value) { return (value > 0) - (value < 0); }
};

// Where things ended up.
struct Routed {
  Placed placed;
  const Row* rows;
  Turning turning;

  // Upright, and within its column.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Point centre(int block) const {
    return {placed.x[placed.top_item[block]], row(block).centre};
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE const Row& row(int block) const {
    return rows[placed.grid.blocks[block].first_layer];
  }
};

struct LocateBlock {
  Routed routed;
  Point* centre;

  OPWEAVE_HOST_DEVICE void operator()(int block) const {
    const Point p = routed.centre(block);
    centre[block] = routed.turning({p.x + routed.row(block).shift, p.y});
  }
};

// With no `points`, it writes each edge's number of points to `first_point`. Otherwise it reads from
// there where each edge starts.
struct DrawEdge {
  Routed routed;
  const int *first_leg, *itinerary;
  const Wire* wires;
  const Jog* jogs;
  const int* outermost_jog;
  EdgeShape shape;
  std::uint32_t* first_point = nullptr;
  Point* points = nullptr;
  std::uint8_t* steps = nullptr;

  OPWEAVE_HOST_DEVICE void operator()(EdgeId e) const {
    if (points == nullptr) {
      first_point[e] = draw(e, nullptr, nullptr, 0);
    } else {
      draw(e, points + first_point[e], steps + first_point[e], UINT32_MAX);
    }
  }

  // Returns the edge's number of points, and writes as many as there is room for.
  OPWEAVE_HOST_DEVICE std::uint32_t draw(EdgeId e, Point* to_points, std::uint8_t* to_steps,
                                         std::uint32_t room) const {
    Pen pen{to_points, to_steps, room, routed.turning, shape == EdgeShape::kCurved};
    for (int i = first_leg[e], previous = kNone; i < first_leg[e + 1]; ++i) {
      const Leg& leg = routed.placed.legs[itinerary[i]];
      pen.shift = routed.row(leg.block[0]).shift;
      pen.shared = false;
      const Step arrival = previous == kNone ? kStart : previous == leg.block[0] ? kLine : kJump;
      if (leg.block[0] == leg.block[1]) {
        draw_loop(leg, pen);
      } else if (wires[leg.link[0]].course == Course::kAcross) {
        draw_across(leg, arrival, pen);
      } else {
        draw_leg(leg, arrival, leg.edge != e, pen);
      }
      previous = leg.block[1];
    }
    return pen.count;
  }

  void prefetch(EdgeId e) const {
    const Placed& placed = routed.placed;
    for (int i = first_leg[e]; i < first_leg[e + 1]; ++i) {
      const Leg& leg = placed.legs[itinerary[i]];
      for (const int end : {0, 1}) {
        __builtin_prefetch(wires + most(leg.link[end], 0));
        __builtin_prefetch(placed.x + placed.top_item[leg.block[end]]);
      }
    }
  }

 private:
  static constexpr Length kRadius = 110, kHookRadius = 60, kTallestCurve = 3 * kInch;

  [[nodiscard]] OPWEAVE_HOST_DEVICE const Block& block(int b) const { return routed.placed.grid.blocks[b]; }

  // Half the chord of an outline with half-axes `across` and `along`, at `offset` across from its centre.
  OPWEAVE_HOST_DEVICE static Length half_chord(Outline outline, Length across, Length along, Length offset) {
    if (outline == Outline::kBox || across == 0) return along;
    const int share = magnitude(offset) >= across
                          ? 1024
                          : static_cast<int>(std::int64_t{magnitude(offset)} * 1024 / across);
    // Below 2^24, the floor of a float's root is that of the exact one.
    const int left = outline == Outline::kEllipse
                         ? static_cast<int>(sqrtf(static_cast<float>(1024 * 1024 - share * share)))
                         : 1024 - share;
    return static_cast<Length>(std::int64_t{along} * left / 1024);
  }

  // The point of a block's outline that lies at `x`, on its top (-1) or bottom (1).
  [[nodiscard]] OPWEAVE_HOST_DEVICE Point rim(int b, Length x, int side) const {
    const Point centre = routed.centre(b);
    const Block& node = block(b);
    if (node.part == Part::kLabel) return centre;
    return {x, centre.y +
                   side * half_chord(node.outline, node.size.width / 2, node.size.height / 2, x - centre.x)};
  }

  OPWEAVE_HOST_DEVICE void draw_loop(const Leg& leg, Pen& pen) const {
    const Point centre = routed.centre(leg.block[0]);
    const Block& node = block(leg.block[0]);
    const Length half = node.size.height / 2;
    const auto rise = static_cast<Length>(std::int64_t{half} * leg.offset / (leg.offset + 350));
    const Length x = centre.x + half_chord(node.outline, half, node.size.width / 2, rise);
    const Length far = centre.x + node.size.width / 2 + leg.offset, bulge = least(half, rise * 3 / 2);
    pen.rounded = true;
    pen.put({x, centre.y - rise}, kStart);
    pen.curve({(x + far) / 2, centre.y - bulge}, {far, centre.y - bulge}, {far, centre.y});
    pen.curve({far, centre.y + bulge}, {(x + far) / 2, centre.y + bulge}, {x, centre.y + rise});
  }

  OPWEAVE_HOST_DEVICE void draw_across(const Leg& leg, Step arrival, Pen& pen) const {
    const Point from = routed.centre(leg.block[0]), to = routed.centre(leg.block[1]);
    const int way = Pen::sign(to.x - from.x);
    pen.put({from.x + way * (block(leg.block[0]).size.width / 2), from.y}, arrival);
    pen.put({to.x - way * (block(leg.block[1]).size.width / 2), to.y}, kLine);
  }

  // Crosses the gap below `layer`, downwards (1) or upwards (-1).
  OPWEAVE_HOST_DEVICE void cross(int link, int layer, int heading, Pen& pen) const {
    const Wire& wire = wires[link];
    const int near = heading > 0 ? kAbove : kBelow;
    const Length from = wire.x[near], to = wire.x[1 - near];
    if (from == to) return;
    const Length* const zone = routed.rows[layer].zone;
    if (wire.course != Course::kDirect) return run_bus(wire, zone, from, to, heading, pen);
    // In a gap that has grown tall for its tracks, a curve keeps to the middle.
    const Length spare = most(zone[1] - zone[0] - kTallestCurve, 0) / 2 * heading;
    const Length start = zone[near] + spare, end = zone[1 - near] - spare, handle = (end - start) * 2 / 5;
    pen.line({from, start});
    pen.curve({from, start + handle}, {to, end - handle}, {to, end});
  }

  // `heading` is the way in which the path goes on.
  OPWEAVE_HOST_DEVICE static void run_bus(const Wire& wire, const Length* zone, Length from, Length to,
                                          int heading, Pen& pen) {
    const Length y = zone[0] + static_cast<Length>(std::int64_t{zone[1] - zone[0]} * wire.level / kWholeZone);
    const Length radius = least(least(+kRadius, magnitude(to - from) / 2), least(y - zone[0], zone[1] - y));
    pen.bend({from, y}, Pen::sign(to - from), 0, radius);
    pen.bend({to, y}, 0, heading, radius, wire.course == Course::kFollower);
  }

  // The corners between a berth and the upright part of its leg, from the berth outwards. Returns how many.
  OPWEAVE_HOST_DEVICE int hook(const Leg& leg, int end, int side, Point* corners) const {
    const Berth& berth = routed.placed.berths[leg.berth[end]];
    const Point centre = routed.centre(leg.block[end]);
    corners[0] = {centre.x + berth.at.x, centre.y + berth.at.y};
    if (berth.approach == Berth::kDirect) return 1;
    corners[1] = {centre.x + berth.pin, corners[0].y};
    if (berth.approach == Berth::kFromSide) return 2;
    const Length behind = centre.y - side * (block(leg.block[end]).size.height / 2 + 140);
    corners[1] = {corners[0].x, behind};
    corners[2] = {centre.x + berth.pin, behind};
    return 3;
  }

  OPWEAVE_HOST_DEVICE void draw_leg(const Leg& leg, Step arrival, bool all_shared, Pen& pen) const {
    const int layer[2] = {block(leg.block[0]).first_layer, block(leg.block[1]).first_layer};
    const bool flat = layer[0] == layer[1];
    const int heading = layer[1] < layer[0] ? -1 : 1, near = heading > 0 ? kAbove : kBelow;
    const int side[2] = {heading, flat ? 1 : -heading};
    const Length x[2] = {wires[leg.link[flat]].x[near], wires[leg.link[1]].x[1 - near]};
    Point corners[2][3];
    int count[2] = {1, 1};
    for (int end = 0; end < 2; ++end) {
      corners[end][0] = rim(leg.block[end], x[end], side[end]);
      if (leg.berth[end] != kNone) count[end] = hook(leg, end, side[end], corners[end]);
    }

    if (arrival != kLine) pen.put(corners[0][0], arrival);
    pen.shared = all_shared;
    if (shape != EdgeShape::kStraight || flat) {
      for (int i = 1; i < count[0]; ++i)
        i + 1 < count[0] ? pen.bend(corners[0][i], Pen::sign(x[0] - pen.at.x), 0, kHookRadius)
                         : pen.bend(corners[0][i], 0, heading, kHookRadius);
      if (flat) {
        run_bus(wires[leg.link[0]], routed.rows[layer[0]].zone, x[0], x[1], -1, pen);
      } else {
        travel(leg, layer[0] - near, layer[1] - 1 + near, heading, pen);
      }
      for (int i = count[1] - 1; i > 0; --i)
        pen.bend(corners[1][i], Pen::sign(corners[1][i - 1].x - corners[1][i].x),
                 Pen::sign(corners[1][i - 1].y - corners[1][i].y), kHookRadius);
    }
    const bool has_one_point = pen.count == 1;
    has_one_point ? pen.put(corners[1][0], kLine) : pen.line(corners[1][0]);
  }

  // From the gap below layer `first` to the gap below `last`, along the leg's lane.
  OPWEAVE_HOST_DEVICE void travel(const Leg& leg, int first, int last, int heading, Pen& pen) const {
    const bool all_shared = pen.shared;
    const int near = heading > 0 ? kAbove : kBelow;
    pen.shared |= leg.shared_end == 0;
    cross(leg.link[0], first, heading, pen);
    if (leg.lane == kNone) return;
    const Length lane_x = wires[leg.link[0]].x[1 - near];
    if (leg.shared_end == 1) {
      pen.line({lane_x, routed.rows[first].zone[1 - near]});
      pen.shared = true;
    }
    if (block(leg.lane).part == Part::kLane)
      for (int link = outermost_jog[2 * leg.lane + near]; link != kNone; link = jogs[link].next[1 - near])
        if ((jogs[link].layer - first) * heading > 0 && (last - jogs[link].layer) * heading > 0)
          cross(link, jogs[link].layer, heading, pen);
    if (leg.shared_end == 0) {
      pen.line({wires[leg.link[1]].x[near], routed.rows[last].zone[near]});
      pen.shared = all_shared;
    }
    cross(leg.link[1], last, heading, pen);
  }
};

}  // namespace opweave::layered
