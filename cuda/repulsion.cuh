// The kernels that fit the tree of core/layout/force/repulsion.h, and walk it.
#pragma once

#include <climits>

#include "core/layout/force/repulsion.h"
#include "cuda/machine.cuh"

namespace opweave::force {

inline constexpr int kWarpsPerBlock = 4;
static_assert(kTile == kWarpSize);

// A thread block for each branch. The last one to finish goes on with the tiers above.
__global__ void __launch_bounds__(TreeFitting::kBranchBodies)
    fit_branches(const __grid_constant__ TreeFitting fitting, int* arrivals) {
  const int thread = static_cast<int>(threadIdx.x), threads = static_cast<int>(blockDim.x);
  const auto wait = [] { __syncthreads(); };
  fitting.fit_branch(static_cast<int>(blockIdx.x), thread, threads, wait);
  bool is_last = false;
  if (thread == 0) {
    __threadfence();
    is_last = atomicAdd(arrivals, 1) == fitting.branches() - 1;
    __threadfence();
    if (is_last) *arrivals = 0;
  }
  if (__syncthreads_or(is_last)) fitting.fit_crown(thread, threads, wait);
}

inline void fit_tree(CudaMachine& machine, const TreeFitting& fitting, int* arrivals) {
  machine.launch(fit_branches, fitting.branches(), TreeFitting::kBranchBodies, fitting, arrivals);
}

// A warp for each tile. Its lanes load and test 32 cells at once, and list those that push. Then each lane
// takes one of the tile's bodies through that list.
__global__ void __launch_bounds__(kWarpsPerBlock* kWarpSize)
    repel_tiles(const __grid_constant__ Repulsion repulsion) {
  constexpr unsigned kAllLanes = ~0U;
  __shared__ Source all_sources[kWarpsPerBlock][kWarpSize];
  __shared__ int all_lists[kWarpsPerBlock][2][kMostOpened];
  const Tree& tree = repulsion.tree;
  const int warp = static_cast<int>(threadIdx.x) / kWarpSize,
            lane = static_cast<int>(threadIdx.x) % kWarpSize;
  const int tile = static_cast<int>(blockIdx.x) * kWarpsPerBlock + warp, body = tile * kTile + lane;
  if (tile >= tree.tiles()) return;
  const unsigned lanes_before = (1U << lane) - 1;
  const Outlook outlook = repulsion.outlook(tile);
  const Vector at = tree.cells[least(body, tree.count(0) - 1)].at;
  Source* const sources = all_sources[warp];
  int *parents = all_lists[warp][0], *opened = all_lists[warp][1], parent_count = 1;
  if (lane == 0) parents[0] = 0;
  __syncwarp();

  Vector push{0, 0};
  for (int tier = tree.tiers - 1; tier >= 0; --tier, exchange(parents, opened)) {
    const int children = tier == 0 ? kLeaf : kFanOut, candidates = parent_count * children;
    int opened_count = 0;
    for (int first = 0; first < candidates; first += kWarpSize) {
      const int candidate = first + lane;
      const int i =
          candidate < candidates ? parents[candidate / children] * children + candidate % children : INT_MAX;
      const bool exists = i < tree.count(tier);
      const Cell cell = tree.cells[tree.first[tier] + (exists ? i : 0)];
      const bool would_open = exists && outlook.would_open(cell);
      const unsigned opening = __ballot_sync(kAllLanes, would_open);
      const int place = opened_count + __popc(opening & lanes_before);
      const bool opens = would_open && place < kMostOpened;
      if (opens) opened[place] = i;
      opened_count = least(opened_count + __popc(opening), kMostOpened);

      const unsigned pushing = __ballot_sync(kAllLanes, exists && !opens);
      if (exists && !opens) sources[__popc(pushing & lanes_before)] = outlook.source(cell);
      __syncwarp();
#pragma unroll 4
      for (int s = 0; s < __popc(pushing); ++s) push = push + sources[s].push_at(at);
      __syncwarp();
    }
    parent_count = opened_count;
  }
  if (body < tree.count(0)) repulsion.push[low_half(repulsion.sorted[body])] = push;
}

inline void repel(CudaMachine& machine, const Repulsion& repulsion) {
  const int blocks = (repulsion.tree.tiles() + kWarpsPerBlock - 1) / kWarpsPerBlock;
  machine.launch(repel_tiles, blocks, kWarpsPerBlock * kWarpSize, repulsion);
}

}  // namespace opweave::force
