// Runs passes on the GPU. See core/layout/machine.h for what a Machine does.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/system_error.h>
#include <thrust/transform_reduce.h>

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <vector>

#include "core/error.h"
#include "core/layout/device.h"
#include "core/layout/portable.h"
#include "cuda/rows.cuh"
#include "cuda/runtime.h"
#include "cuda/short_arrays.cuh"

namespace opweave {

inline constexpr int kWarpSize = 32, kLargestWorkgroup = 8 * kWarpSize;

// Each thread block is one warp, and takes every gridDim.x-th task.
template <class Task>
__global__ void run_in_warps(Task task, int count, char* scratch, std::size_t bytes_each) {
  for (int i = static_cast<int>(blockIdx.x); i < count; i += static_cast<int>(gridDim.x))
    task(i, Scratch{scratch + blockIdx.x * bytes_each});
}

// Defined in cuda/ordering.cuh.
template <class Task>
__global__ void __launch_bounds__(kLargestWorkgroup)
    run_in_workgroups(Task task, int count, char* scratch, std::size_t bytes_each);

struct Greater {
  __host__ __device__ std::int64_t operator()(std::int64_t a, std::int64_t b) const { return most(a, b); }
};

class CudaMachine {
 public:
  static constexpr bool kIsDevice = true;

  template <class T>
  T* make(std::size_t count) {
    return static_cast<T*>(arena_.allocate(count * sizeof(T)));
  }
  template <class T, class Alloc>
  const T* share(const std::vector<T, Alloc>& values) {
    T* const room = make<T>(values.size());
    stream_.copy(room, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return room;
  }
  template <class T, class Alloc>
  T* lend(std::vector<T, Alloc>& values) {
    return make<T>(values.size());
  }
  template <class T, class Alloc>
  void fetch(std::vector<T, Alloc>& values, const T* room) const {
    stream_.copy(values.data(), room, values.size() * sizeof(T), cudaMemcpyDeviceToHost);
  }
  template <class T>
  void read(T* to, const T* room, std::size_t count) const {
    stream_.copy(to, room, count * sizeof(T), cudaMemcpyDeviceToHost);
  }
  template <class T>
  void write(T* room, const T* from, std::size_t count) const {
    stream_.copy(room, from, count * sizeof(T), cudaMemcpyHostToDevice);
  }
  void finish() const { stream_.wait(); }

  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, int blocks, int threads, const Arguments&... arguments) const {
    const device::Wait timed;
    kernel<<<blocks, threads, 0, stream_.handle()>>>(arguments...);
    device::check(cudaGetLastError());
  }

  template <class Functor>
  void for_each(int count, const Functor& functor) {
    if (count > 0) launch(run_each<Functor>, (count - 1) / kLoopThreads + 1, kLoopThreads, functor, count);
  }
  template <class Functor>
  void for_each_row(int count, const int* first_entry, const Functor& functor) {
    if (count == 0) return;
    const RowBlocks blocks = RowBlocks::for_rows(count);
    launch(sum_rows<Functor>, blocks.for_long + blocks.for_short, kRowLanes, functor, count, first_entry,
           blocks.for_long);
  }
  // All lanes of a warp call the task together.
  template <class Task>
  void for_each_warp(int count, const Task& task) {
    launch_tasks(run_in_warps<Task>, kWarpSize, count, task);
  }
  template <class Task>
  void for_each_workgroup(int count, const Task& task) {
    // All but one warp of a workgroup wait during a sweep, so workgroups grow only while the device has room
    // to spare.
    constexpr int kResidentWarps = 2048;
    launch_tasks(run_in_workgroups<Task>,
                 std::clamp(kResidentWarps / std::max(count, 1) * kWarpSize, kWarpSize, kLargestWorkgroup),
                 count, task);
  }
  template <class Functor>
  auto reduce(int count, const Functor& functor) {
    using Sum = decltype(functor(0));
    const thrust::counting_iterator<int> first(0);
    Sum sum{};
    with_thrust([&](auto policy) {
      sum = thrust::transform_reduce(policy, first, first + count, functor, sum, ::cuda::std::plus<Sum>{});
    });
    return sum;
  }
  template <class Key>
  Key* sort(Key* keys, Key* spare, int count, int bits = 32) {
    // CUB has a kernel of its own for the shortest.
    constexpr int kOneTile = 2048;
    if (count > kOneTile && count <= kLongestShortSort) {
      launch(sort_short<Key>, 1, kSortThreads, keys, count, bits);
      return keys;
    }
    const device::Wait timed;
    cub::DoubleBuffer<Key> buffers(keys, spare);
    std::size_t bytes = 0;
    device::check(
        cub::DeviceRadixSort::SortKeys(nullptr, bytes, buffers, count, 32, 32 + bits, stream_.handle()));
    temporaries_used_ = 0;
    device::check(cub::DeviceRadixSort::SortKeys(Allocator{this}.allocate(bytes), bytes, buffers, count, 32,
                                                 32 + bits, stream_.handle()));
    return buffers.Current();
  }
  void exclusive_scan(std::uint32_t* values, int count) {
    with_thrust([&](auto policy) { thrust::exclusive_scan(policy, values, values + count, values); });
  }
  void running_sum(std::int64_t* values, int count) {
    scan(values, count, 0, ::cuda::std::plus<std::int64_t>{});
  }
  void running_max(std::int64_t* values, int count) { scan(values, count, INT64_MIN, Greater{}); }

 private:
  template <class Join>
  void scan(std::int64_t* values, int count, std::int64_t nothing, Join join) {
    if (count <= kLongestShortScan)
      return launch(scan_short<Join>, 1, kScanThreads, values, count, nothing, join);
    with_thrust([&](auto policy) { thrust::inclusive_scan(policy, values, values + count, values, join); });
  }

  // Gives Thrust its temporary memory from the arena, and the same again in its next call.
  struct Allocator {
    using value_type = char;
    CudaMachine* machine;

    char* allocate(std::size_t bytes) const {
      if (machine->temporaries_used_ == machine->temporaries_.size()) machine->temporaries_.emplace_back();
      auto& [memory, size] = machine->temporaries_[machine->temporaries_used_++];
      if (size < bytes) memory = machine->make<char>(size = bytes);
      return memory;
    }
    void deallocate(char* /*memory*/, std::size_t /*bytes*/) const {}
  };

  template <class Call>
  void with_thrust(Call call) {
    const device::Wait timed;
    try {
      temporaries_used_ = 0;
      call(thrust::cuda::par_nosync(Allocator{this}).on(stream_.handle()));
    } catch (const thrust::system_error& error) {
      device::check(static_cast<cudaError_t>(error.code().value()));
      throw;
    }
  }

  template <class Kernel, class Task>
  void launch_tasks(Kernel kernel, int threads, int count, const Task& task) {
    constexpr std::size_t kMostWorkers = 4096, kScratchBytes = std::size_t{1} << 30U;
    if (count == 0) return;
    Scratch need;
    task.carve(need);
    const std::size_t workers = std::clamp<std::size_t>(kScratchBytes / (need.used + 1), 1,
                                                        std::min<std::size_t>(count, kMostWorkers));
    if (workers * need.used > scratch_bytes_) {
      scratch_bytes_ = workers * need.used;
      scratch_ = make<char>(scratch_bytes_);
    }
    launch(kernel, static_cast<int>(workers), threads, task, count, scratch_, need.used);
  }

  device::Stream stream_;
  device::Arena arena_{stream_};
  std::vector<std::pair<char*, std::size_t>> temporaries_;
  std::size_t temporaries_used_ = 0;
  char* scratch_ = nullptr;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace opweave
