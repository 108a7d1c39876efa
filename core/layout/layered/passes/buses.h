// How the links of a gap cross it. Each *set* of links whose horizontal extents overlap becomes either curves
// or *buses*, as in channel routing: horizontal runs, each on a *track* of its own. The links out of one
// value, or into one gathering op, share a bus. Tracks are stacked so that links which need not cross do not.
//
// These are the rules and the sort keys. gap_routing.cpp applies them a gap at a time, and wide_routing.h to
// many links at once, with the same result:
//
//   1. Sort the moving links by low_key(), and cut that list into sets.
//   2. Sort each set by bus_key(), and form the buses.
//   3. Sort each set by the keys of its buses, and number the tracks piece by piece.
//
// Ensures:  different buses that overlap have different tracks.
#pragma once

#include <cstdint>

#include "core/layout/layered/passes/edge_routing.h"
#include "core/layout/layered/passes/machine_arrays.h"

namespace opweave::layered {

// Entries of a SortRoom, whose values are links.
using LinkList = Span<const std::uint64_t>;

// What becomes of a set.
enum class Verdict : std::uint8_t { kCurves, kRightwardsFirst, kLeftwardsFirst };

struct BusRules {
  // A gap with more tracks grows no taller, and they close up.
  static constexpr int kMostTracks = 20'000;
  // A larger set gets its tracks in pieces of about this many links, which are then stacked.
  static constexpr int kPiece = 1024;

  Length layer_gap;
  EdgeShape shape;
  Span<LinkRoute> routes;

  [[nodiscard]] OPWEAVE_HOST_DEVICE bool moves(int link) const {
    return routes[link].x[0] != routes[link].x[1] && uses_channel(routes[link].course);
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::uint32_t low_key(int link) const { return ascending(low(link)); }

  // The link's high end, with its direction in the lowest bit. It takes kReachBits.
  static constexpr int kReachBits = 33;
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t reach(int link) const {
    return std::int64_t{ascending(high(link))} * 2 + rightwards(link);
  }
  // Whether the link is in the way of one that begins further left and has that reach. Two links that leave
  // one terminal in opposite directions are not.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool overlaps(int link, std::int64_t other_reach) const {
    const std::int64_t room = low_key(link) - other_reach / 2;
    return room < kApart && (room != 0 || rightwards(link) == (other_reach % 2 != 0));
  }

  // A set of links that all move this little is always curves.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_slight(int link) const {
    return shape != EdgeShape::kOrthogonal && !routes[link].hangs && high(link) - low(link) <= layer_gap / 4;
  }
  // For a set in which some link is not slight.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Verdict judge(LinkList set) const {
    return can_curve(set)         ? Verdict::kCurves
           : left_goes_first(set) ? Verdict::kLeftwardsFirst
                                  : Verdict::kRightwardsFirst;
  }

  // It is equal for the links of one bus. A drawing is less than 2^30 wide, so 30 bits tell one x from
  // another.
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::uint32_t bus_key(int link) const {
    const LinkRoute& route = routes[link];
    if (route.hangs) return 0;
    // The end at which a link meets the others of its bus.
    const std::uint32_t hub = route.sharers[kBelow] > route.sharers[kAbove] ? kBelow : kAbove;
    const std::uint32_t x = along(link, static_cast<int>(hub)) + (1 << 29);
    return x << 2U | hub << 1U | std::uint32_t{rightwards(link)};
  }
  // These two take a list in which the links of each bus are together.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool starts_bus(LinkList list, int i) const {
    return i == 0 || routes[link_at(list, i)].hangs ||
           bus_key(link_at(list, i)) != bus_key(link_at(list, i - 1));
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int bus_end(LinkList list, int i) const {
    do ++i;
    while (i < list.size() && !starts_bus(list, i));
    return i;
  }

  // Has the longest of these links draw their bus, and returns the key by which it gets its track. Of two
  // overlapping buses that run in the same direction, the one that starts further along gets the higher
  // track, so that they do not cross.
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::uint32_t form_bus(LinkList bus, Verdict verdict) const {
    int longest = link_at(bus, 0);
    Length start = INT32_MIN, greatest = 0;
    for (int k = 0; k < bus.size(); ++k) {
      const int link = link_at(bus, k);
      start = most(start, along(link, kAbove));
      if (high(link) - low(link) > greatest) longest = link, greatest = high(link) - low(link);
      routes[link].course = Course::kFollower;
    }
    routes[longest].course = Course::kBus;
    const bool goes_second = rightwards(longest) != (verdict == Verdict::kRightwardsFirst);
    return std::uint32_t{goes_second} << 31U |
           ((1U << 30U) - static_cast<std::uint32_t>(start)) % (1U << 31U);
  }

  // The buses of a sorted set that start among the kPiece links from `first` on.
  struct Piece {
    int first, end;
  };
  [[nodiscard]] OPWEAVE_HOST_DEVICE Piece piece_from(LinkList set, int first) const {
    const int limit = least(first + kPiece, set.size());
    while (first < limit && !starts_bus(set, first)) ++first;
    return {first, first == limit ? first : bus_end(set, limit - 1)};
  }

  // Gives each bus of a piece the number of its track, and returns how many tracks there are. `floor` is
  // scratch, as long as `list`.
  [[nodiscard]] OPWEAVE_HOST_DEVICE int number_tracks(LinkList list, Span<int> floor) const {
    // floor[t] is the least x at which a bus on track t begins. Every bus still to come begins before that,
    // so it fits onto the track if it also ends before that.
    int used = 0;
    for (int i = 0, end = 0, base = 0; i < list.size(); i = end) {
      end = bus_end(list, i);
      if (i > 0 && rightwards(link_at(list, i)) != rightwards(link_at(list, i - 1))) base = used;
      Length from = INT32_MAX, to = INT32_MIN;
      for (int k = i; k < end; ++k)
        from = least(from, along(link_at(list, k), kAbove)), to = most(to, along(link_at(list, k), kBelow));
      int track = used;
      while (track > base && floor[track - 1] >= to + kApart) --track;
      floor[track] = track == used ? from : least(floor[track], from);
      used = most(used, track + 1);
      for (int k = i; k < end; ++k) routes[link_at(list, k)].track = track;
    }
    return used;
  }

  // Turns a link's track number into a height. `before` of its set's `total` tracks are those of earlier
  // pieces.
  OPWEAVE_HOST_DEVICE void set_height(int link, std::int64_t before, std::int64_t total) const {
    routes[link].track = static_cast<int>(kWholeChannel * (before + routes[link].track + 1) / (total + 1));
  }

  OPWEAVE_HOST_DEVICE static int link_at(LinkList list, int i) { return SortRoom::value_of(list[i]); }

 private:
  static constexpr Length kApart = 40;

  // A key that sorts as the signed number does.
  OPWEAVE_HOST_DEVICE static std::uint32_t ascending(Length x) {
    return static_cast<std::uint32_t>(x) ^ 0x80000000U;
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Length low(int link) const {
    return least(routes[link].x[0], routes[link].x[1]);
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Length high(int link) const {
    return most(routes[link].x[0], routes[link].x[1]);
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool rightwards(int link) const {
    return routes[link].x[0] < routes[link].x[1];
  }
  // The x of one end, mirrored if necessary so that the link runs rightwards.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Length along(int link, int way) const {
    return rightwards(link) ? routes[link].x[way] : -routes[link].x[way];
  }

  // Shallow curves that run side by side could not be told apart.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool can_curve(LinkList set) const {
    constexpr int kFewLinks = 5;
    constexpr Length kNear = 150;
    if (shape == EdgeShape::kOrthogonal || set.size() > kFewLinks) return false;
    Length widest = 0;
    for (int i = 0; i < set.size(); ++i) {
      if (routes[link_at(set, i)].hangs) return false;
      widest = most(widest, high(link_at(set, i)) - low(link_at(set, i)));
    }
    if (widest > most(6 * layer_gap, 3 * kInch)) return false;
    for (int i = 0; i < set.size(); ++i) {
      for (int k = 0; k < i; ++k) {
        const LinkRoute &one = routes[link_at(set, i)], &other = routes[link_at(set, k)];
        const Length above = magnitude(one.x[0] - other.x[0]), below = magnitude(one.x[1] - other.x[1]);
        if (above > 0 && below > 0 && above + below < 2 * kNear + widest / 4) return false;
      }
    }
    return true;
  }

  // Whether a link that runs right would come down where one that runs left starts.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool left_goes_first(LinkList set) const {
    constexpr int kFewLinks = 48;
    for (int i = 0; i < set.size() && set.size() <= kFewLinks; ++i) {
      const int link = link_at(set, i);
      if (!rightwards(link) || routes[link].hangs) continue;
      for (int k = 0; k < set.size(); ++k)
        if (const int other = link_at(set, k);
            !rightwards(other) && magnitude(routes[link].x[kBelow] - routes[other].x[kAbove]) < kApart)
          return true;
    }
    return false;
  }
};

}  // namespace opweave::layered
