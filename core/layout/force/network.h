// The undirected, weighted graph that the forces act on, and coarser versions of it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/layout/indexing.h"
#include "core/layout/vector.h"

namespace opweave::force {

struct Bond {
  int other;
  float weight;
  float onward;  // The part of the weight whose edges lead to `other`, less the part that comes from it.
};

struct Pin {
  Vector at;
  bool holds = false;
};

struct Network {
  std::vector<int> first_bond{0};  // Per node, and one more.
  Array<Bond> bonds;
  std::vector<float> mass;
  std::vector<Pin> pins;  // Per node, or empty.
  std::vector<int> landmarks;
  std::vector<float> hops;  // Per landmark and node: the edges between them; negative if none lead there.
  std::vector<int> parent;  // Per node: its node in the next coarser network, if there is one.

  [[nodiscard]] int size() const { return count_of(mass); }
  [[nodiscard]] std::span<const Bond> bonds_of(int v) const {
    return {bonds.data() + first_bond[v], bonds.data() + first_bond[v + 1]};
  }
};

struct Arc {
  int tail, head;
  float weight;
};

// Merges parallel arcs, drops loops, and weakens the arcs of hubs.
Network make_network(int nodes, const std::vector<Arc>& arcs);

// Picks a sample of the nodes, and measures everyone's distance to them.
void add_landmarks(Network& network);

// `finest`, then ever coarser networks down to a few nodes. Each has at most two thirds of the nodes of
// the one before.
std::vector<Network> coarsen(Network finest, std::uint32_t seed);

}  // namespace opweave::force
