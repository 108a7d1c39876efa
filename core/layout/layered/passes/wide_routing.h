// Routes a gap with too many links for one thread, by the rules of RouteGap. The machine sorts the links and
// finds the sets that overlap. A small set is routed by one thread. A large one, a *crowd*, is sorted into
// buses by the machine and cut into pieces, which get their tracks apart and are then stacked.
//
// Ensures:  different buses that overlap have different tracks.
// Cost:     O(links), apart from the sorts within small sets.
#pragma once

#include <cstdint>

#include "core/layout/layered/passes/edge_routing.h"
#include "core/layout/layered/passes/machine_arrays.h"

namespace opweave::layered {

// More overlapping links than this are a crowd. It is also the length of a crowd's pieces.
inline constexpr int kLargestSet = 1024;

// A stretch of the list of a gap's moving links.
struct Crowd {
  int first = 0, count = 0;
};

// A key that sorts as the signed number does.
OPWEAVE_HOST_DEVICE constexpr std::uint32_t ascending(Length x) {
  return static_cast<std::uint32_t>(x) ^ 0x80000000U;
}

struct CountMoving {
  RouteGap gap;
  int first_link;
  Span<std::int64_t> moving;

  OPWEAVE_HOST_DEVICE void operator()(int i) const { moving[i] = gap.moves(first_link + i); }
};

struct EnterByLowEnd {
  RouteGap gap;
  int first_link;
  Span<const std::int64_t> moving;  // Their running sum.
  Span<std::uint64_t> entries;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    if (const int link = first_link + i; gap.moves(link))
      entries[moving[i] - 1] = SortRoom::entry(ascending(gap.low(link)), link);
  }
};

// Writes each link's high end, with its direction in the lowest bit.
struct ListReach {
  RouteGap gap;
  Span<const std::uint64_t> entries;
  Span<int> list;
  Span<std::int64_t> reach;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int link = list[i] = SortRoom::value_of(entries[i]);
    reach[i] = std::int64_t{gap.high(link)} * 2 + gap.rightwards(link);
  }
};

// The running maximum of the results is the first link of each link's set.
struct StartSets {
  RouteGap gap;
  Span<const int> list;
  Span<const std::int64_t> reach;  // Their running maximum.
  Span<std::int64_t> first_of_set;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const bool overlaps =
        i > 0 && gap.overlaps(list[i], static_cast<Length>(reach[i - 1] >> 1), (reach[i - 1] & 1) != 0);
    first_of_set[i] = overlaps ? 0 : i;
  }
};

// The last link of each set routes it, or lists it as a crowd.
struct RouteSets {
  RouteGap gap;
  Span<int> list, floors;
  Span<const std::int64_t> first_of_set;
  Span<std::int64_t> tracks;
  Span<Crowd> crowds;  // Per kLargestSet links, among which at most one crowd starts.

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    tracks[i] = 0;
    if (i + 1 < list.size() && first_of_set[i + 1] == first_of_set[i]) return;
    const auto first = static_cast<int>(first_of_set[i]), count = i + 1 - first;
    if (count > kLargestSet) {
      crowds[first / kLargestSet] = {first, count};
    } else {
      tracks[i] = gap.route_set(list.subspan(first, count), floors.subspan(first, count));
    }
  }
};

// Brings the links of each bus together. A drawing is less than 2^30 wide, so 30 bits tell one x from
// another.
struct EnterByBus {
  RouteGap gap;
  Span<const int> list;
  Span<std::uint64_t> entries;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int link = list[i];
    const std::uint32_t hub = gap.hub(link), x = gap.routes[link].x[hub];
    entries[i] = SortRoom::entry(x << 2U | hub << 1U | std::uint32_t{gap.rightwards(link)}, link);
  }
};

struct ListEntries {
  Span<const std::uint64_t> entries;
  Span<int> list;

  OPWEAVE_HOST_DEVICE void operator()(int i) const { list[i] = SortRoom::value_of(entries[i]); }
};

// The first link of each bus enters all of its links, in the order in which buses get their tracks.
struct EnterByStart {
  RouteGap gap;
  Span<const int> list;
  Span<std::uint64_t> entries;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    if (!gap.starts_bus(list, i)) return;
    const int end = gap.bus_end(list, i);
    const Length start = gap.form_bus(list.subspan(i, end - i));
    const std::uint32_t key = std::uint32_t{!gap.rightwards(list[i])} << 31U | ascending(-start) >> 1U;
    for (int k = i; k < end; ++k) entries[k] = SortRoom::entry(key, list[k]);
  }
};

// A piece holds the buses that start within its kLargestSet links. This runs twice: first it numbers the
// tracks of each piece and counts them, and then, with the running sum of the counts, it sets their heights.
struct StackPiece {
  RouteGap gap;
  Span<const int> list;
  Span<int> floors;
  Span<std::int64_t> tracks;  // Per piece.
  bool sets_heights = false;

  OPWEAVE_HOST_DEVICE void operator()(int piece) const {
    const int limit = least((piece + 1) * kLargestSet, list.size());
    int first = piece * kLargestSet;
    while (first < limit && !gap.starts_bus(list, first)) ++first;
    const int count = first == limit ? 0 : gap.bus_end(list, limit - 1) - first;
    if (sets_heights) {
      gap.set_heights(list.subspan(first, count), piece == 0 ? 0 : tracks[piece - 1],
                      tracks[tracks.size() - 1]);
    } else {
      tracks[piece] = gap.number_tracks(list.subspan(first, count), floors.subspan(first, count));
    }
  }
};

template <class Machine>
class WideRouting {
 public:
  WideRouting(Machine& machine, const RouteGap& gap, std::size_t most_links)
      : machine_(machine), arrays_{machine}, gap_(gap) {
    for (Span<std::int64_t>& numbers : numbers_) numbers = arrays_.template make<std::int64_t>(most_links);
    room_ = {arrays_.template make<std::uint64_t>(most_links),
             arrays_.template make<std::uint64_t>(most_links)};
    crowds_ = arrays_.template make<Crowd>(most_links / kLargestSet + 1);
  }

  // Returns the number of tracks that the gap with these links needs.
  int route(int first_link, int links) {
    const Span<std::int64_t> moving = numbers_[0].subspan(0, links);
    machine_.for_each(links, CountMoving{.gap = gap_, .first_link = first_link, .moving = moving});
    arrays_.running_sum(moving);
    const auto count = static_cast<int>(arrays_.last_of(moving));
    if (count == 0) return 0;
    machine_.for_each(
        links,
        EnterByLowEnd{.gap = gap_, .first_link = first_link, .moving = moving, .entries = room_.entries});
    room_.sort(machine_, count);

    const Span<int> list = gap_.lists.subspan(first_link, count),
                    floors = gap_.floors.subspan(first_link, count);
    const Span<std::int64_t> reach = numbers_[0].subspan(0, count),
                             first_of_set = numbers_[1].subspan(0, count);
    machine_.for_each(count, ListReach{.gap = gap_, .entries = room_.entries, .list = list, .reach = reach});
    arrays_.running_max(reach);
    machine_.for_each(count,
                      StartSets{.gap = gap_, .list = list, .reach = reach, .first_of_set = first_of_set});
    arrays_.running_max(first_of_set);

    const Span<std::int64_t> tracks = reach;
    const Span<Crowd> crowds = crowds_.subspan(0, count / kLargestSet + 1);
    machine_.for_each(crowds.size(), Fill<Crowd>{.values = crowds.data(), .value = {}});
    machine_.for_each(count, RouteSets{.gap = gap_,
                                       .list = list,
                                       .floors = floors,
                                       .first_of_set = first_of_set,
                                       .tracks = tracks,
                                       .crowds = crowds});
    arrays_.running_max(tracks);
    std::int64_t needed = arrays_.last_of(tracks);
    for (const Crowd crowd : arrays_.copy_to_host(crowds))
      if (crowd.count > 0)
        needed = most(needed, route_crowd(list.subspan(crowd.first, crowd.count),
                                          floors.subspan(crowd.first, crowd.count)));
    return static_cast<int>(least<std::int64_t>(needed, RouteGap::kMostTracks));
  }

 private:
  std::int64_t route_crowd(Span<int> list, Span<int> floors) {
    const int count = list.size();
    const auto sort_list = [&] {
      room_.sort(machine_, count);
      machine_.for_each(count, ListEntries{.entries = room_.entries, .list = list});
    };
    machine_.for_each(count, EnterByBus{.gap = gap_, .list = list, .entries = room_.entries});
    sort_list();
    machine_.for_each(count, EnterByStart{.gap = gap_, .list = list, .entries = room_.entries});
    sort_list();

    const int pieces = (count + kLargestSet - 1) / kLargestSet;
    StackPiece stacking{
        .gap = gap_, .list = list, .floors = floors, .tracks = numbers_[0].subspan(0, pieces)};
    machine_.for_each_task(pieces, AsTask<StackPiece>{stacking});
    arrays_.running_sum(stacking.tracks);
    stacking.sets_heights = true;
    machine_.for_each_task(pieces, AsTask<StackPiece>{stacking});
    return arrays_.last_of(stacking.tracks);
  }

  Machine& machine_;
  MachineArrays<Machine> arrays_;
  RouteGap gap_;
  Span<std::int64_t> numbers_[2];
  SortRoom room_;
  Span<Crowd> crowds_;
};

}  // namespace opweave::layered
