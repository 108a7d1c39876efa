// Loops on the host's threads. Work is cut into chunks by its size alone, so no result depends on the
// number of threads, and work of one chunk starts none.
#pragma once

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/array.h"

namespace opweave {

// A chunk of this many simple steps takes some tens of microseconds.
inline constexpr int kGrain = 4096;

// For a loop of a few long steps over work of that `size`: each is a task, if the work is worth threads.
inline int coarse_grain(std::size_t size) { return size < kGrain ? INT_MAX / 2 : 1; }

void run_tasks(int count, const void* task, void (*call)(const void* task, int index));

// Has all threads write to the pages of memory that holds nothing yet.
void fault_in(void* memory, std::size_t bytes);

// The threads that tasks run on, and which of them this is.
int worker_count();
int worker_index();

// A T for each thread of a loop of that many tasks. A lone task starts no threads, and so asks for none.
template <class T>
class PerWorker {
 public:
  explicit PerWorker(int tasks) : values_(tasks > 1 ? worker_count() : 1) {}
  T& mine() { return values_[values_.size() > 1 ? worker_index() : 0]; }

 private:
  std::vector<T> values_;
};

// The time since it was made, counting only the longest task of each parallel loop: what no number of
// threads could shorten. It is exact when there is one thread.
class SerialClock {
 public:
  SerialClock();
  [[nodiscard]] double seconds() const;

 private:
  double start_;
};

// While one lives, SerialClock stands still: the CPU is doing what a device would take over.
class DeviceWork {
 public:
  DeviceWork() = default;
  DeviceWork(const DeviceWork&) = delete;
  DeviceWork& operator=(const DeviceWork&) = delete;
  ~DeviceWork();

 private:
  SerialClock clock_;
};

template <class Task>
void for_each_task(int count, const Task& task) {
  if (count == 1) task(0);
  if (count > 1)
    run_tasks(count, &task,
              [](const void* erased, int index) { (*static_cast<const Task*>(erased))(index); });
}

// Runs the functions at the same time, if work of that `size` is worth it.
template <class... Functions>
void concurrently(std::size_t size, const Functions&... functions) {
  if (size < kGrain) return (functions(), ...);
  for_each_task(sizeof...(functions), [&](int index) { ((index-- == 0 ? functions() : void()), ...); });
}

struct Chunks {
  int items, grain = kGrain;

  [[nodiscard]] int count() const { return (items + grain - 1) / grain; }
  // Calls visit(chunk, first, end).
  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_task(count(),
                  [&](int chunk) { visit(chunk, chunk * grain, std::min(items, (chunk + 1) * grain)); });
  }
};

template <class Visit>
void for_each_index(int count, const Visit& visit, int grain = kGrain) {
  Chunks{count, grain}.for_each([&](int /*chunk*/, int first, int end) {
    for (int i = first; i < end; ++i) visit(i);
  });
}

template <class ValueOf>
auto tabulate(int count, const ValueOf& value_of, int grain = kGrain) {
  Array<decltype(value_of(0))> values(count);
  const auto room = values.data();
  for_each_index(
      count, [&](int i) { room[i] = value_of(i); }, grain);
  return values;
}

template <class T>
Array<T> filled(std::size_t count, T value) {
  Array<T> values(count);
  Chunks{static_cast<int>(count), 8 * kGrain}.for_each(
      [&](int /*chunk*/, int first, int end) { std::fill(&values[first], values.data() + end, value); });
  return values;
}

// For a vector that must be a plain one. Its elements are still made by one thread, but in pages that all
// threads have faulted in.
template <class T>
void resize_on_all_threads(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  fault_in(values.data() + values.size(), (count - std::min(count, values.size())) * sizeof(T));
  values.resize(count);
}

// Joins value_of(0 .. count) to `start`, which must change nothing when joined.
template <class T, class ValueOf, class Join>
T reduce(int count, T start, const ValueOf& value_of, const Join& join, int grain = kGrain) {
  const Chunks chunks{count, grain};
  Array<std::conditional_t<std::is_same_v<T, bool>, char, T>> parts(chunks.count());
  chunks.for_each([&](int chunk, int first, int end) {
    T part = start;
    for (int i = first; i < end; ++i) part = join(part, value_of(i));
    parts[chunk] = part;
  });
  for (const T part : parts) start = join(start, part);
  return start;
}

template <class ValueOf>
auto sum_of(int count, const ValueOf& value_of, int grain = kGrain) {
  using T = decltype(value_of(0));
  return reduce(
      count, T{}, value_of, [](const T& a, const T& b) { return a + b; }, grain);
}

// INT_MIN if there is nothing.
template <class ValueOf>
int greatest_of(int count, const ValueOf& value_of) {
  return reduce(count, INT_MIN, value_of, [](int a, int b) { return std::max(a, b); });
}

template <class Test>
bool holds_for_any(int count, const Test& test) {
  return reduce(count, false, test, [](bool a, bool b) { return a || b; });
}

// Gives each of `count` things its place in an output of which it takes size_of(i), which is a number or
// a record of numbers with a `+`.
template <class Size>
class Offsets {
 public:
  template <class SizeOf>
  Offsets(int count, Size start, const SizeOf& size_of)
      : chunks_{count}, before_(chunks_.count() + 1, start) {
    chunks_.for_each([&](int chunk, int first, int end) {
      Size sum{};
      for (int i = first; i < end; ++i) sum = sum + size_of(i);
      before_[chunk + 1] = sum;
    });
    for (std::size_t chunk = 1; chunk < before_.size(); ++chunk)
      before_[chunk] = before_[chunk - 1] + before_[chunk];
  }

  [[nodiscard]] Size end() const { return before_.back(); }

  // Calls write(i, place), which must advance `place` by size_of(i).
  template <class Write>
  void for_each(const Write& write) const {
    chunks_.for_each([&](int chunk, int first, int end) {
      Size place = before_[chunk];
      for (int i = first; i < end; ++i) write(i, place);
    });
  }

 private:
  Chunks chunks_;
  std::vector<Size> before_;
};

template <class T>
Array<T> concatenate(const std::vector<std::vector<T>>& parts) {
  std::vector<std::size_t> before{0};
  for (const std::vector<T>& part : parts) before.push_back(before.back() + part.size());
  Array<T> all(before.back());
  for_each_index(
      static_cast<int>(parts.size()),
      [&](int p) { std::copy(parts[p].begin(), parts[p].end(), all.begin() + before[p]); },
      coarse_grain(all.size()));
  return all;
}

// All that add(i, vector) appends, in the order of i.
template <class T, class Add>
Array<T> collect(int count, const Add& add, int grain = kGrain) {
  const Chunks chunks{count, grain};
  std::vector<std::vector<T>> parts(chunks.count());
  chunks.for_each([&](int chunk, int first, int end) {
    std::vector<T> part;
    for (int i = first; i < end; ++i) add(i, part);
    parts[chunk] = std::move(part);
  });
  return concatenate(parts);
}

// The numbers that pass the test, ascending.
template <class Test>
Array<int> select(int count, const Test& test) {
  return collect<int>(count, [&](int i, std::vector<int>& passed) {
    if (test(i)) passed.push_back(i);
  });
}

// Changes that several threads may make to one number, with the same outcome in any order.
namespace shared {

template <class T>
void add(T& total, std::type_identity_t<T> amount) {
  std::atomic_ref(total).fetch_add(amount, std::memory_order_relaxed);
}

template <class T>
void raise(T& greatest, std::type_identity_t<T> value) {
  const std::atomic_ref place(greatest);
  for (T seen = place.load(std::memory_order_relaxed);
       seen < value && !place.compare_exchange_weak(seen, value, std::memory_order_relaxed);) {
  }
}

template <class T>
void lower(T& least, std::type_identity_t<T> value) {
  const std::atomic_ref place(least);
  for (T seen = place.load(std::memory_order_relaxed);
       value < seen && !place.compare_exchange_weak(seen, value, std::memory_order_relaxed);) {
  }
}

inline void set(std::uint8_t& flag) { std::atomic_ref(flag).store(1, std::memory_order_relaxed); }

}  // namespace shared

}  // namespace opweave
