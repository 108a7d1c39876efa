// Decides the course of every link: the points at which it leaves its two items, and how it gets across.
// Links that move a little are curves. Those that move far, and all that overlap them, become buses:
// horizontal runs on tracks of their own, which the links of one value or one gathering op share.
#pragma once

#include <cstdint>

#include "core/layout/layered/grid.h"

namespace opweave::layered {

enum class Course : std::uint8_t {
  kDirect,  // Straight down, or a curve.
  kBus,
  kFollower,  // On a bus that a longer link inks.
  kAcross,    // Of a flat leg that runs from side to side.
  kUnused,    // The second link of a flat leg.
};

// A track's height is a share of its gap's zone, in this unit.
inline constexpr int kWholeZone = 1 << 24;

struct Wire {
  Length x[2];  // Per way.
  int level;
  std::uint8_t crowd[2];  // Per way: the links that share the pin.
  Course course;
  bool hangs;  // A flat leg's: both of its ends are above.
};

// What the routing reads.
struct Placed {
  Grid grid;
  const int* slot_of;
  const int* item_in;
  const Length* x;
  const int *top_item, *link_of_tie_above, *leg_of_link;
  const Leg* legs;
  const Berth* berths;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int link_of(int tie, int way) const {
    return way == kBelow ? tie : link_of_tie_above[tie];
  }

  // Whether nothing but lanes and borders lies between the ends of a flat leg.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool runs_across(const Leg& leg) const {
    if (!leg.may_go_straight) return false;
    const int a = slot_of[top_item[leg.block[0]]], b = slot_of[top_item[leg.block[1]]];
    for (int slot = least(a, b) + 1; slot < most(a, b); ++slot)
      if (grid.trait[item_in[slot]].part() < Part::kLane) return false;
    // Self-loops take the right side.
    const Block& left = grid.blocks[leg.block[a < b ? 0 : 1]];
    return left.left == left.right;
  }
};

// Spreads the ends of an item's links along its top and bottom, in the order of their far ends.
struct PinItem {
  Placed placed;
  int* lists[2];  // Scratch, per way and tie.
  Wire* wires;

  OPWEAVE_HOST_DEVICE void operator()(int item) const {
    const Grid& grid = placed.grid;
    const Part part = grid.trait[item].part();
    for (int way = kAbove; way <= kBelow; ++way) {
      const int first = grid.first_tie[way][item], count = grid.degree(item, way);
      if (part <= Part::kConnector) {
        if (count > 0) spread(item, way, first, count);
        continue;
      }
      for (int t = first; t < first + count; ++t) {
        const Length offset = part == Part::kWall ? leg_of(t, way).offset : 0;
        // A trunk outside may have any number of branches, while its neighbours have nothing to do with it.
        set(t, way, placed.x[item] + offset,
            part == Part::kWall ? 1 + (leg_of(t, way).shared_end != kNone) : count);
      }
    }
  }

  void prefetch(int item) const {
    const Grid& grid = placed.grid;
    if (grid.trait[item].part() == Part::kLane) return;
    __builtin_prefetch(&grid.blocks[grid.block_of[item]].outline);
    for (int way = kAbove; way <= kBelow; ++way) {
      for (int t = grid.first_tie[way][item]; t < grid.first_tie[way][item + 1]; ++t) {
        if (const int leg = placed.leg_of_link[placed.link_of(t, way)]; leg != kNone) {
          __builtin_prefetch(placed.legs[leg].block);
          __builtin_prefetch(&placed.legs[leg].may_go_straight);
        }
      }
    }
  }

 private:
  static constexpr Length kPinGap = 160;

  [[nodiscard]] OPWEAVE_HOST_DEVICE const Leg& leg_of(int tie, int way) const {
    return placed.legs[placed.leg_of_link[placed.link_of(tie, way)]];
  }

  OPWEAVE_HOST_DEVICE void set(int tie, int way, Length x, int crowd) const {
    Wire& wire = wires[placed.link_of(tie, way)];
    wire.x[1 - way] = x;
    wire.crowd[1 - way] = static_cast<std::uint8_t>(least(crowd, 255));
    if (way == kBelow) wire.course = Course::kDirect, wire.hangs = false;
  }

  // The x of the tie's far end, or of the other node if it is a flat leg's.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Length aim(int block, int tie, int way) const {
    const int other = placed.grid.ties[way][tie].other;
    const Part part = placed.grid.trait[other].part();
    if (part != Part::kTurn && part != Part::kWall) return placed.x[other];
    const Leg& leg = leg_of(tie, way);
    return part == Part::kWall ? placed.x[other] + leg.offset
                               : placed.x[placed.top_item[leg.block[leg.block[0] == block]]];
  }

  // An edge that is nearly in line gets straightened at its head, or at whichever end has a lane.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Length place_lone_pin(int item, int tie, int way, Length wish,
                                                          Length reach) const {
    const Grid& grid = placed.grid;
    const bool is_tail = leg_of(tie, way).block[0] == grid.block_of[item];
    const bool gives_way = !is_tail || grid.trait[grid.ties[way][tie].other].part() > Part::kConnector;
    const Length away = wish - placed.x[item];
    return placed.x[item] + limit(magnitude(away) > 2 * reach ? away / 3
                                  : gives_way                 ? away
                                                              : 0,
                                  -reach, reach);
  }

  OPWEAVE_HOST_DEVICE void spread(int item, int way, int first, int count) const {
    const int block = placed.grid.block_of[item];
    const Length centre = placed.x[item];
    const Block& shape = placed.grid.blocks[block];
    const Length reach = shape.size.width * (shape.outline == Outline::kBox ? 42 : 28) / 100;
    const auto pin_of = [&](int tie) {
      const Leg& leg = leg_of(tie, way);
      return leg.pin[leg.block[0] != block];
    };
    const auto aim_of = [&](int tie) { return aim(block, tie, way); };

    int* const list = lists[way] + first;
    int listed = 0;
    for (int t = first; t < first + count; ++t) {
      const Leg& leg = leg_of(t, way);
      if (const int berth = leg.berth[leg.block[0] != block]; berth != kNone) {
        set(t, way, centre + placed.berths[berth].pin, 1);
      } else if (placed.runs_across(leg)) {
        set(t, way, centre, 1);
      } else {
        list[listed++] = t;
      }
    }
    if (listed == 0) return;
    if (listed == 1) return set(list[0], way, place_lone_pin(item, list[0], way, aim_of(list[0]), reach), 1);
    // The ties of a pin get the same aim, the point of their spread that is nearest to the centre, for now.
    const auto aim_for = [&](int tie) -> Length& { return wires[placed.link_of(tie, way)].x[1 - way]; };
    const auto pin_end = [&](int i) {
      const int pin = pin_of(list[i]);
      do ++i;
      while (i < listed && pin != kOwnPin && pin_of(list[i]) == pin);
      return i;
    };
    sort_range(list, listed,
               [&](int a, int b) { return pin_of(a) != pin_of(b) ? pin_of(a) < pin_of(b) : a < b; });
    int pins = 0;
    for (int i = 0, end = 0; i < listed; i = end, ++pins) {
      end = pin_end(i);
      Length low = INT32_MAX, high = INT32_MIN;
      for (int k = i; k < end; ++k) {
        const Length x = aim_of(list[k]);
        low = least(low, x), high = most(high, x);
      }
      for (int k = i; k < end; ++k) aim_for(list[k]) = limit(centre, low, high);
    }
    if (pins == 1) {
      const Length x = place_lone_pin(item, list[0], way, aim_for(list[0]), reach);
      for (int i = 0; i < listed; ++i) set(list[i], way, x, listed);
      return;
    }
    sort_range(list, listed, [&](int a, int b) {
      return aim_for(a) != aim_for(b) ? aim_for(a) < aim_for(b)
             : pin_of(a) != pin_of(b) ? pin_of(a) < pin_of(b)
                                      : a < b;
    });
    const Length gap = least(kPinGap, 2 * reach / most(pins - 1, 1));
    Length floor = centre - reach;
    for (int i = 0, end = 0; i < listed; i = end, --pins) {
      end = pin_end(i);
      // Parallel links straddle their common aim.
      int alike = 0;
      while (end + alike < listed && alike < 8 && aim_for(list[end + alike]) == aim_for(list[i])) ++alike;
      const Length x = limit(aim_for(list[i]) - alike * gap / 2, floor, centre + reach - (pins - 1) * gap);
      for (int k = i; k < end; ++k) set(list[k], way, x, end - i);
      floor = x + gap;
    }
  }
};

// Joins the two links of a flat leg into one that hangs below their layer.
struct RouteFlatLeg {
  Placed placed;
  Wire* wires;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const Leg& leg = placed.legs[i];
    if (leg.lane == kNone || placed.grid.blocks[leg.lane].part != Part::kTurn) return;
    const Length from = wires[leg.link[0]].x[kAbove], to = wires[leg.link[1]].x[kAbove];
    wires[leg.link[0]] = {{least(from, to), most(from, to)},
                          kWholeZone / 2,
                          {0, 0},
                          placed.runs_across(leg) ? Course::kAcross : Course::kBus,
                          true};
    wires[leg.link[1]] = {{from, to}, 0, {0, 0}, Course::kUnused, true};
  }
};

// Ensures: buses that overlap have different tracks, stacked so that links which need not cross do not.
struct RouteGap {
  Grid grid;
  Wire* wires;
  int *lists, *floors;  // Scratch, per link.
  int* tracks;          // Per layer: how many the gap below it needs.
  Length layer_gap;
  EdgeShape shape;

  OPWEAVE_HOST_DEVICE void operator()(int layer) const {
    const int first = grid.first_link(layer), end = grid.first_link(layer + 1);
    int* const list = lists + first;
    int count = 0;
    for (int link = first; link < end; ++link)
      if (wires[link].x[0] != wires[link].x[1] && wires[link].course < Course::kAcross) list[count++] = link;
    sort_range(list, count, [&](int a, int b) { return low(a) != low(b) ? low(a) < low(b) : a < b; });
    tracks[layer] = 0;
    for (int i = 0, next = 0; i < count; i = next) {
      int furthest = list[i];
      for (next = i + 1; next < count && low(list[next]) < high(furthest) + kApart; ++next) {
        // Two links that leave one pin in opposite directions are not in each other's way.
        if (low(list[next]) == high(furthest) && rightwards(list[next]) != rightwards(furthest)) break;
        if (high(list[next]) > high(furthest)) furthest = list[next];
      }
      if (!can_curve(list + i, next - i))
        tracks[layer] = most(tracks[layer], lay_tracks(list + i, next - i, floors + first));
    }
  }

 private:
  static constexpr Length kApart = 40;
  static constexpr int kMostTracks = 20'000;

  [[nodiscard]] OPWEAVE_HOST_DEVICE Length low(int link) const {
    return least(wires[link].x[0], wires[link].x[1]);
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Length high(int link) const {
    return most(wires[link].x[0], wires[link].x[1]);
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool rightwards(int link) const {
    return wires[link].x[0] < wires[link].x[1];
  }
  // The end at which a link meets the others of its bus.
  [[nodiscard]] OPWEAVE_HOST_DEVICE int hub(int link) const {
    return wires[link].crowd[kBelow] > wires[link].crowd[kAbove] ? kBelow : kAbove;
  }
  // Mirrored so that the link runs rightwards.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Length along(int link, int way) const {
    return rightwards(link) ? wires[link].x[way] : -wires[link].x[way];
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t bus_of(int link) const {
    if (wires[link].hangs) return INT64_MIN + link;
    return std::int64_t{along(link, hub(link))} * 4 + std::int64_t{2} * hub(link) + rightwards(link);
  }

  // Shallow curves that run side by side cannot be told apart.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool can_curve(const int* list, int count) const {
    constexpr int kFewLinks = 5;
    constexpr Length kNear = 150;
    if (shape == EdgeShape::kOrthogonal) return false;
    Length widest = 0;
    for (int i = 0; i < count; ++i) {
      if (wires[list[i]].hangs) return false;
      widest = most(widest, high(list[i]) - low(list[i]));
    }
    if (widest <= layer_gap / 4) return true;
    if (count > kFewLinks || widest > most(6 * layer_gap, 3 * kInch)) return false;
    for (int i = 0; i < count; ++i) {
      for (int k = 0; k < i; ++k) {
        const Length above = magnitude(wires[list[i]].x[0] - wires[list[k]].x[0]);
        const Length below = magnitude(wires[list[i]].x[1] - wires[list[k]].x[1]);
        if (above > 0 && below > 0 && above + below < 2 * kNear + widest / 4) return false;
      }
    }
    return true;
  }

  // Whether a link that runs right would come down where one that runs left starts.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool left_goes_first(const int* list, int count) const {
    constexpr int kFewLinks = 48;
    for (int i = 0; i < count && count <= kFewLinks; ++i)
      for (int k = 0; k < count && rightwards(list[i]) && !wires[list[i]].hangs; ++k)
        if (!rightwards(list[k]) && magnitude(wires[list[i]].x[kBelow] - wires[list[k]].x[kAbove]) < kApart)
          return true;
    return false;
  }

  // Of two overlapping buses that run the same way, the one that starts further on turns first.
  [[nodiscard]] OPWEAVE_HOST_DEVICE int lay_tracks(int* list, int count, int* floor) const {
    const auto bus_end = [&](int i) {
      int end = i + 1;
      while (end < count && bus_of(list[end]) == bus_of(list[i])) ++end;
      return end;
    };
    const bool first_way = !left_goes_first(list, count);
    sort_range(list, count,
               [&](int a, int b) { return bus_of(a) != bus_of(b) ? bus_of(a) < bus_of(b) : a < b; });
    for (int i = 0, end = 0; i < count; i = end) {
      end = bus_end(i);
      int longest = list[i];
      Length start = INT32_MIN;
      for (int k = i; k < end; ++k) {
        start = most(start, along(list[k], kAbove));
        if (high(list[k]) - low(list[k]) > high(longest) - low(longest)) longest = list[k];
      }
      for (int k = i; k < end; ++k) {
        wires[list[k]].level = start;
        wires[list[k]].course = list[k] == longest ? Course::kBus : Course::kFollower;
      }
    }
    sort_range(list, count, [&](int a, int b) {
      if (rightwards(a) != rightwards(b)) return rightwards(a) == first_way;
      if (wires[a].level != wires[b].level) return wires[a].level > wires[b].level;
      return bus_of(a) != bus_of(b) ? bus_of(a) < bus_of(b) : a < b;
    });

    // floor[t] is where the buses on track t begin: all that come later begin before that.
    int used = 0;
    for (int i = 0, end = 0, base = 0; i < count; i = end) {
      end = bus_end(i);
      if (i > 0 && rightwards(list[i]) != rightwards(list[i - 1])) base = used;
      Length from = INT32_MAX, to = INT32_MIN;
      for (int k = i; k < end; ++k)
        from = least(from, along(list[k], kAbove)), to = most(to, along(list[k], kBelow));
      int track = used;
      while (track > base && floor[track - 1] >= to + kApart) --track;
      floor[track] = track == used ? from : least(floor[track], from);
      used = most(used, track + 1);
      for (int k = i; k < end; ++k) wires[list[k]].level = track;
    }
    for (int i = 0; i < count; ++i)
      wires[list[i]].level =
          static_cast<int>(std::int64_t{kWholeZone} * (wires[list[i]].level + 1) / (used + 1));
    return least(used, kMostTracks);
  }
};

// A place at which a lane moves sideways, in a list that runs both ways.
struct Jog {
  int layer;
  int next[2];  // Per way.
};

struct FindJogs {
  Placed placed;
  Jog* jogs;       // Per link.
  int* outermost;  // Per block and way.

  OPWEAVE_HOST_DEVICE void operator()(int block) const {
    const Grid& grid = placed.grid;
    if (grid.blocks[block].part != Part::kLane) return;
    int first = kNone, last = kNone;
    for (int item = placed.top_item[block], l = grid.blocks[block].first_layer;
         grid.trait[item].continues(kBelow); ++l) {
      const int link = grid.first_tie[kBelow][item], next = grid.ties[kBelow][link].other;
      if (placed.x[next] != placed.x[item]) {
        jogs[link] = {l, {last, kNone}};
        (last == kNone ? first : jogs[last].next[kBelow]) = link;
        last = link;
      }
      item = next;
    }
    outermost[2 * block + kAbove] = first;
    outermost[2 * block + kBelow] = last;
  }

  void prefetch(int block) const {
    if (placed.grid.blocks[block].part != Part::kLane) return;
    const int item = placed.top_item[block];
    __builtin_prefetch(placed.x + item);
    __builtin_prefetch(placed.grid.trait + item);
    __builtin_prefetch(placed.grid.first_tie[kBelow] + item);
  }
};

}  // namespace opweave::layered
