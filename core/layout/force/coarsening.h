// Contracts a network's clusters again and again, on any machine.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/force/matching.h"

namespace opweave::force {

// The nodes of a fine network, cluster by cluster.
struct Members {
  int* node;
  int* first;  // Per cluster, and one more.
  // Per node: where its bonds start, if all bonds are listed in that order.
  int* first_slot;
};

// Counts a new cluster in the high half, and the node's bonds in the low.
struct CountMembers {
  Network fine;
  const std::uint64_t* sorted;
  std::int64_t* counts;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int v = low_half(sorted[i]);
    const bool is_first = i == 0 || high_half(sorted[i - 1]) != high_half(sorted[i]);
    counts[i] = static_cast<std::int64_t>(make_key(is_first, fine.first_bond[v + 1] - fine.first_bond[v]));
  }
};

struct ListMembers {
  Network fine;
  const std::uint64_t* sorted;
  const std::int64_t* counted;
  Members members;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const std::int64_t before = i == 0 ? 0 : counted[i - 1];
    const int v = members.node[i] = low_half(sorted[i]), cluster = high_half(counted[i]) - 1;
    fine.parent[v] = cluster;
    members.first_slot[v] = low_half(before);
    if (high_half(before) == cluster) members.first[cluster] = i;
    if (i + 1 == fine.size) members.first[cluster + 1] = fine.size;
  }
};

// A cluster has its members' mass and pin, and their mean distance to each landmark.
struct MergeNodes {
  Network fine, coarse;
  Members members;

  OPWEAVE_HOST_DEVICE void operator()(int cluster) const {
    float mass = 0, hops[kMostLandmarks] = {};
    if (coarse.pins != nullptr) coarse.pins[cluster] = {};
    for (int i = members.first[cluster]; i < members.first[cluster + 1]; ++i) {
      const int v = members.node[i];
      mass += fine.mass[v];
      for (int k = 0; k < fine.landmark_count; ++k) hops[k] += fine.mass[v] * fine.hops_to(k)[v];
      if (fine.is_pinned(v)) coarse.pins[cluster] = fine.pins[v];
    }
    coarse.mass[cluster] = mass;
    const float share = 1 / mass;
    for (int k = 0; k < fine.landmark_count; ++k)
      coarse.hops_to(k)[cluster] = static_cast<Hops>(hops[k] * share + 0.25F);
  }
};

struct MoveLandmarks {
  Network fine, coarse;

  OPWEAVE_HOST_DEVICE void operator()(int k) const {
    coarse.landmarks[k] = {fine.parent[fine.landmarks[k].node], fine.landmarks[k].unit};
  }
};

// A fine network's bonds, as a source for merge_bonds.
struct BondsOfClusters {
  const Bond* bonds;
  const int* parent;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int node_of(int b) const { return parent[bonds[b].node]; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Bond bond(int b) const { return bonds[b]; }
};

struct KeyByOtherCluster {
  Network fine;
  const int* first_slot;
  int clusters;
  std::uint64_t* keys;

  OPWEAVE_HOST_DEVICE void operator()(int b) const {
    const Bond bond = fine.bonds[b];
    const int other = fine.parent[bond.other];
    keys[first_slot[bond.node] + b - fine.first_bond[bond.node]] =
        make_key(other == fine.parent[bond.node] ? clusters : other, b);
  }
};

// Room for a network's nodes and landmarks.
template <class Machine>
Network make_nodes(Machine& machine, int level, int nodes, const Network& like) {
  return {.level = level,
          .size = nodes,
          .landmark_count = like.landmark_count,
          .mass = machine.template make<float>(nodes),
          .pins = like.pins == nullptr ? nullptr : machine.template make<Pin>(nodes),
          .landmarks = machine.template make<Landmark>(like.landmark_count),
          .hops = machine.template make<Hops>(std::size_t{1} * like.landmark_count * nodes)};
}

// `finest`, then ever coarser networks, until one has at most `enough` nodes or shrinks no further.
//
// Requires: `room` holds a key for each node of `finest`, and for each bond.
// Ensures:  each network has at most three quarters of the nodes of the one before.
template <class Machine>
std::vector<Network> coarsen(Machine& machine, SortRoom<Machine>& room, const Network& finest, int enough,
                             std::uint32_t seed) {
  constexpr int kCoarsest = 4;
  std::vector<Network> levels{finest};
  Matcher matcher(machine, finest.size);
  const Members members{machine.template make<int>(finest.size), machine.template make<int>(finest.size + 1),
                        machine.template make<int>(finest.size)};
  while (levels.back().size > std::max(enough, kCoarsest)) {
    Network& fine = levels.back();
    matcher.match(fine, scramble(seed, fine.level), room);
    machine.for_each(fine.size, CountMembers{fine, room.keys, room.sums()});
    machine.running_sum(room.sums(), fine.size);
    const int clusters = high_half(read_one(machine, room.sums() + fine.size - 1));
    if (std::int64_t{4} * clusters > std::int64_t{3} * fine.size) break;

    fine.parent = machine.template make<int>(fine.size);
    machine.for_each(fine.size, ListMembers{fine, room.keys, room.sums(), members});
    Network coarse = make_nodes(machine, fine.level + 1, clusters, fine);
    machine.for_each(clusters, MergeNodes{fine, coarse, members});
    machine.for_each(fine.landmark_count, MoveLandmarks{fine, coarse});
    machine.for_each(fine.bond_count, KeyByOtherCluster{fine, members.first_slot, clusters, room.keys});
    merge_bonds(machine, room, fine.bond_count, BondsOfClusters{fine.bonds, fine.parent}, coarse);
    levels.push_back(coarse);
  }
  return levels;
}

}  // namespace opweave::force
