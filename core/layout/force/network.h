// The undirected, weighted graph that the forces act on.
#pragma once

#include <cstdint>

#include "core/layout/indexing.h"
#include "core/layout/vector.h"

namespace opweave::force {

struct Arc {
  int tail, head;
  float weight;
};

// All the arcs between two nodes, as one of them sees them.
struct alignas(16) Bond {
  int node, other;
  float weight;
  float onward;  // The part of the weight whose arcs lead to `other`, less the part that comes from it.
};

struct Pin {
  Vector at;
  bool holds = false;
};

inline constexpr int kMostLandmarks = 32;

// A distance in the graph, in a landmark's own unit. It is 0 at the landmark, and where no path leads.
using Hops = std::uint16_t;

struct Landmark {
  int node;
  float unit;  // In edges.
};

// One level of the coarsening. Its arrays belong to a Machine.
struct Network {
  int level = 0;  // From the finest.
  int size = 0, bond_count = 0, landmark_count = 0;
  int* first_bond = nullptr;  // Per node, and one more.
  Bond* bonds = nullptr;      // By node, and then by the other node.
  float* mass = nullptr;      // Per node: how many of the finest level's it stands for.
  Pin* pins = nullptr;        // Per node, or null.
  Landmark* landmarks = nullptr;
  Hops* hops = nullptr;   // Per landmark and node.
  int* parent = nullptr;  // Per node: its cluster, which is a node of the next level. Null on the coarsest.

  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_pinned(int v) const { return pins != nullptr && pins[v].holds; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Hops* hops_to(int landmark) const {
    return hops + std::int64_t{landmark} * size;
  }
};

}  // namespace opweave::force
