// The breadth-first searches from the landmarks, all in one launch, however deep they go.
#pragma once

#include "core/layout/force/landmarks.h"
#include "cuda/machine.cuh"

namespace opweave::force {

inline constexpr int kSearchThreads = 1024;

// A thread block for each landmark. `all_edges` and `all_queues` have room for each landmark and node.
//
// The threads take the frontier's nodes one each, and leave its hubs for all of them to share. The order of
// the queue differs from run to run, and the distances do not.
__global__ void __launch_bounds__(kSearchThreads)
    search_from_landmarks(const __grid_constant__ Network network, int* all_edges, int* all_queues) {
  __shared__ int reached, hub_count, hubs[kSearchThreads];
  const int thread = static_cast<int>(threadIdx.x), k = static_cast<int>(blockIdx.x);
  int *const edges = all_edges + std::int64_t{k} * network.size, *const queue = all_queues + std::int64_t{k} *
                                                                                                 network.size;
  const int source = network.landmarks[k].node;
  for (int v = thread; v < network.size; v += kSearchThreads) edges[v] = v == source ? 0 : kNone;
  if (thread == 0) queue[0] = source, reached = 1, hub_count = 0;
  __syncthreads();

  std::int64_t sum = 0;
  int first = 0;
  for (int end = 1, depth = 0; first < end; ++depth) {
    const auto visit = [&](int b) {
      const int other = network.bonds[b].other;
      if (atomicCAS(&edges[other], kNone, depth + 1) == kNone) queue[atomicAdd(&reached, 1)] = other;
    };
    sum += std::int64_t{depth} * (end - first);
    for (; first < end; first = least(first + kSearchThreads, end)) {
      bool is_hub = false;
      if (first + thread < end) {
        const int v = queue[first + thread], first_bond = network.first_bond[v],
                  end_bond = network.first_bond[v + 1];
        is_hub = end_bond - first_bond > kLongestShortRow;
        if (is_hub) hubs[atomicAdd(&hub_count, 1)] = v;
        for (int b = first_bond; b < end_bond && !is_hub; ++b) visit(b);
      }
      const int count = __syncthreads_count(is_hub);
      if (count == 0) continue;
      // Many hubs get a warp each.
      const int team = count >= kSearchThreads / kWarpSize ? kWarpSize : kSearchThreads;
      for (int i = thread / team; i < count; i += kSearchThreads / team)
        for (int b = network.first_bond[hubs[i]] + thread % team; b < network.first_bond[hubs[i] + 1];
             b += team)
          visit(b);
      if (thread == 0) hub_count = 0;
      __syncthreads();
    }
    end = reached;
    __syncthreads();
  }

  const HopScale scale(sum, first);
  if (thread == 0) network.landmarks[k].unit = scale.unit();
  for (int v = thread; v < network.size; v += kSearchThreads) network.hops_to(k)[v] = scale(edges[v]);
}

inline void measure_hops(CudaMachine& machine, const Network& network) {
  const std::size_t count = std::size_t{1} * network.landmark_count * network.size;
  machine.launch(search_from_landmarks, network.landmark_count, kSearchThreads, network,
                 machine.make<int>(count), machine.make<int>(count));
}

}  // namespace opweave::force
