// The simulation of one connected network, and the removal of its overlaps, once for each back end.
#pragma once

#include <functional>
#include <vector>

#include "core/layout/force/network.h"
#include "core/layout/layout.h"

namespace opweave::force {

inline constexpr float kEdgeLength = 0.5F;

// On fewer nodes, a step's launches take longer than a core takes for the whole step.
inline constexpr int kFewestOnDevice = 4000;

struct Job {
  int nodes;
  const std::vector<Arc>& arcs;  // Without loops.
  const std::vector<Pin>& pins;  // Per node, or empty.
  Effort effort = Effort::kNormal;
  std::uint32_t seed = 0;
  Vector flow{0, 0};                            // Edges are turned this way, as firmly as it is long.
  std::function<void(double done)> progress{};  // May be empty.
  // Both or neither may be empty. After each round at which `wants_frame` says so, `watch` is told every
  // node's position, which on a coarse level is that of its cluster.
  std::function<bool()> wants_frame{};
  std::function<void(const std::vector<Vector>&)> watch{};
  int fewest_on_device = kFewestOnDevice;  // Smaller levels settle on the CPU. No position depends on it.
};

// A level that has come to rest. Either back end can go on from it. On the finest, an edge is about
// kEdgeLength long.
struct Settled {
  int level = kNone;  // kNone before the coarsest has settled.
  std::vector<Vector> position;
  float bond_length = 1;
};

// Asked before each level that is large enough for a device. If it says yes, the CPU stops there.
using HandsOver = std::function<bool(int next_level)>;

Settled run_on_cpu(const Job& job, const HandsOver& hands_over = {});

// Goes on from `settled` to the finest level.
Settled run_on_cuda(const Job& job, const Settled& settled = {});

// The device's share ends at a small level. This coarsens a copy of it in the host's memory further, and
// settles it. Its frames show that level.
Settled settle_small_level(const Job& job, const Network& network);

// The approximate push on each of `position`'s unit masses, as the CPU's simulation finds it.
std::vector<Vector> approximate_repulsion(const std::vector<Vector>& position, float softness,
                                          float clearance);

// Nodes that may overlap. `pinned` may be empty.
struct Crowding {
  const std::vector<Point>& centre;
  const std::vector<Size>& size;
  const std::vector<std::uint8_t>& pinned;
};

// Each returns the centres, after moving nodes that overlap to free places nearby: see separation.h.
std::vector<Point> separate_on_cpu(const Crowding& crowding);
std::vector<Point> separate_on_cuda(const Crowding& crowding);

}  // namespace opweave::force
