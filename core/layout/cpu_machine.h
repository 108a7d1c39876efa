// Runs passes on the host's threads. See machine.h for what a Machine does.
#pragma once

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/system/tbb/execution_policy.h>
#include <thrust/transform_reduce.h>

#include <memory>
#include <vector>

#include "core/layout/portable.h"

namespace opweave {

class CpuMachine {
 public:
  template <class T>
  T* make(std::size_t count) {
    return reinterpret_cast<T*>(
        owned_.emplace_back(std::make_unique_for_overwrite<char[]>(count * sizeof(T))).get());
  }
  template <class T>
  static const T* share(const std::vector<T>& values) {
    return values.data();
  }
  template <class T>
  static T* lend(std::vector<T>& values) {
    return values.data();
  }
  template <class T>
  static void fetch(std::vector<T>& /*values*/, const T* /*room*/) {}
  static void finish() {}

  template <class Functor>
  static void for_each(int count, const Functor& functor) {
    if (count < kWorthThreads) {
      for (int i = 0; i < count; ++i) functor(i);
    } else {
      thrust::for_each_n(thrust::tbb::par, thrust::counting_iterator<int>(0), count, functor);
    }
  }

  template <class Functor>
  static auto reduce(int count, const Functor& functor) {
    using Sum = decltype(functor(0));
    const thrust::counting_iterator<int> first(0);
    if (count < kWorthThreads)
      return thrust::transform_reduce(thrust::seq, first, first + count, functor, Sum{}, thrust::plus<Sum>{});
    return thrust::transform_reduce(thrust::tbb::par, first, first + count, functor, Sum{},
                                    thrust::plus<Sum>{});
  }

  // Thrust's sort on TBB is serial below 131,072 keys.
  static void sort(std::uint64_t* keys, int count) { tbb::parallel_sort(keys, keys + count); }

  template <class Task>
  static void for_each_task(int count, const Task& task) {
    Scratch need;
    task.carve(need);
    tbb::enumerable_thread_specific<std::unique_ptr<char[]>> memory(
        [&] { return std::make_unique_for_overwrite<char[]>(need.used); });
    tbb::parallel_for(
        0, count, [&](int i) { task(i, Scratch{memory.local().get()}); }, tbb::simple_partitioner{});
  }
  template <class Task>
  static void for_each_team(int count, const Task& task) {
    for_each_task(count, task);
  }

  static void exclusive_scan(std::uint32_t* values, int count) {
    thrust::exclusive_scan(thrust::tbb::par, values, values + count, values);
  }

 private:
  static constexpr int kWorthThreads = 512;

  std::vector<std::unique_ptr<char[]>> owned_;
};

}  // namespace opweave
