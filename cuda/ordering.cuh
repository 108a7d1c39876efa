// The kernel of crossing reduction, with one thread block for each strip or start. The layers of a sweep
// depend on one another, so the block's first warp shares out the vertices of one layer, which it keeps and
// sorts in shared memory. For sifting and counting, all warps share out the layers.
#pragma once

#include <cstdint>

#include "core/layout/layered/passes/crossing_reduction.h"
#include "cuda/machine.cuh"

namespace opweave::layered {

// The widest layer that fits. At 7 KB a thread block, a multiprocessor with 228 KB has room for 32 of them.
inline constexpr int kSharedWidth = 224;

struct SharedLayer {
  std::int64_t keys[kSharedWidth], spare[kSharedWidth];
  int vertices[kSharedWidth], owner[kSharedWidth], offset[kSharedWidth], filled[kSharedWidth];
};

// A Subgroup. Its portable twin is SingleThread, in core/layout/layered/passes/crossing_reduction.h.
struct Warp {
  static constexpr int kSize = kWarpSize;
  static constexpr unsigned kAll = 0xffffffffU;

  SharedLayer* layer;

  __device__ int member() const { return static_cast<int>(threadIdx.x); }
  __device__ void wait() const { __syncwarp(); }

  __device__ bool any(bool mine) const {
    wait();
    return __any_sync(kAll, mine);
  }

  __device__ std::int64_t greatest(std::int64_t mine) const {
    for (int distance = kSize / 2; distance > 0; distance /= 2)
      mine = most(mine, __shfl_xor_sync(kAll, mine, distance));
    return mine;
  }

  __device__ int sum_before(int mine, int& running) const {
    return join_before(mine, running, [](int a, int b) { return a + b; });
  }
  __device__ int greatest_before(int mine, int& running) const {
    return join_before(mine, running, [](int a, int b) { return most(a, b); });
  }
  template <class Join>
  __device__ int join_before(int mine, int& running, Join join) const {
    for (int distance = 1; distance < kSize; distance *= 2)
      if (const int earlier = __shfl_up_sync(kAll, mine, distance); member() >= distance)
        mine = join(mine, earlier);
    const int earlier = __shfl_up_sync(kAll, mine, 1),
              before = member() == 0 ? running : join(running, earlier);
    running = join(running, __shfl_sync(kAll, mine, kSize - 1));
    return before;
  }

  __device__ SweepScratch nearest(const SweepScratch& scratch, int width) const {
    if (width > kSharedWidth) return scratch;
    return {.keys = {layer->keys, kSharedWidth},
            .spare = {layer->spare, kSharedWidth},
            .vertices = {layer->vertices, kSharedWidth},
            .owner = {layer->owner, kSharedWidth},
            .offset = {layer->offset, kSharedWidth},
            .filled = {layer->filled, kSharedWidth}};
  }

  // Keys are distinct. Each finds its place in a run of 32 by shuffles; runs then merge pairwise, each
  // key searching the other run.
  __device__ Span<std::int64_t> sort(Span<std::int64_t> keys, Span<std::int64_t> spare, int count) const {
    wait();
    for (int base = 0; base < count; base += kSize) {
      const int run = least(+kSize, count - base);
      const std::int64_t mine = member() < run ? keys[base + member()] : 0;
      int place = 0;
      for (int other = 0; other < run; ++other) place += __shfl_sync(kAll, mine, other) < mine;
      if (member() < run) spare[base + place] = mine;
    }
    for (int run = kSize; run < count; run *= 2) {
      wait();
      exchange(keys, spare);
      for (int i = member(); i < count; i += kSize) {
        const int other = least((i / run ^ 1) * run, count);
        int low = other, high = least(other + run, count);
        while (low < high) {
          const int middle = (low + high) / 2;
          keys[middle] < keys[i] ? low = middle + 1 : high = middle;
        }
        spare[i / (2 * run) * (2 * run) + i % run + low - other] = keys[i];
      }
    }
    wait();
    return spare;
  }
};

// A Workgroup.
struct ThreadBlock {
  Warp first_warp;

  __device__ int size() const { return static_cast<int>(blockDim.x); }
  // Work on layers diverges, so a few members are spread over all warps rather than packed into the first.
  __device__ int member() const {
    return static_cast<int>(threadIdx.x % kWarpSize * (blockDim.x / kWarpSize) + threadIdx.x / kWarpSize);
  }
  __device__ void wait() const { __syncthreads(); }
  __device__ const Warp* subgroup() const { return threadIdx.x < kWarpSize ? &first_warp : nullptr; }
};

}  // namespace opweave::layered

namespace opweave {

// Each thread block takes every gridDim.x-th task.
template <class Task>
__global__ void __launch_bounds__(kLargestWorkgroup)
    run_in_workgroups(Task task, int count, char* scratch, std::size_t bytes_each) {
  __shared__ layered::SharedLayer layer;
  for (int i = static_cast<int>(blockIdx.x); i < count; i += static_cast<int>(gridDim.x))
    task.run(layered::ThreadBlock{{&layer}}, i, Scratch{scratch + blockIdx.x * bytes_each});
}

}  // namespace opweave
