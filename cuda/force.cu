// The force layout and bundling on the device.
#include "core/layout/bundling/passes.h"
#include "core/layout/force/simulation.h"
#include "cuda/machine.cuh"

namespace opweave::force {
namespace {

constexpr int kWarpsPerBlock = 4;
static_assert(kTile == kWarpSize);

// A warp for each tile, and a lane for each of its bodies. The walk depends on the tile alone, so the
// lanes never diverge, and each cell is one load that all of them share.
__global__ void __launch_bounds__(kWarpsPerBlock* kWarpSize) repel_tiles(Repulsion repulsion) {
  const Tree& tree = repulsion.tree;
  const int body = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (body >= tree.count(0)) return;
  const Vector at = tree.cells[body].at;
  Vector push{0, 0};
  tree.walk(body / kTile, [&](const Cell& cell) { push = push + push_from(cell, at, repulsion.softness); });
  repulsion.push[node_of(repulsion.sorted[body])] = push;
}

}  // namespace

void repel(CudaMachine& machine, const Repulsion& repulsion) {
  const int blocks = (repulsion.tree.tiles() + kWarpsPerBlock - 1) / kWarpsPerBlock;
  machine.launch(repel_tiles, blocks, kWarpsPerBlock * kWarpSize, repulsion);
}

std::vector<Vector> run_on_cuda(const Job& job) {
  CudaMachine machine;
  return Simulation(machine, job).run();
}

}  // namespace opweave::force

namespace opweave::bundling {

std::vector<Vector> run_on_cuda(const Job& job) {
  CudaMachine machine;
  return bundle(machine, job);
}

}  // namespace opweave::bundling
