// The route of a link is its two *terminals*, which are the points where it leaves its vertices, and how it
// crosses the gap between them. This file places the terminals, and buses.h decides the rest.
#pragma once

#include <cstdint>

#include "core/layout/layered/records.h"

namespace opweave::layered {

enum class Course : std::uint8_t {
  kDirect,  // Straight down, or a curve.
  kBus,
  kFollower,  // On a bus that a longer link draws.
  kAcross,    // A flat leg that runs straight from one node's side to the other's.
  kUnused,    // The second link of a flat leg.
};

// The height of a track is given as a share of its gap's channel, in this unit.
inline constexpr int kWholeChannel = 1 << 24;

// Whether the link is drawn through the channel of its gap.
OPWEAVE_HOST_DEVICE constexpr bool uses_channel(Course course) {
  return course != Course::kAcross && course != Course::kUnused;
}

struct LinkRoute {
  Length x[2];  // Per way: the terminal at that end.
  // For a bus, the height of its track, in units of 1/kWholeChannel of the channel. The routing keeps other
  // numbers here while it works.
  int track;
  std::uint8_t sharers[2];  // Per way: how many links share the terminal.
  Course course;
  bool hangs;  // It belongs to a flat leg, so both of its ends are above the gap.
};

// The graph with its coordinates, which is what the routing reads.
struct Placed {
  ProperView graph;
  Span<const int> slot_of_vertex, vertex_in_slot;
  Span<const Length> x;                                              // Per vertex.
  Span<const int> top_vertex, link_of_half_link_above, leg_of_link;  // As in ProperGraph.
  Span<const Leg> legs;
  Span<const PortEnd> port_ends;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int link_of(int half_link, int way) const {
    return way == kBelow ? half_link : link_of_half_link_above[half_link];
  }

  // Whether nothing but lanes and borders lies between the ends of a flat leg, not even a self-loop.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool runs_across(const Leg& leg) const {
    if (!leg.may_go_straight) return false;
    const int a = slot_of_vertex[top_vertex[leg.segment[0]]], b = slot_of_vertex[top_vertex[leg.segment[1]]];
    for (int slot = least(a, b) + 1; slot < most(a, b); ++slot)
      if (is_single_layer(graph.trait[vertex_in_slot[slot]].kind())) return false;
    return !graph.segments[leg.segment[0]].has_loop[a < b] && !graph.segments[leg.segment[1]].has_loop[b < a];
  }
};

// Spreads the terminals of a vertex's links along its top and its bottom, in the order of their far ends.
struct PlaceTerminals {
  Placed placed;
  Span<int> lists[2];  // Scratch, per way and half-link.
  Span<LinkRoute> routes;

  OPWEAVE_HOST_DEVICE void operator()(int vertex) const {
    const ProperView& graph = placed.graph;
    const SegmentKind kind = graph.trait[vertex].kind();
    for (int way = kAbove; way <= kBelow; ++way) {
      const int first = graph.first_half_link[way][vertex], count = graph.degree(vertex, way);
      if (has_outline(kind)) {
        if (count > 0) spread(vertex, way, first, count);
        continue;
      }
      for (int t = first; t < first + count; ++t) {
        const Length offset = kind == SegmentKind::kWall ? leg_of(t, way).offset : 0;
        // A wall stands for many unrelated trunks, so its degree says nothing about who shares this terminal.
        // It is only known whether the leg follows a trunk.
        set(t, way, placed.x[vertex] + offset,
            kind == SegmentKind::kWall ? 1 + (leg_of(t, way).shared_end != kNone) : count);
      }
    }
  }

  void prefetch(int vertex) const {
    const ProperView& graph = placed.graph;
    if (graph.trait[vertex].kind() == SegmentKind::kLane) return;
    __builtin_prefetch(&graph.segments[graph.segment_of_vertex[vertex]].outline);
    for (int way = kAbove; way <= kBelow; ++way) {
      for (int t = graph.first_half_link[way][vertex]; t < graph.first_half_link[way][vertex + 1]; ++t) {
        if (const int leg = placed.leg_of_link[placed.link_of(t, way)]; leg != kNone) {
          __builtin_prefetch(placed.legs[leg].segment);
          __builtin_prefetch(&placed.legs[leg].may_go_straight);
        }
      }
    }
  }

 private:
  static constexpr Length kTerminalGap = 160;

  [[nodiscard]] OPWEAVE_HOST_DEVICE const Leg& leg_of(int half_link, int way) const {
    return placed.legs[placed.leg_of_link[placed.link_of(half_link, way)]];
  }

  OPWEAVE_HOST_DEVICE void set(int half_link, int way, Length x, int sharers) const {
    LinkRoute& route = routes[placed.link_of(half_link, way)];
    route.x[1 - way] = x;
    route.sharers[1 - way] = static_cast<std::uint8_t>(least(sharers, 255));
    if (way == kBelow) route.course = Course::kDirect, route.hangs = false;
  }

  // The x towards which a link heads: that of its far end, or for a flat leg that of the other node.
  [[nodiscard]] OPWEAVE_OUTLINED Length aim(int segment, int half_link, int way) const {
    const int other = placed.graph.half_links[way][half_link].other;
    const SegmentKind kind = placed.graph.trait[other].kind();
    if (kind != SegmentKind::kFlatEdge && kind != SegmentKind::kWall) return placed.x[other];
    const Leg& leg = leg_of(half_link, way);
    return kind == SegmentKind::kWall ? placed.x[other] + leg.offset
                                      : placed.x[placed.top_vertex[leg.segment[leg.segment[0] == segment]]];
  }

  // Places the only terminal on one side of a vertex. If the link is nearly upright, one of its ends yields
  // to make it exactly so. That is the head, unless the other end is a lane or a label.
  [[nodiscard]] OPWEAVE_OUTLINED Length place_lone_terminal(int vertex, int half_link, int way, Length wish,
                                                            Length reach) const {
    const ProperView& graph = placed.graph;
    const bool is_tail = leg_of(half_link, way).segment[0] == graph.segment_of_vertex[vertex];
    const bool yields = !is_tail || !has_outline(graph.trait[graph.half_links[way][half_link].other].kind());
    const Length away = wish - placed.x[vertex];
    return placed.x[vertex] + limit(magnitude(away) > 2 * reach ? away / 3
                                    : yields                    ? away
                                                                : 0,
                                    -reach, reach);
  }

  OPWEAVE_OUTLINED void spread(int vertex, int way, int first, int count) const {
    const int segment = placed.graph.segment_of_vertex[vertex];
    const Length centre = placed.x[vertex];
    const Segment& shape = placed.graph.segments[segment];
    const Length reach = reach_of_terminals(shape);
    const auto terminal_of = [&](int half_link) {
      const Leg& leg = leg_of(half_link, way);
      return leg.terminal[leg.segment[0] != segment];
    };
    const auto aim_of = [&](int half_link) { return aim(segment, half_link, way); };

    const Span<int> list = lists[way].subspan(first, count);
    int listed = 0;
    for (int t = first; t < first + count; ++t) {
      const Leg& leg = leg_of(t, way);
      if (const int port_end = leg.port_end[leg.segment[0] != segment]; port_end != kNone) {
        set(t, way, centre + placed.port_ends[port_end].terminal, 1);
      } else if (placed.runs_across(leg)) {
        set(t, way, centre, 1);
      } else {
        list[listed++] = t;
      }
    }
    if (listed == 0) return;
    if (listed == 1)
      return set(list[0], way, place_lone_terminal(vertex, list[0], way, aim_of(list[0]), reach), 1);
    // All links of one terminal get the same aim: the point between their far ends that is nearest to the
    // centre. Until the terminal is placed, the route's x holds that aim.
    const auto aim_for = [&](int half_link) -> Length& {
      return routes[placed.link_of(half_link, way)].x[1 - way];
    };
    const auto terminal_end = [&](int i) {
      const int terminal = terminal_of(list[i]);
      do ++i;
      while (i < listed && terminal != kOwnTerminal && terminal_of(list[i]) == terminal);
      return i;
    };
    sort_span(list.subspan(0, listed), [&](int a, int b) {
      return terminal_of(a) != terminal_of(b) ? terminal_of(a) < terminal_of(b) : a < b;
    });
    int terminals = 0;
    for (int i = 0, end = 0; i < listed; i = end, ++terminals) {
      end = terminal_end(i);
      Length low = INT32_MAX, high = INT32_MIN;
      for (int k = i; k < end; ++k) {
        const Length x = aim_of(list[k]);
        low = least(low, x), high = most(high, x);
      }
      for (int k = i; k < end; ++k) aim_for(list[k]) = limit(centre, low, high);
    }
    if (terminals == 1) {
      const Length x = place_lone_terminal(vertex, list[0], way, aim_for(list[0]), reach);
      for (int i = 0; i < listed; ++i) set(list[i], way, x, listed);
      return;
    }
    sort_span(list.subspan(0, listed), [&](int a, int b) {
      return aim_for(a) != aim_for(b)           ? aim_for(a) < aim_for(b)
             : terminal_of(a) != terminal_of(b) ? terminal_of(a) < terminal_of(b)
                                                : a < b;
    });
    const Length gap = least(kTerminalGap, 2 * reach / most(terminals - 1, 1));
    Length floor = centre - reach;
    for (int i = 0, end = 0; i < listed; i = end, --terminals) {
      end = terminal_end(i);
      // Terminals with the same aim are spread evenly to both sides of it.
      int alike = 0;
      while (end + alike < listed && alike < 8 && aim_for(list[end + alike]) == aim_for(list[i])) ++alike;
      const Length x =
          limit(aim_for(list[i]) - alike * gap / 2, floor, centre + reach - (terminals - 1) * gap);
      for (int k = i; k < end; ++k) set(list[k], way, x, end - i);
      floor = x + gap;
    }
  }
};

// Joins the two links of a flat leg into one that hangs below their layer.
struct RouteFlatLeg {
  Placed placed;
  Span<LinkRoute> routes;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const Leg& leg = placed.legs[i];
    if (leg.lane == kNone || placed.graph.segments[leg.lane].kind != SegmentKind::kFlatEdge) return;
    const Length from = routes[leg.link[0]].x[kAbove], to = routes[leg.link[1]].x[kAbove];
    routes[leg.link[0]] = {.x = {least(from, to), most(from, to)},
                           .track = kWholeChannel / 2,
                           .sharers = {0, 0},
                           .course = placed.runs_across(leg) ? Course::kAcross : Course::kBus,
                           .hangs = true};
    routes[leg.link[1]] = {
        .x = {from, to}, .track = 0, .sharers = {0, 0}, .course = Course::kUnused, .hangs = true};
  }
};

// A place at which a lane moves sideways. A lane's doglegs form a doubly linked list, so that a path can pass
// along a lane without visiting each of its layers.
struct Dogleg {
  int layer;
  int next[2];  // Per way.
};

struct FindDoglegs {
  Placed placed;
  Span<Dogleg> doglegs;  // Per link.
  Span<int> outermost;   // Per segment and way: its topmost and its lowest dogleg.

  OPWEAVE_HOST_DEVICE void operator()(int segment) const {
    const ProperView& graph = placed.graph;
    if (graph.segments[segment].kind != SegmentKind::kLane) return;
    int first = kNone, last = kNone;
    for (int vertex = placed.top_vertex[segment], l = graph.segments[segment].first_layer;
         graph.trait[vertex].continues(kBelow); ++l) {
      const int link = graph.first_half_link[kBelow][vertex], next = graph.half_links[kBelow][link].other;
      if (placed.x[next] != placed.x[vertex]) {
        doglegs[link] = {.layer = l, .next = {last, kNone}};
        (last == kNone ? first : doglegs[last].next[kBelow]) = link;
        last = link;
      }
      vertex = next;
    }
    outermost[2 * segment + kAbove] = first;
    outermost[2 * segment + kBelow] = last;
  }

  void prefetch(int segment) const {
    if (placed.graph.segments[segment].kind != SegmentKind::kLane) return;
    const int vertex = placed.top_vertex[segment];
    __builtin_prefetch(&placed.x[vertex]);
    __builtin_prefetch(&placed.graph.trait[vertex]);
    __builtin_prefetch(&placed.graph.first_half_link[kBelow][vertex]);
  }
};

}  // namespace opweave::layered
