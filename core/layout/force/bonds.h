// Makes a network's bonds, from arcs or from the bonds of a finer network, by sorting and ordered sums.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "core/layout/force/network.h"
#include "core/layout/machine.h"
#include "core/layout/sort_keys.h"

namespace opweave::force {

// Two arrays of keys, between which a sort goes back and forth.
template <class Machine>
class SortRoom {
 public:
  SortRoom(Machine& machine, std::size_t most_keys)
      : keys(machine.template make<std::uint64_t>(most_keys)),
        spare(machine.template make<std::uint64_t>(most_keys)),
        machine_(machine) {}

  // Leaves the result in `keys`. No high half is greater than `highest`.
  void sort(int count, std::uint32_t highest) {
    const int bits = static_cast<int>(std::bit_width(highest | 1U));
    if (machine_.sort(keys, spare, count, bits) != keys) std::swap(keys, spare);
  }
  // The spare array, which is free until the next sort.
  [[nodiscard]] std::int64_t* sums() const { return reinterpret_cast<std::int64_t*>(spare); }

  std::uint64_t *keys, *spare;

 private:
  Machine& machine_;
};

OPWEAVE_HOST_DEVICE inline int row_of(std::uint64_t key) { return high_half(key); }
OPWEAVE_HOST_DEVICE inline int row_of(const Bond& bond) { return bond.node; }

// Finds where each row starts among entries that are sorted by row. It runs for `count` + 1 numbers.
template <class Entry>
struct FindRows {
  const Entry* entries;
  int count, rows;
  int* first_entry;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int last = i < count ? row_of(entries[i]) : rows;
    for (int row = i == 0 ? 0 : row_of(entries[i - 1]) + 1; row <= last; ++row) first_entry[row] = i;
  }
};

// The next two read keys whose low half names one of `source`'s bonds, and whose high half is the other node
// of that bond, or else `nodes` to leave it out. Bonds between the same nodes are neighbours.
template <class Source>
struct FlagNewBonds {
  Source source;
  const std::uint64_t* sorted;
  int nodes;
  std::int64_t* is_new;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const std::uint64_t key = sorted[i], before = sorted[most(i - 1, 0)];
    is_new[i] = high_half(key) < nodes && (i == 0 || high_half(before) != high_half(key) ||
                                           source.node_of(low_half(before)) != source.node_of(low_half(key)));
  }
};

// Every bond has a twin that runs the other way, so the sums are written from the other node's side.
template <class Source>
struct MergeBonds {
  Source source;
  const std::uint64_t* sorted;
  const std::int64_t* merged_so_far;
  int count;
  Bond* bonds;

  OPWEAVE_HOST_DEVICE void operator()(int first) const {
    const std::int64_t number = merged_so_far[first];
    if (number == (first == 0 ? 0 : merged_so_far[first - 1])) return;
    Bond sum{high_half(sorted[first]), source.node_of(low_half(sorted[first])), 0, 0};
    for (int i = first; i < count && merged_so_far[i] == number && high_half(sorted[i]) == sum.node; ++i) {
      const Bond bond = source.bond(low_half(sorted[i]));
      sum.weight += bond.weight;
      sum.onward -= bond.onward;
    }
    bonds[number - 1] = sum;
  }
};

// Gives `network` its bonds. `room` holds `count` keys as above, in the order of source.node_of().
template <class Machine, class Source>
void merge_bonds(Machine& machine, SortRoom<Machine>& room, int count, const Source& source,
                 Network& network) {
  if (count > 0) {
    room.sort(count, network.size);
    machine.for_each(count, FlagNewBonds<Source>{source, room.keys, network.size, room.sums()});
    machine.running_sum(room.sums(), count);
    network.bond_count = static_cast<int>(read_one(machine, room.sums() + count - 1));
  }
  network.bonds = machine.template make<Bond>(network.bond_count);
  network.first_bond = machine.template make<int>(network.size + 1);
  machine.for_each(count, MergeBonds<Source>{source, room.keys, room.sums(), count, network.bonds});
  machine.for_each(network.bond_count + 1,
                   FindRows<Bond>{network.bonds, network.bond_count, network.size, network.first_bond});
}

// An arc's tail has twice its number, and its head the next.
struct ArcEnds {
  // Above this degree a hub's bonds weaken, with the eighth root: more than that distorts distances.
  static constexpr float kPlainDegree = 256;

  const Arc* arcs;
  const int* first_end;  // Per node, and one more.

  [[nodiscard]] OPWEAVE_HOST_DEVICE int node_of(int end) const {
    return end % 2 == 0 ? arcs[end / 2].tail : arcs[end / 2].head;
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Bond bond(int end) const {
    const int a = node_of(end), b = node_of(end ^ 1);
    const auto degree =
        static_cast<float>(most(first_end[a + 1] - first_end[a], first_end[b + 1] - first_end[b]));
    float weight = arcs[end / 2].weight;
    if (degree > kPlainDegree) weight *= sqrtf(sqrtf(sqrtf(kPlainDegree / degree)));
    return {a, b, weight, end % 2 == 0 ? weight : -weight};
  }
};

struct KeyByOwnNode {
  ArcEnds ends;
  std::uint64_t* keys;

  OPWEAVE_HOST_DEVICE void operator()(int end) const { keys[end] = make_key(ends.node_of(end), end); }
};

struct KeyByOtherNode {
  ArcEnds ends;
  std::uint64_t* keys;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int end = low_half(keys[i]);
    keys[i] = make_key(ends.node_of(end ^ 1), end);
  }
};

// The finest network, without its landmarks. It merges parallel arcs, and weakens those of hubs.
//
// Requires: no arc is a loop. `pins` has an entry for each node, or none. `room` holds two keys an arc.
template <class Machine>
Network make_network(Machine& machine, SortRoom<Machine>& room, int nodes, const std::vector<Arc>& arcs,
                     const std::vector<Pin>& pins) {
  Network network{.size = nodes, .mass = machine.template make<float>(nodes)};
  machine.for_each(nodes, Fill<float>{network.mass, 1});
  if (!pins.empty()) machine.write(network.pins = machine.template make<Pin>(nodes), pins.data(), nodes);

  const int count = 2 * count_of(arcs);
  int* const first_end = machine.template make<int>(nodes + 1);
  const ArcEnds ends{machine.share(arcs), first_end};
  machine.for_each(count, KeyByOwnNode{ends, room.keys});
  room.sort(count, nodes);
  machine.for_each(count + 1, FindRows<std::uint64_t>{room.keys, count, nodes, first_end});
  machine.for_each(count, KeyByOtherNode{ends, room.keys});
  merge_bonds(machine, room, count, ends, network);
  return network;
}

}  // namespace opweave::force
