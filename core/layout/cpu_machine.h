// Runs passes on the host's threads. See machine.h for what a Machine does.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "core/buckets.h"
#include "core/layout/portable.h"
#include "core/layout/rows.h"
#include "core/layout/sort_keys.h"
#include "core/parallel.h"

namespace opweave {

class CpuMachine {
 public:
  static constexpr bool kIsDevice = false;
  static constexpr int kLookAhead = 12;

  template <class T>
  T* make(std::size_t count) {
    return reinterpret_cast<T*>(owned_.emplace_back(count * sizeof(T)).data());
  }
  template <class Values>
  static const auto* share(const Values& values) {
    return values.data();
  }
  template <class Values>
  static auto* lend(Values& values) {
    return values.data();
  }
  template <class Values>
  static void fetch(Values& /*values*/, const typename Values::value_type* /*room*/) {}
  template <class T>
  static void read(T* to, const T* room, std::size_t count) {
    std::copy_n(room, count, to);
  }
  template <class T>
  static void write(T* room, const T* from, std::size_t count) {
    std::copy_n(from, count, room);
  }
  static void finish() {}

  template <class Functor>
  static void for_each(int count, const Functor& functor) {
    const DeviceWork work;
    Chunks{count, grain_for(count)}.for_each(
        [&](int /*chunk*/, int first, int end) { run(functor, first, end); });
  }

  template <class Functor>
  static void for_each_row(int count, const int* first_entry, const Functor& functor) {
    for_each(count, SumRow<Functor>{first_entry, functor});
  }
  template <class Functor>
  static auto reduce(int count, const Functor& functor) {
    const DeviceWork work;
    return sum_of(count, functor, grain_for(count));
  }

  static std::uint64_t* sort(std::uint64_t* keys, std::uint64_t* spare, int count, int bits) {
    return sort_short_keys(keys, spare, count, bits);
  }
  static const std::uint64_t* sort(std::uint64_t* keys, std::uint64_t* spare, int count) {
    return sort_by_high_half(keys, spare, count);
  }

  static void running_sum(std::int64_t* values, int count) { scan(values, count, 0, std::plus{}); }
  static void running_max(std::int64_t* values, int count) {
    scan(values, count, INT64_MIN, [](std::int64_t a, std::int64_t b) { return most(a, b); });
  }

  template <class Task>
  static void for_each_task(int count, const Task& task) {
    const DeviceWork work;
    Scratch need;
    task.carve(need);
    PerWorker<Array<char>> memory(count);
    opweave::for_each_task(count, [&](int i) {
      Array<char>& own = memory.mine();
      own.resize(need.used);
      task(i, Scratch{own.data()});
    });
  }
  template <class Task>
  static void for_each_workgroup(int count, const Task& task) {
    for_each_task(count, task);
  }
  // Another name for for_each_workgroup, which installed programs may use.
  template <class Task>
  static void for_each_crew(int count, const Task& task) {
    for_each_task(count, task);
  }

 private:
  // Nothing that an inlined copy writes can alias its fields, so they stay in registers.
  template <class Functor>
  [[gnu::flatten]] static void run(const Functor functor, int first, int end) {
    for (int i = first; i < end; ++i) {
      if constexpr (requires { functor.prefetch(i); }) functor.prefetch(std::min(i + kLookAhead, end - 1));
      functor(i);
    }
  }

  // Joins each chunk by itself, then the chunks' results, and then each chunk again from what lies before it.
  template <class Join>
  static void scan(std::int64_t* values, int count, std::int64_t nothing, Join join) {
    const DeviceWork work;
    const Chunks chunks{count, 4 * kGrain};
    std::vector<std::int64_t> before(chunks.count() + 1, nothing);
    chunks.for_each([&](int chunk, int first, int end) {
      if (end < count) before[chunk + 1] = std::accumulate(values + first, values + end, nothing, join);
    });
    std::partial_sum(before.begin(), before.end(), before.begin(), join);
    chunks.for_each([&](int chunk, int first, int end) {
      std::inclusive_scan(values + first, values + end, values + first, join, before[chunk]);
    });
  }

  // A pass does much more for each element than a simple loop.
  static int grain_for(int count) { return count < 512 ? 512 : std::clamp(count / 64, 128, kGrain / 2); }

  std::vector<Array<char>> owned_;
};

}  // namespace opweave
