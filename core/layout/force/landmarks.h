// Picks a sample of the nodes, and measures everyone's distance to them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/layout/force/network.h"

namespace opweave {
class CpuMachine;
}

namespace opweave::force {

// Turns one landmark's distances into Hops.
class HopScale {
 public:
  // From the sum of the distances to the nodes that it reaches. Held at its true distance, a thin tail would
  // dwarf the body of a network that has hubs, so distances end at a multiple of their mean.
  OPWEAVE_HOST_DEVICE HopScale(std::int64_t sum, int reached)
      : furthest_(static_cast<int>(sum * 9 / (std::int64_t{5} * reached)) + 2),
        per_edge_(65535 / static_cast<float>(furthest_)) {}

  [[nodiscard]] OPWEAVE_HOST_DEVICE float unit() const { return 1 / per_edge_; }
  // `edges` is kNone where no path leads.
  OPWEAVE_HOST_DEVICE Hops operator()(int edges) const {
    return static_cast<Hops>(static_cast<float>(limit(edges, 0, furthest_)) * per_edge_);
  }

 private:
  int furthest_;
  float per_edge_;
};

// A breadth-first search from each landmark's node, which writes its unit and its hops. The device's is in
// cuda/hops.cuh.
void measure_hops(CpuMachine& machine, const Network& network);

template <class Machine>
void add_landmarks(Machine& machine, Network& network) {
  const int nodes = network.size, count = std::min(kMostLandmarks, nodes);
  std::vector<Landmark> landmarks;
  // Source order keeps related nodes together, so even steps through it make a fair sample.
  for (int k = 0; k < count; ++k) {
    const std::int64_t first = std::int64_t{nodes} * k / count, end = std::int64_t{nodes} * (k + 1) / count;
    landmarks.push_back({static_cast<int>(first + scramble(0, k) % (end - first)), 0});
  }
  network.landmark_count = count;
  network.landmarks = machine.template make<Landmark>(count);
  network.hops = machine.template make<Hops>(std::size_t{1} * count * nodes);
  machine.write(network.landmarks, landmarks.data(), count);
  measure_hops(machine, network);
}

}  // namespace opweave::force
