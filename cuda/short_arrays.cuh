// Loops, scans and sorts over arrays so short that a launch takes as long as the work. Wide layers make
// thousands of them. CUB's scan would take two launches, and its sort up to ten.
#pragma once

#include <cstdint>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>

namespace opweave {

inline constexpr int kLoopThreads = 128;

// One element for each thread, so that no thread waits for the loads of two.
template <class Functor>
__global__ void run_each(Functor functor, int count) {
  const unsigned i = blockIdx.x * kLoopThreads + threadIdx.x;
  if (i < static_cast<unsigned>(count)) functor(static_cast<int>(i));
}

inline constexpr int kScanThreads = 1024, kScannedEach = 8,
                     kLongestShortScan = 4 * kScanThreads * kScannedEach;

// An inclusive scan by one thread block. Joining `nothing` to a value must leave it as it is.
template <class Join>
__global__ void __launch_bounds__(kScanThreads)
    scan_short(std::int64_t* values, int count, std::int64_t nothing, Join join) {
  using Scan = cub::BlockScan<std::int64_t, kScanThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage storage;
  std::int64_t before = nothing;
  for (int tile = 0; tile < count; tile += kScanThreads * kScannedEach) {
    const int first = tile + static_cast<int>(threadIdx.x) * kScannedEach;
    std::int64_t own[kScannedEach], total = nothing;
    for (int k = 0; k < kScannedEach; ++k) own[k] = first + k < count ? values[first + k] : nothing;
    Scan(storage).InclusiveScan(own, own, join, total);
    for (int k = 0; k < kScannedEach; ++k)
      if (first + k < count) values[first + k] = join(before, own[k]);
    before = join(before, total);
    __syncthreads();
  }
}

inline constexpr int kSortThreads = 512, kSortedEach = 16, kLongestShortSort = kSortThreads * kSortedEach;

// A stable sort by one thread block, by the low `bits` of the high halves.
template <class Key>
__global__ void __launch_bounds__(kSortThreads) sort_short(Key* keys, int count, int bits) {
  using Sort = cub::BlockRadixSort<std::uint32_t, kSortThreads, kSortedEach, std::uint32_t>;
  __shared__ typename Sort::TempStorage storage;
  const int thread = static_cast<int>(threadIdx.x);
  std::uint32_t high[kSortedEach], low[kSortedEach];
  for (int k = 0; k < kSortedEach; ++k) {
    const int i = thread * kSortedEach + k;
    const Key key = i < count ? keys[i] : ~Key{0};
    high[k] = static_cast<std::uint32_t>(key >> 32U);
    low[k] = static_cast<std::uint32_t>(key);
  }
  __syncthreads();
  Sort(storage).SortBlockedToStriped(high, low, 0, bits);
  for (int k = 0; k < kSortedEach; ++k)
    if (const int i = k * kSortThreads + thread; i < count) keys[i] = Key{high[k]} << 32U | low[k];
}

}  // namespace opweave
