// A Machine's memory as the layered passes use it.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "core/layout/layered/plan.h"
#include "core/layout/machine.h"

// Precedes a template for the host and the device that, with some arguments, calls what only the host has.
#ifdef __CUDACC__
#define OPWEAVE_CALLS_HOST _Pragma("nv_exec_check_disable")
#else
#define OPWEAVE_CALLS_HOST
#endif

namespace opweave::layered {

// A Machine's memory, handed out as Spans.
template <class Machine>
struct MachineArrays {
  Machine& machine;

  template <class T>
  [[nodiscard]] Span<T> make(std::size_t count) const {
    return Span<T>(machine.template make<T>(count), count);
  }
  template <class T, class Allocator>
  [[nodiscard]] Span<const T> share(const std::vector<T, Allocator>& values) const {
    return Span<const T>(machine.share(values), values.size());
  }
  template <class T>
  [[nodiscard]] Span<T> lend(std::vector<T>& values) const {
    return Span<T>(machine.lend(values), values.size());
  }
  // Runs the functor that `make_functor` builds round the array for its results, and returns those.
  template <class T, class MakeFunctor>
  [[nodiscard]] std::vector<T> compute(int count, MakeFunctor make_functor) const {
    std::vector<T> result;
    opweave::compute(machine, result, count, [&](T* room) { return make_functor(Span<T>(room, count)); });
    return result;
  }
  template <class T>
  [[nodiscard]] std::vector<T> copy_to_host(Span<T> values) const {
    return compute<T>(values.size(),
                      [&](Span<T> copy) { return Copy<T>{.from = values.data(), .to = copy.data()}; });
  }
  template <class T>
  [[nodiscard]] T last_of(Span<T> values) const {
    return copy_to_host(values.subspan(values.size() - 1, 1)).front();
  }

  template <class Functor>
  void for_each(int count, const Functor& functor) const {
    machine.for_each(count, functor);
  }
  void running_sum(Span<std::int64_t> values) const { machine.running_sum(values.data(), values.size()); }
  void running_max(Span<std::int64_t> values) const { machine.running_max(values.data(), values.size()); }
};

// The loops and scans of MachineArrays for the threads of one workgroup, which must all make the same calls.
template <class Workgroup>
struct WorkgroupLoops {
  static constexpr int kMostMembers = 256;

  const Workgroup& workgroup;
  Span<std::int64_t> totals;  // Scratch, per member.

  template <class Functor>
  OPWEAVE_HOST_DEVICE void for_each(int count, const Functor& functor) const {
    for (int i = workgroup.member(); i < count; i += workgroup.size()) functor(i);
    workgroup.wait();
  }
  OPWEAVE_HOST_DEVICE void running_sum(Span<std::int64_t> values) const { scan<true>(values); }
  OPWEAVE_HOST_DEVICE void running_max(Span<std::int64_t> values) const { scan<false>(values); }

 private:
  // Each member scans a stretch, and then joins the totals of the stretches before it to its results.
  template <bool kSums>
  OPWEAVE_OUTLINED void scan(Span<std::int64_t> values) const {
    const auto join = [](std::int64_t a, std::int64_t b) { return kSums ? a + b : most(a, b); };
    const int member = workgroup.member(), each = (values.size() + workgroup.size() - 1) / workgroup.size();
    const int first = member * each, end = least(first + each, values.size());
    std::int64_t total = kSums ? 0 : INT64_MIN, before = total;
    for (int i = first; i < end; ++i) values[i] = total = join(total, values[i]);
    totals[member] = total;
    workgroup.wait();
    for (int other = 0; other < member && first < end; ++other) before = join(before, totals[other]);
    for (int i = first; i < end && member > 0; ++i) values[i] = join(before, values[i]);
    workgroup.wait();
  }
};

template <class T>
struct Gather {
  Span<const T> values;
  Span<const int> indices;
  Span<T> gathered;

  OPWEAVE_HOST_DEVICE void operator()(int i) const { gathered[i] = values[indices[i]]; }
};

// The range that holds `value`, if `starts` has the start of each range in ascending order, and one more.
OPWEAVE_HOST_DEVICE inline int last_at_most(Span<const int> starts, int value) {
  int low = 0;
  for (int high = starts.size() - 1; low + 1 < high;) {
    const int middle = (low + high) / 2;
    (starts[middle] <= value ? low : high) = middle;
  }
  return low;
}

// Room for Machine::sort, which orders entries by their keys and keeps equal ones in order.
struct SortRoom {
  Span<std::uint64_t> entries, spare;

  OPWEAVE_HOST_DEVICE static std::uint64_t entry(std::uint32_t key, int value) {
    return std::uint64_t{key} << 32U | static_cast<std::uint32_t>(value);
  }
  OPWEAVE_HOST_DEVICE static int value_of(std::uint64_t entry) { return static_cast<int>(entry & INT32_MAX); }

  // Sorts the first `count` of `entries`, which may then be the other array. No key is above `greatest`.
  template <class Machine>
  void sort(Machine& machine, int count, std::uint32_t greatest) {
    if (machine.sort(entries.data(), spare.data(), count, std::bit_width(greatest)) != entries.data())
      exchange(entries, spare);
  }
};

// For each place in a row: the greatest of the lower bounds at or before it, and the least of the upper
// bounds at or after it. A single running maximum finds both, since the upper bounds are stored negated,
// mirrored, and raised above all the lower ones:
//
//     lower[0] .. lower[n - 1]   kRaise - upper[n - 1] .. kRaise - upper[0]
struct Envelope {
  // Minus this is no lower bound, and this is no upper bound.
  static constexpr std::int64_t kOpen = std::int64_t{1} << 56U, kRaise = 4 * kOpen;

  Span<std::int64_t> values;

  // The envelope of a shorter row, in the same memory.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Envelope for_row(int count) const {
    return {values.subspan(0, std::ptrdiff_t{2} * count)};
  }

  OPWEAVE_HOST_DEVICE void put(int i, std::int64_t lower, std::int64_t upper) const {
    values[i] = lower;
    values[values.size() - 1 - i] = kRaise - upper;
  }
  OPWEAVE_HOST_DEVICE void put(int i, std::int64_t value) const { put(i, value, value); }
  OPWEAVE_HOST_DEVICE void put_nothing(int i) const { put(i, -kOpen, kOpen); }

  // These are valid after the running maximum of `values`.
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t lower(int i) const { return values[i]; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t upper(int i) const {
    return kRaise - values[values.size() - 1 - i];
  }
  // The mean of the two, or the one that there is. If each place put one value or nothing, this never falls
  // along the row, and no such sequence has a smaller greatest distance from the values.
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t middle(int i, std::int64_t if_empty) const {
    const std::int64_t low = lower(i), high = upper(i);
    if (low == -kOpen) return high == kOpen ? if_empty : high;
    return high == kOpen ? low : (low + high) >> 1;
  }
};

}  // namespace opweave::layered
