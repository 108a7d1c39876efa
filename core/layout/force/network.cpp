#include "core/layout/force/network.h"

#include <algorithm>
#include <cmath>

namespace opweave::force {
namespace {

constexpr int kCoarsest = 4, kLandmarks = 32;
constexpr double kFurthestHops = 1.8;  // Times the mean.
// A node does not pair up along a bond this much weaker than its firmest.
constexpr float kWeakBond = 0.2F;
// Above this degree a hub's bonds weaken, with the eighth root: more than that distorts distances.
constexpr float kPlainDegree = 256;

// Gives each of the network's nodes the bonds that list(v, add) adds, summing those to the same neighbour.
template <class List>
void add_bonds(Network& network, const List& list) {
  const Chunks chunks{network.size()};
  std::vector<std::vector<Bond>> parts(chunks.count());
  // Per thread and neighbour: where in a part it was seen last.
  PerWorker<std::vector<std::uint32_t>> seen(chunks.count());
  network.first_bond.resize(network.size() + 1);
  chunks.for_each([&](int chunk, int first, int end) {
    std::vector<std::uint32_t>& bond_to = seen.mine();
    bond_to.resize(network.size());
    std::vector<Bond> bonds;
    for (int v = first; v < end; ++v) {
      list(v, [&, own = bonds.size()](Bond bond) {
        if (bond.other == v) return;
        std::uint32_t& at = bond_to[bond.other];
        if (at >= own && at < bonds.size() && bonds[at].other == bond.other) {
          bonds[at].weight += bond.weight;
          bonds[at].onward += bond.onward;
        } else {
          at = count_of(bonds);
          bonds.push_back(bond);
        }
      });
      network.first_bond[v + 1] = count_of(bonds);
    }
    parts[chunk] = std::move(bonds);
  });
  std::vector<int> before{0};
  for (const std::vector<Bond>& part : parts) before.push_back(before.back() + count_of(part));
  chunks.for_each([&](int chunk, int first, int end) {
    for (int v = first; v < end; ++v) network.first_bond[v + 1] += before[chunk];
  });
  network.bonds = concatenate(parts);
}

// Pairs nodes along their firmest bonds. Those left over pair up with others that have the same firmest
// neighbour, which is what shrinks a star. Returns the number of clusters.
int cluster(Network& network, std::uint32_t seed) {
  std::vector<int>& parent = network.parent;
  parent.assign(network.size(), kNone);
  const auto is_pinned = [&](int v) { return !network.pins.empty() && network.pins[v].holds; };
  const auto firmest = [&](int v, bool unmatched_only) {
    int best = kNone;
    float best_grip = 0, strongest = 0;
    for (const Bond& bond : network.bonds_of(v)) strongest = std::max(strongest, bond.weight);
    for (const Bond& bond : network.bonds_of(v)) {
      if (unmatched_only && (parent[bond.other] != kNone || bond.weight < kWeakBond * strongest ||
                             (is_pinned(v) && is_pinned(bond.other))))
        continue;
      const float grip = bond.weight / network.mass[bond.other] *
                         (1024 + static_cast<float>(scramble(seed, bond.other) % 64));
      if (grip > best_grip) best = bond.other, best_grip = grip;
    }
    return best;
  };
  int clusters = 0;
  for (int v = 0; v < network.size(); ++v)
    if (const int mate = parent[v] == kNone ? firmest(v, true) : kNone; mate != kNone)
      parent[v] = parent[mate] = clusters++;
  std::vector<int> waiting(network.size(), kNone);
  for (int v = 0; v < network.size(); ++v) {
    if (parent[v] != kNone) continue;
    const int neighbour = firmest(v, false);
    if (neighbour == kNone || is_pinned(v)) {
      parent[v] = clusters++;
    } else if (waiting[neighbour] == kNone) {
      waiting[neighbour] = v;
    } else {
      parent[v] = parent[waiting[neighbour]] = clusters++;
      waiting[neighbour] = kNone;
    }
  }
  for (int v = 0; v < network.size(); ++v)
    if (waiting[v] != kNone) parent[waiting[v]] = parent[v] == kNone ? clusters++ : parent[v];
  return clusters;
}

Network contract(const Network& fine, int clusters) {
  const Buckets members(clusters, fine.size(), [&](int v) { return fine.parent[v]; });
  Network coarse;
  coarse.pins.resize(fine.pins.empty() ? 0 : clusters);
  const std::size_t landmarks = fine.landmarks.size();
  for (const int v : fine.landmarks) coarse.landmarks.push_back(fine.parent[v]);
  coarse.mass.resize(clusters);
  add_bonds(coarse, [&](int c, auto add) {
    for (const int v : members[c]) {
      coarse.mass[c] += fine.mass[v];
      for (const Bond& bond : fine.bonds_of(v)) add({fine.parent[bond.other], bond.weight, bond.onward});
      if (!fine.pins.empty() && fine.pins[v].holds) coarse.pins[c] = fine.pins[v];
    }
  });
  resize_on_all_threads(coarse.hops, clusters * landmarks);
  for_each_index(
      count_of(fine.landmarks),
      [&](std::size_t k) {
        for (int v = 0; v < fine.size(); ++v)
          coarse.hops[k * clusters + fine.parent[v]] +=
              fine.hops[k * fine.size() + v] * (fine.mass[v] / coarse.mass[fine.parent[v]]);
      },
      coarse_grain(fine.size()));
  return coarse;
}

}  // namespace

Network make_network(int nodes, const std::vector<Arc>& arcs) {
  const Buckets ends(nodes, 2 * count_of(arcs),
                     [&](int i) { return i % 2 == 0 ? arcs[i / 2].tail : arcs[i / 2].head; });
  Network network;
  network.mass.assign(nodes, 1);
  add_bonds(network, [&](int v, auto add) {
    for (const int i : ends[v]) {
      const Arc& arc = arcs[i / 2];
      const auto degree = static_cast<float>(std::max(ends[arc.tail].size(), ends[arc.head].size()));
      const float weight =
          arc.weight * (degree <= kPlainDegree ? 1 : std::sqrt(std::sqrt(std::sqrt(kPlainDegree / degree))));
      add({arc.tail + arc.head - v, weight, i % 2 == 0 ? weight : -weight});
    }
  });
  return network;
}

void add_landmarks(Network& network) {
  const int nodes = network.size(), count = std::min(kLandmarks, nodes);
  // Source order keeps related nodes together, so even steps through it make a fair sample.
  for (int k = 0; k < count; ++k) {
    const std::int64_t first = std::int64_t{nodes} * k / count, end = std::int64_t{nodes} * (k + 1) / count;
    network.landmarks.push_back(static_cast<int>(first + scramble(0, k) % (end - first)));
  }
  resize_on_all_threads(network.hops, std::size_t{1} * nodes * count);
  for_each_task(count, [&](int k) {
    std::vector<int> hops(nodes, kNone);
    std::vector<int> queue{network.landmarks[k]};
    hops[queue.front()] = 0;
    for (std::size_t i = 0; i < queue.size(); ++i) {
      for (const Bond& bond : network.bonds_of(queue[i])) {
        if (hops[bond.other] != kNone) continue;
        hops[bond.other] = hops[queue[i]] + 1;
        queue.push_back(bond.other);
      }
    }
    // Held at its true distance, a thin tail would dwarf the body of a network that has hubs.
    double sum = 0;
    for (const int v : queue) sum += hops[v];
    const int furthest = static_cast<int>(kFurthestHops * sum / count_of(queue)) + 2;
    for (const int v : queue) hops[v] = std::min(hops[v], furthest);
    std::ranges::copy(hops, network.hops.begin() + std::int64_t{k} * nodes);
  });
}

std::vector<Network> coarsen(Network finest, std::uint32_t seed) {
  std::vector<Network> levels;
  levels.push_back(std::move(finest));
  while (levels.back().size() > kCoarsest) {
    Network& fine = levels.back();
    const int clusters = cluster(fine, seed);
    if (std::int64_t{3} * clusters > std::int64_t{2} * fine.size()) break;
    levels.push_back(contract(fine, clusters));
  }
  levels.back().parent.clear();
  return levels;
}

}  // namespace opweave::force
