// Sums over rows of very different lengths in one launch, in the order that core/layout/rows.h lays down.
#pragma once

#include <algorithm>

#include "core/layout/rows.h"

namespace opweave {

// The first thread blocks take the long rows, one row at a time. The others have a thread for each short row.
struct RowBlocks {
  int for_long, for_short;

  static RowBlocks for_rows(int count) {
    constexpr int kFillsTheDevice = 1024;
    const int blocks = (count + kRowLanes - 1) / kRowLanes;
    return {std::max(blocks, std::min(count, kFillsTheDevice)), blocks};
  }
};

template <class Functor>
__device__ void sum_long_row_in_block(const Functor& functor, int row, int first, int end) {
  using Sum = decltype(functor.term(0, 0));
  __shared__ alignas(Sum) char room[kRowLanes * sizeof(Sum)];
  Sum* const sums = reinterpret_cast<Sum*>(room);
  const int lane = static_cast<int>(threadIdx.x);
  sums[lane] = sum_entries(functor, row, first + lane, end, kRowLanes);
  for (int half = kRowLanes / 2; half > 0; half /= 2) {
    __syncthreads();
    if (lane < half && lane + half < end - first) sums[lane] = sums[lane] + sums[lane + half];
  }
  if (lane == 0) functor.finish(row, sums[0]);
  __syncthreads();
}

template <class Functor>
__global__ void __launch_bounds__(kRowLanes) sum_rows(const __grid_constant__ Functor functor, int count,
                                                      const int* first_entry, int blocks_for_long) {
  const int block = static_cast<int>(blockIdx.x), thread = static_cast<int>(threadIdx.x);
  if (block >= blocks_for_long) {
    const int row = (block - blocks_for_long) * kRowLanes + thread;
    if (row >= count) return;
    const int first = first_entry[row], end = first_entry[row + 1];
    if (end - first <= kLongestShortRow) functor.finish(row, sum_entries(functor, row, first, end, 1));
    return;
  }
  // Hubs are often numbered side by side, so neighbouring rows go to different thread blocks.
  __shared__ int long_rows[kRowLanes], found;
  if (thread == 0) found = 0;
  __syncthreads();
  const int row = block + thread * blocks_for_long;
  if (row < count && first_entry[row + 1] - first_entry[row] > kLongestShortRow)
    long_rows[atomicAdd(&found, 1)] = row;
  __syncthreads();
  for (int i = 0; i < found; ++i)
    sum_long_row_in_block(functor, long_rows[i], first_entry[long_rows[i]], first_entry[long_rows[i] + 1]);
}

}  // namespace opweave
