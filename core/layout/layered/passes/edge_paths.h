// Writes each edge's path, and the centres of nodes and labels, in the drawing's final coordinates.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/layout/layered/passes/edge_routing.h"

namespace opweave::layered {

// Appends steps to a path. It takes upright points within a column, and writes them in the drawing's final
// coordinates. When its arrays are full it goes on counting, so a pen with empty arrays measures a path.
struct Pen {
  Span<Point> points;
  Span<std::uint8_t> steps;
  Orientation orientation;
  bool rounded;
  Length shift = 0;
  std::uint32_t count = 0;
  Point at = {};
  bool shared = false;

  OPWEAVE_OUTLINED void put(Point p, Step step) {
    if (count < static_cast<std::uint32_t>(points.size())) {
      points[count] = orientation({p.x + shift, p.y});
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
  OPWEAVE_OUTLINED void bend(Point corner, int dx, int dy, Length radius, bool approach_is_shared = false) {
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

// The placed graph, and the final coordinates of its layers.
struct Routed {
  Placed placed;
  Span<const Row> rows;
  Orientation orientation;

  // The centre of a segment's top vertex, upright and within its column.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Point centre(int segment) const {
    return {placed.x[placed.top_vertex[segment]], row(segment).centre};
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE const Row& row(int segment) const {
    return rows[placed.graph.segments[segment].first_layer];
  }
};

struct LocateSegment {
  Routed routed;
  Span<Point> centre;

  OPWEAVE_HOST_DEVICE void operator()(int segment) const {
    const Point p = routed.centre(segment);
    centre[segment] = routed.orientation({p.x + routed.row(segment).shift, p.y});
  }
};

// Draws the path of any edge.
struct EdgePaths {
  Routed routed;
  Span<const int> first_leg, itinerary;  // As in SparseGraph.
  Span<const PortLoop> port_loops;
  Span<const LinkRoute> routes;
  Span<const Dogleg> doglegs;
  Span<const int> outermost_dogleg;
  EdgeShape shape;

  // Returns the edge's number of points, and writes as many as there is room for.
  OPWEAVE_HOST_DEVICE std::uint32_t draw(EdgeId e, Span<Point> points, Span<std::uint8_t> steps) const {
    Pen pen{.points = points,
            .steps = steps,
            .orientation = routed.orientation,
            .rounded = shape == EdgeShape::kCurved};
    for (int i = first_leg[e], previous = kNone; i < first_leg[e + 1]; ++i) {
      const Leg& leg = routed.placed.legs[itinerary[i]];
      pen.shift = routed.row(leg.segment[0]).shift;
      pen.shared = false;
      const Step arrival = previous == kNone ? kStart : previous == leg.segment[0] ? kLine : kJump;
      if (leg.is_port_loop) {
        draw_port_loop(leg, pen);
      } else if (leg.segment[0] == leg.segment[1]) {
        draw_loop(leg, pen);
      } else if (routes[leg.link[0]].course == Course::kAcross) {
        draw_across(leg, arrival, pen);
      } else {
        draw_leg(leg, arrival, leg.edge != e, pen);
      }
      previous = leg.segment[1];
    }
    return pen.count;
  }

  void prefetch(EdgeId e) const {
    const Placed& placed = routed.placed;
    for (int i = first_leg[e]; i < first_leg[e + 1]; ++i) {
      const Leg& leg = placed.legs[itinerary[i]];
      for (const int end : {0, 1}) {
        __builtin_prefetch(routes.data() + most(leg.link[end], 0));
        __builtin_prefetch(&placed.x[placed.top_vertex[leg.segment[end]]]);
      }
    }
  }

 private:
  static constexpr Length kRadius = 110, kHookRadius = 60, kTallestCurve = 3 * kInch;

  [[nodiscard]] OPWEAVE_HOST_DEVICE const Segment& segment(int b) const {
    return routed.placed.graph.segments[b];
  }

  // Half the chord of an outline with half-axes `across` and `along`, at `offset` across from its centre.
  OPWEAVE_OUTLINED static Length half_chord(Outline outline, Length across, Length along, Length offset) {
    if (outline == Outline::kBox || across == 0) return along;
    const int share = magnitude(offset) >= across
                          ? 1024
                          : static_cast<int>(std::int64_t{magnitude(offset)} * 1024 / across);
    // Below 2^24, the floor of a float's square root is that of the exact one, so every back end gets the
    // same number.
    const int left = outline == Outline::kEllipse
                         ? static_cast<int>(sqrtf(static_cast<float>(1024 * 1024 - share * share)))
                         : 1024 - share;
    return static_cast<Length>(std::int64_t{along} * left / 1024);
  }

  // The point of a segment's outline that lies at `x`, on its top (-1) or bottom (1).
  [[nodiscard]] OPWEAVE_HOST_DEVICE Point outline_point(int b, Length x, int side) const {
    const Point centre = routed.centre(b);
    const Segment& node = segment(b);
    if (node.kind == SegmentKind::kLabel) return centre;
    return {x, centre.y +
                   side * half_chord(node.outline, node.size.width / 2, node.size.height / 2, x - centre.x)};
  }

  OPWEAVE_HOST_DEVICE void draw_loop(const Leg& leg, Pen& pen) const {
    const Point centre = routed.centre(leg.segment[0]);
    const Segment& node = segment(leg.segment[0]);
    const Length half_height = node.size.height / 2;
    const auto rise = static_cast<Length>(std::int64_t{half_height} * leg.offset / (leg.offset + 350));
    const Length x = centre.x + half_chord(node.outline, half_height, node.size.width / 2, rise);
    const Length far = centre.x + node.size.width / 2 + leg.offset, bulge = least(half_height, rise * 3 / 2);
    pen.rounded = true;
    pen.put({x, centre.y - rise}, kStart);
    pen.curve({(x + far) / 2, centre.y - bulge}, {far, centre.y - bulge}, {far, centre.y});
    pen.curve({far, centre.y + bulge}, {(x + far) / 2, centre.y + bulge}, {x, centre.y + rise});
  }

  OPWEAVE_HOST_DEVICE void draw_port_loop(const Leg& leg, Pen& pen) const {
    const Point centre = routed.centre(leg.segment[0]);
    const PortLoop& loop = port_loops[leg.offset];
    for (int i = 0; i < loop.count; ++i)
      pen.put({centre.x + loop.points[i].x, centre.y + loop.points[i].y}, static_cast<Step>(loop.steps[i]));
  }

  OPWEAVE_HOST_DEVICE void draw_across(const Leg& leg, Step arrival, Pen& pen) const {
    const Point from = routed.centre(leg.segment[0]), to = routed.centre(leg.segment[1]);
    const int direction = Pen::sign(to.x - from.x);
    pen.put({from.x + direction * (segment(leg.segment[0]).size.width / 2), from.y}, arrival);
    pen.put({to.x - direction * (segment(leg.segment[1]).size.width / 2), to.y}, kLine);
  }

  // Crosses the gap below `layer`, downwards (1) or upwards (-1).
  OPWEAVE_OUTLINED void cross(int link, int layer, int heading, Pen& pen) const {
    const LinkRoute& route = routes[link];
    const int near = heading > 0 ? kAbove : kBelow;
    const Length from = route.x[near], to = route.x[1 - near];
    if (from == to) return;
    const Length* const channel = routed.rows[layer].channel;
    if (route.course != Course::kDirect) return run_bus(route, channel, from, to, heading, pen);
    // In a gap that has grown tall for its tracks, a curve keeps to the middle.
    const Length spare = most(channel[1] - channel[0] - kTallestCurve, 0) / 2 * heading;
    const Length start = channel[near] + spare, end = channel[1 - near] - spare,
                 handle = (end - start) * 2 / 5;
    pen.line({from, start});
    pen.curve({from, start + handle}, {to, end - handle}, {to, end});
  }

  // `heading` is the way in which the path goes on.
  OPWEAVE_HOST_DEVICE static void run_bus(const LinkRoute& route, const Length* channel, Length from,
                                          Length to, int heading, Pen& pen) {
    const Length y =
        channel[0] + static_cast<Length>(std::int64_t{channel[1] - channel[0]} * route.track / kWholeChannel);
    const Length radius =
        least(least(+kRadius, magnitude(to - from) / 2), least(y - channel[0], channel[1] - y));
    pen.bend({from, y}, Pen::sign(to - from), 0, radius);
    pen.bend({to, y}, 0, heading, radius, route.course == Course::kFollower);
  }

  // Writes the corners that lead from a port to the upright part of its leg, starting at the port, and
  // returns how many there are. `side` is 1 if the leg leaves by the bottom of the node, and -1 if by the
  // top.
  OPWEAVE_HOST_DEVICE int hook(const Leg& leg, int end, int side, Point* corners) const {
    const PortEnd& port_end = routed.placed.port_ends[leg.port_end[end]];
    const Point centre = routed.centre(leg.segment[end]);
    corners[0] = {centre.x + port_end.at.x, centre.y + port_end.at.y};
    if (port_end.approach == PortEnd::kDirect) return 1;
    corners[1] = {centre.x + port_end.terminal, corners[0].y};
    if (port_end.approach == PortEnd::kFromSide) return 2;
    const Length behind = centre.y - side * (segment(leg.segment[end]).size.height / 2 + 140);
    corners[1] = {corners[0].x, behind};
    corners[2] = {centre.x + port_end.terminal, behind};
    return 3;
  }

  OPWEAVE_HOST_DEVICE void draw_leg(const Leg& leg, Step arrival, bool all_shared, Pen& pen) const {
    const int layer[2] = {segment(leg.segment[0]).first_layer, segment(leg.segment[1]).first_layer};
    const bool flat = layer[0] == layer[1];
    const int heading = layer[1] < layer[0] ? -1 : 1, near = heading > 0 ? kAbove : kBelow;
    const int side[2] = {heading, flat ? 1 : -heading};
    const Length x[2] = {routes[leg.link[flat]].x[near], routes[leg.link[1]].x[1 - near]};
    Point corners[2][3];
    int count[2] = {1, 1};
    for (int end = 0; end < 2; ++end) {
      corners[end][0] = outline_point(leg.segment[end], x[end], side[end]);
      if (leg.port_end[end] != kNone) count[end] = hook(leg, end, side[end], corners[end]);
    }

    if (arrival != kLine) pen.put(corners[0][0], arrival);
    pen.shared = all_shared;
    if (shape != EdgeShape::kStraight || flat) {
      for (int i = 1; i < count[0]; ++i)
        i + 1 < count[0] ? pen.bend(corners[0][i], Pen::sign(x[0] - pen.at.x), 0, kHookRadius)
                         : pen.bend(corners[0][i], 0, heading, kHookRadius);
      if (flat) {
        run_bus(routes[leg.link[0]], routed.rows[layer[0]].channel, x[0], x[1], -1, pen);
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

  // Draws the middle of a leg, along its lane, from the gap below layer `first` to the gap below layer
  // `last`.
  OPWEAVE_HOST_DEVICE void travel(const Leg& leg, int first, int last, int heading, Pen& pen) const {
    const bool all_shared = pen.shared;
    const int near = heading > 0 ? kAbove : kBelow;
    pen.shared |= leg.shared_end == 0;
    cross(leg.link[0], first, heading, pen);
    if (leg.lane == kNone) return;
    const Length lane_x = routes[leg.link[0]].x[1 - near];
    if (leg.shared_end == 1) {
      pen.line({lane_x, routed.rows[first].channel[1 - near]});
      pen.shared = true;
    }
    if (segment(leg.lane).kind == SegmentKind::kLane)
      for (int link = outermost_dogleg[2 * leg.lane + near]; link != kNone;
           link = doglegs[link].next[1 - near])
        if ((doglegs[link].layer - first) * heading > 0 && (last - doglegs[link].layer) * heading > 0)
          cross(link, doglegs[link].layer, heading, pen);
    if (leg.shared_end == 0) {
      pen.line({routes[leg.link[1]].x[near], routed.rows[last].channel[near]});
      pen.shared = all_shared;
    }
    cross(leg.link[1], last, heading, pen);
  }
};

// The device runs this twice. First it writes each edge's number of points to `first_point`, and a 0 after
// the last, ready for a scan. Then it reads from there where each edge starts, and draws it.
struct DrawEdge {
  EdgePaths paths;
  Span<std::uint32_t> first_point;  // Per edge, and one more.
  bool only_counts = false;
  Span<Point> points{};
  Span<std::uint8_t> steps{};

  OPWEAVE_HOST_DEVICE void operator()(EdgeId e) const {
    const std::uint32_t first = only_counts ? 0 : first_point[e],
                        room = only_counts ? 0 : first_point[e + 1] - first;
    const bool is_edge = e + 1 < first_point.size();
    const std::uint32_t count =
        is_edge ? paths.draw(e, points.subspan(first, room), steps.subspan(first, room)) : 0;
    if (only_counts) first_point[e] = count;
  }
};

}  // namespace opweave::layered
