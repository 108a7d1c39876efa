// Routes all links of a run of gaps at once, by the rules of buses.h, with loops, scans and sorts. A device
// routes a whole drawing so, and the CPU a gap that is too large for one thread.
//
// The sorts are stable and take keys of 32 bits, so an order within each gap or set takes two: one by the
// key, and one by the gap or the set.
//
// Cost:     O(links), in 6 sorts and 5 scans however many gaps there are.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/atomics.h"
#include "core/layout/layered/passes/buses.h"

namespace opweave::layered {

// The arrays of all steps. Those that are per entry follow the list of the moving links.
struct RoutedLinks {
  BusRules rules;
  Span<const int> first_link;  // Per gap, and one more.
  Span<std::int64_t> moving;   // Per link: how many of those up to it move.
  Span<std::uint64_t> list{}, spare{};
  Span<std::int64_t> first_of_set{}, numbers{};  // Per entry.
  // At the first entry of each set.
  Span<int> end_of_set{};
  Span<Verdict> verdict{};
  Span<int> floors{};  // Scratch, per entry.
  Span<int> tracks{};  // Per gap.

  [[nodiscard]] OPWEAVE_HOST_DEVICE int link(int i) const { return SortRoom::value_of(list[i]); }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int gap_of(int link) const { return last_at_most(first_link, link); }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int first(int i) const { return static_cast<int>(first_of_set[i]); }
  [[nodiscard]] OPWEAVE_HOST_DEVICE LinkList set_of(int i) const {
    return list.subspan(first(i), end_of_set[first(i)] - first(i));
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool has_buses(int i) const {
    return verdict[first(i)] != Verdict::kCurves;
  }
};

// In the order in which they run.
enum class RoutingStep : std::uint8_t {
  kCountMoving,
  kEnterByLowEnd,
  kEnterByGap,
  kListReach,
  kStartSets,
  kMarkSets,
  kJudgeSets,
  kEnterByBus,
  kEnterBySet,
  kFormBuses,
  kNumberTracks,
  kSetHeights,
  kCountTracks
};

// All steps are one functor, and so one kernel to compile. Every thread of a launch takes the same branch.
struct RouteLinks : RoutedLinks {
  RoutingStep step = RoutingStep::kCountMoving;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    switch (step) {
      case RoutingStep::kCountMoving:
        return void(moving[i] = rules.moves(first_link[0] + i));
      case RoutingStep::kEnterByLowEnd:
      case RoutingStep::kEnterByBus:
        return enter(i);
      case RoutingStep::kEnterByGap:
        return void(list[i] = SortRoom::entry(gap_of(link(i)), link(i)));
      case RoutingStep::kListReach:
        return void(numbers[i] =
                        std::int64_t{gap_of(link(i))} << BusRules::kReachBits | rules.reach(link(i)));
      case RoutingStep::kStartSets:
        return start_set(i);
      case RoutingStep::kMarkSets:
        return mark_set(i);
      case RoutingStep::kJudgeSets:
        if (first(i) == i && has_buses(i)) verdict[i] = rules.judge(set_of(i));
        return;
      case RoutingStep::kEnterBySet:
        return void(list[i] = SortRoom::entry(rules.routes[link(i)].track, link(i)));
      case RoutingStep::kFormBuses:
        return form_bus(i);
      case RoutingStep::kNumberTracks:
        return number_tracks(i);
      case RoutingStep::kSetHeights:
        return set_height(i);
      case RoutingStep::kCountTracks:
        return count_tracks(i);
    }
  }

 private:
  // Lists the moving links in the order of their numbers, which decides between equal keys.
  OPWEAVE_HOST_DEVICE void enter(int i) const {
    const int link = first_link[0] + i;
    if (!rules.moves(link)) return;
    list[moving[i] - 1] =
        SortRoom::entry(step == RoutingStep::kEnterByBus ? rules.bus_key(link) : rules.low_key(link), link);
  }

  // `numbers` has the running maximum of the reaches. That of the results is the first entry of each set.
  OPWEAVE_HOST_DEVICE void start_set(int i) const {
    constexpr std::int64_t kGap = std::int64_t{1} << BusRules::kReachBits;
    const bool overlaps =
        i > 0 && numbers[i - 1] / kGap == numbers[i] / kGap && rules.overlaps(link(i), numbers[i - 1] % kGap);
    first_of_set[i] = overlaps ? 0 : i;
    verdict[i] = Verdict::kCurves;
  }

  // Until it has its track, a link's route names its set. Several threads may write the same verdict.
  OPWEAVE_HOST_DEVICE void mark_set(int i) const {
    rules.routes[link(i)].track = first(i);
    numbers[i] = 0;
    if (i + 1 == list.size() || first(i + 1) != first(i)) end_of_set[first(i)] = i + 1;
    if (!rules.is_slight(link(i))) store_atomically(verdict[first(i)], Verdict::kRightwardsFirst);
  }

  // The first link of each bus enters all of its links into `spare`.
  OPWEAVE_HOST_DEVICE void form_bus(int i) const {
    if (!has_buses(i)) return void(spare[i] = list[i]);
    const LinkList set = set_of(i);
    if (!rules.starts_bus(set, i - first(i))) return;
    const int end = first(i) + rules.bus_end(set, i - first(i));
    const std::uint32_t key = rules.form_bus(list.subspan(i, end - i), verdict[first(i)]);
    for (int k = i; k < end; ++k) spare[k] = SortRoom::entry(key, link(k));
  }

  // Each piece leaves its number of tracks at its last entry.
  OPWEAVE_HOST_DEVICE void number_tracks(int i) const {
    if ((i - first(i)) % BusRules::kPiece != 0 || !has_buses(i)) return;
    const BusRules::Piece piece = rules.piece_from(set_of(i), i - first(i));
    const int from = first(i) + piece.first, count = piece.end - piece.first;
    if (count > 0)
      numbers[from + count - 1] = rules.number_tracks(list.subspan(from, count), floors.subspan(from, count));
  }

  // `numbers` has the running sum of the tracks. The running maximum of `spare` then has each gap's.
  OPWEAVE_HOST_DEVICE void set_height(int i) const {
    const auto before = [&](int k) { return k == 0 ? 0 : numbers[k - 1]; };
    const std::int64_t total = before(end_of_set[first(i)]) - before(first(i));
    if (has_buses(i)) rules.set_height(link(i), before(i) - before(first(i)), total);
    spare[i] = SortRoom::entry(gap_of(link(i)), static_cast<int>(total));
  }

  OPWEAVE_HOST_DEVICE void count_tracks(int gap) const {
    const auto entries_before = [&](int g) {
      return first_link[g] == first_link[0] ? 0 : moving[first_link[g] - first_link[0] - 1];
    };
    const std::int64_t end = entries_before(gap + 1);
    tracks[gap] =
        end == entries_before(gap) ? 0 : least(SortRoom::value_of(spare[end - 1]), +BusRules::kMostTracks);
  }
};

// Returns the number of tracks in each gap. `first_link` has the first link of each, and one more.
template <class Machine>
std::vector<int> route_at_once(Machine& machine, const BusRules& rules, const std::vector<int>& first_link) {
  const MachineArrays<Machine> arrays{machine};
  const int gaps = count_of(first_link) - 1, links = first_link.back() - first_link.front();
  std::vector<int> tracks(gaps);
  if (links == 0) return tracks;
  RouteLinks work{{.rules = rules,
                   .first_link = arrays.share(first_link),
                   .moving = arrays.template make<std::int64_t>(links)}};
  const auto run = [&](RoutingStep step, int count) {
    work.step = step;
    machine.for_each(count, work);
  };
  run(RoutingStep::kCountMoving, links);
  arrays.running_sum(work.moving);
  const auto count = static_cast<int>(arrays.last_of(work.moving));
  if (count == 0) return tracks;
  work.list = arrays.template make<std::uint64_t>(count);
  work.spare = arrays.template make<std::uint64_t>(count);
  work.first_of_set = arrays.template make<std::int64_t>(count);
  work.numbers = arrays.template make<std::int64_t>(count);
  work.end_of_set = arrays.template make<int>(count);
  work.verdict = arrays.template make<Verdict>(count);
  work.floors = arrays.template make<int>(count);
  work.tracks = arrays.lend(tracks);
  const auto sort_within = [&](RoutingStep group) {
    for (const bool by_group : {false, true}) {
      if (by_group) run(group, count);
      if (machine.sort(work.list.data(), work.spare.data(), count) != work.list.data())
        exchange(work.list, work.spare);
    }
  };

  run(RoutingStep::kEnterByLowEnd, links);
  sort_within(RoutingStep::kEnterByGap);
  run(RoutingStep::kListReach, count);
  arrays.running_max(work.numbers);
  run(RoutingStep::kStartSets, count);
  arrays.running_max(work.first_of_set);
  run(RoutingStep::kMarkSets, count);
  run(RoutingStep::kJudgeSets, count);

  run(RoutingStep::kEnterByBus, links);
  sort_within(RoutingStep::kEnterBySet);
  run(RoutingStep::kFormBuses, count);
  exchange(work.list, work.spare);
  sort_within(RoutingStep::kEnterBySet);

  run(RoutingStep::kNumberTracks, count);
  arrays.running_sum(work.numbers);
  run(RoutingStep::kSetHeights, count);
  arrays.running_max({reinterpret_cast<std::int64_t*>(work.spare.data()), static_cast<std::size_t>(count)});
  run(RoutingStep::kCountTracks, gaps);
  machine.fetch(tracks, work.tracks.data());
  return tracks;
}

}  // namespace opweave::layered
