// Moves nodes that overlap to free places nearby, on any machine.
//
// Each node searches along a spiral round its own place. In a round, every node that is still waiting
// proposes the next place that is clear of the nodes placed so far. It gets that place unless the proposal of
// a node with a higher priority overlaps it. Nodes find each other in lists, whose order differs from run to
// run and decides nothing.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/layout/atomics.h"
#include "core/layout/force/backends.h"
#include "core/layout/force/overlaps.h"
#include "core/layout/machine.h"
#include "core/layout/sort_keys.h"

namespace opweave::force {

// The nodes' boxes, in lists by a hash of the grid cells that they touch.
struct Occupancy {
  struct alignas(8) Entry {
    int node, next;
  };

  Size cell;
  std::uint32_t bucket_mask;
  const Size* size;
  Point* centre;
  std::int64_t* last_entry;  // Per node: where its own entries end. It is in one set of lists at a time.
  Entry* entries;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int most_entries(int v) const {
    return ((size[v].width + 2) / cell.width + 2) * ((size[v].height + 2) / cell.height + 2);
  }

  // Whether node v, if it stood `at`, would overlap a node of the lists for which counts(node) holds.
  template <class Counts>
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool meets(const int* lists, int v, Point at, Counts counts) const {
    const Size own = size[v];
    return any_bucket(at, own, [&](std::uint32_t bucket) {
      for (int i = lists[bucket]; i != kNone;) {
        const Entry entry = entries[i];
        const Point there = centre[entry.node];
        const Size other = size[entry.node];
        if (2 * magnitude(std::int64_t{there.x} - at.x) < other.width + own.width &&
            2 * magnitude(std::int64_t{there.y} - at.y) < other.height + own.height && counts(entry.node))
          return true;
        i = entry.next;
      }
      return false;
    });
  }

  OPWEAVE_HOST_DEVICE void enter(int* lists, int v) const {
    auto entry = static_cast<int>(last_entry[v]);
    any_bucket(centre[v], size[v], [&](std::uint32_t bucket) {
      --entry;
      entries[entry] = {v, exchange_atomically(lists[bucket], entry)};
      return false;
    });
  }

  // Empties every list that the node is in.
  OPWEAVE_HOST_DEVICE void clear(int* lists, int v) const {
    any_bucket(centre[v], size[v], [&](std::uint32_t bucket) {
      store_atomically(lists[bucket], kNone);
      return false;
    });
  }

 private:
  template <class Visit>
  OPWEAVE_HOST_DEVICE bool any_bucket(Point at, Size box, Visit visit) const {
    const auto index = [](Length coordinate, Length side) {
      return (static_cast<std::uint32_t>(coordinate) + 0x80000000U) / static_cast<std::uint32_t>(side);
    };
    const Length x = box.width / 2 + 1, y = box.height / 2 + 1;
    const std::uint32_t left = index(at.x - x, cell.width), right = index(at.x + x, cell.width);
    for (auto row = index(at.y - y, cell.height), last = index(at.y + y, cell.height); row <= last; ++row)
      for (std::uint32_t column = left; column <= right; ++column)
        if (visit((scramble(0, row) + column) & bucket_mask)) return true;
    return false;
  }
};

// A sunflower spiral, whose turns draw apart as it goes. So a node needs O(log nodes) tries, even if all
// coincide.
struct Spiral {
  Point home;
  Vector way;  // As long as the first step.
  float turn;

  OPWEAVE_HOST_DEVICE static Spiral round(Point home, Size size, int v) {
    const std::uint32_t dice = scramble(1, v);
    const Vector way{static_cast<float>(dice % 1024) - 511.5F,
                     static_cast<float>(dice / 1024 % 1024) - 511.5F};
    const float step = 0.12F * sqrtf(1 + static_cast<float>(size.width) * static_cast<float>(size.height));
    return {home, way * (step / way.length()), 1};
  }

  // Returns false if the next place is too far from the origin for a drawing.
  OPWEAVE_HOST_DEVICE bool advance(Point& at) {
    constexpr float kCosine = -0.737368878F, kSine = 0.675490294F;
    way = {way.x * kCosine - way.y * kSine, way.x * kSine + way.y * kCosine};
    const Vector offset = way * sqrtf(turn);
    turn += 1 + turn / 12;
    const std::int64_t x = home.x + static_cast<std::int64_t>(offset.x),
                       y = home.y + static_cast<std::int64_t>(offset.y);
    at = {static_cast<Length>(x), static_cast<Length>(y)};
    return most(magnitude(x), magnitude(y)) <= kFurthestCentre;
  }
};

struct Tally {
  int waiting = 0;
  int is_too_large = 0;
};

struct Separation {
  Occupancy occupancy;
  int *placed, *proposed;  // Two sets of lists.
  Spiral* spirals;
  std::uint8_t* has_won;  // Per node.
  Tally* tally;

  // Larger nodes go first, since it is harder to find room for them.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool outranks(int a, int b) const {
    if (area_of(a) != area_of(b)) return area_of(a) > area_of(b);
    return make_key(scramble(2, a), a) > make_key(scramble(2, b), b);
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t area_of(int v) const {
    return std::int64_t{occupancy.size[v].width} * occupancy.size[v].height;
  }

  // Moves the node along its spiral until it is clear of all that are placed.
  OPWEAVE_HOST_DEVICE void find_room(int v) const {
    Spiral spiral = spirals[v];
    Point at = occupancy.centre[v];
    while (occupancy.meets(placed, v, at, [](int /*other*/) { return true; }))
      if (!spiral.advance(at)) return store_atomically(tally->is_too_large, 1);
    spirals[v] = spiral;
    occupancy.centre[v] = at;
  }
};

struct PrepareNode {
  Separation separation;

  OPWEAVE_HOST_DEVICE void operator()(int v) const {
    const Occupancy& occupancy = separation.occupancy;
    occupancy.last_entry[v] = occupancy.most_entries(v);
    separation.spirals[v] = Spiral::round(occupancy.centre[v], occupancy.size[v], v);
  }
};

struct PlacePinned {
  Separation separation;
  const std::uint8_t* pinned;

  OPWEAVE_HOST_DEVICE void operator()(int v) const {
    if (pinned[v]) separation.occupancy.enter(separation.placed, v);
  }
};

// The three passes of a round.
struct Propose {
  Separation separation;
  const int* waiting;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    separation.find_room(waiting[i]);
    separation.occupancy.enter(separation.proposed, waiting[i]);
  }
};

struct Judge {
  Separation separation;
  const int* waiting;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int v = waiting[i];
    const Occupancy& occupancy = separation.occupancy;
    separation.has_won[v] = !occupancy.meets(separation.proposed, v, occupancy.centre[v], [&](int other) {
      return other != v && separation.outranks(other, v);
    });
    if (i == 0) separation.tally->waiting = 0;
  }
};

struct PlaceWinners {
  Separation separation;
  const int* waiting;
  int* losers;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int v = waiting[i];
    separation.occupancy.clear(separation.proposed, v);
    if (separation.has_won[v])
      separation.occupancy.enter(separation.placed, v);
    else
      losers[add_atomically(separation.tally->waiting, 1)] = v;
  }
};

// Pinned nodes go first and never move. Then come the nodes that are far larger than most, and then the rest.
//
// Ensures: only pinned nodes overlap.
template <class Machine>
class Separator {
 public:
  Separator(Machine& machine, const Crowding& crowding)
      : machine_(machine), crowding_(crowding), nodes_(count_of(crowding.centre)) {
    const std::uint32_t buckets = std::bit_ceil(2U * nodes_);
    Occupancy& occupancy = separation_.occupancy;
    occupancy = {.cell = grid_cell_for(crowding.size),
                 .bucket_mask = buckets - 1,
                 .size = machine.share(crowding.size),
                 .centre = machine.template make<Point>(nodes_),
                 .last_entry = machine.template make<std::int64_t>(nodes_),
                 .entries = nullptr};
    separation_.placed = machine.template make<int>(std::size_t{2} * buckets);
    separation_.proposed = separation_.placed + buckets;
    separation_.spirals = machine.template make<Spiral>(nodes_);
    separation_.has_won = machine.template make<std::uint8_t>(nodes_);
    separation_.tally = machine.template make<Tally>(1);
    machine.write(occupancy.centre, crowding.centre.data(), nodes_);
    machine.for_each(1, Fill<Tally>{separation_.tally, {}});
    machine.for_each(static_cast<int>(2 * buckets), Fill<int>{separation_.placed, kNone});
    machine.for_each(nodes_, PrepareNode{separation_});
    machine.running_sum(occupancy.last_entry, nodes_);
    occupancy.entries =
        machine.template make<Occupancy::Entry>(read_one(machine, occupancy.last_entry + nodes_ - 1));
    if (!crowding.pinned.empty())
      machine.for_each(nodes_, PlacePinned{separation_, machine.share(crowding.pinned)});
  }

  std::vector<Point> in_rounds() {
    const Size cell = separation_.occupancy.cell;
    int *waiting = machine_.template make<int>(nodes_), *losers = machine_.template make<int>(nodes_);
    for (const bool takes_large : {true, false}) {
      const Array<int> turn = select(nodes_, [&](int v) {
        const bool is_large =
            1.0 * crowding_.size[v].width * crowding_.size[v].height > 1.0 * cell.width * cell.height;
        return is_large == takes_large && !value_or(crowding_.pinned, v, 0);
      });
      machine_.write(waiting, turn.data(), turn.size());
      for (int count = count_of(turn); count > 0; count = checked_tally().waiting) {
        machine_.for_each(count, Propose{separation_, waiting});
        machine_.for_each(count, Judge{separation_, waiting});
        machine_.for_each(count, PlaceWinners{separation_, waiting, losers});
        std::swap(waiting, losers);
      }
    }
    return read_all(machine_, separation_.occupancy.centre, nodes_);
  }

  // For the CPU: one node at a time, by priority. No node then takes the place of a larger one, which packs a
  // few boxes of many sizes more tightly.
  std::vector<Point> in_turn() {
    Array<int> order = select(nodes_, [&](int v) { return !value_or(crowding_.pinned, v, 0); });
    std::ranges::stable_sort(order, std::greater{}, [&](int v) { return separation_.area_of(v); });
    for (const int v : order) {
      separation_.find_room(v);
      separation_.occupancy.enter(separation_.placed, v);
    }
    checked_tally();
    return read_all(machine_, separation_.occupancy.centre, nodes_);
  }

 private:
  Tally checked_tally() {
    const Tally tally = read_one(machine_, separation_.tally);
    if (tally.is_too_large) throw_too_large();
    return tally;
  }

  Machine& machine_;
  const Crowding& crowding_;
  int nodes_;
  Separation separation_{};
};

}  // namespace opweave::force
