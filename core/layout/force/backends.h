// The simulation of one connected network, once for each back end.
#pragma once

#include <functional>
#include <vector>

#include "core/layout/force/network.h"
#include "core/layout/layout.h"

namespace opweave::force {

inline constexpr float kEdgeLength = 0.5F;

struct Job {
  const std::vector<Network>& levels;
  Effort effort;
  std::uint32_t seed;
  Vector flow;  // Edges are turned this way, as firmly as it is long.
  // Each may be empty. `watch` is told the positions of one level.
  std::function<void(double done)> progress;
  std::function<void(int level, const std::vector<Vector>&)> watch;
};

// Each returns the positions of the finest level. An edge is about kEdgeLength long.
std::vector<Vector> run_on_cpu(const Job& job);
std::vector<Vector> run_on_cuda(const Job& job);

// The approximate push on each of `position`'s unit masses, as the CPU's simulation finds it.
std::vector<Vector> approximate_repulsion(const std::vector<Vector>& position, float softness);

}  // namespace opweave::force
