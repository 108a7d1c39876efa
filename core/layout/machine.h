// Passes are written once, as functors, against a Machine: CpuMachine here, CudaMachine in cuda/.
//
// A Machine owns all the memory that it hands out, and has:
//   T* make<T>(count)                 uninitialised memory
//   const T* share(vector)            the vector's contents, where the passes can read them
//   T* lend(vector)                   room for a result; fetch(vector, pointer) then fills the vector
//   read(to, room, count)             copies to the host's memory; write(room, from, count) copies from it
//   for_each(count, functor)          functor(i); the CPU first calls functor.prefetch(i), if it exists
//   for_each_row(count, first, f)     sums each row's entries, first[row] .. first[row + 1]: see rows.h
//   for_each_workgroup(count, task)   task(i, scratch), with as much scratch as task.carve() takes, or
//                                     task.run(workgroup, i, scratch) on each thread of a workgroup
//   sort(keys, spare, count)          as sort_by_high_half in core/buckets.h
//   sort(keys, spare, count, bits)    the same, but sooner, for high halves of at most that many bits
//   reduce(count, functor)            the sum of functor(i), for a `+` whose grouping does not matter
//   running_sum(values, count)        replaces each 64-bit integer by the sum of those up to it
//   running_max(values, count)        the same with the greatest
//   kIsDevice                         whether it is a GPU, whose single threads are slow
//   finish()                          waits
// Only the CPU's has:
//   for_each_task(count, task)        task(i, scratch)
// Only the device's has:
//   for_each_warp(count, task)        the same, on each lane of a warp
//   exclusive_scan(pointer, count)
#pragma once

#include <vector>

#include "core/layout/portable.h"
#include "core/parallel.h"

namespace opweave {

// Has the machine fill `result`, by way of the functor that `make_functor` builds round a pointer.
template <class Machine, class T, class MakeFunctor>
void compute(Machine& machine, std::vector<T>& result, int count, MakeFunctor make_functor) {
  resize_on_all_threads(result, count);
  auto* const room = machine.lend(result);
  machine.for_each(count, make_functor(room));
  machine.fetch(result, room);
}

template <class Machine, class T>
T read_one(Machine& machine, const T* room) {
  T value{};
  machine.read(&value, room, 1);
  return value;
}

template <class Machine, class T>
std::vector<T> read_all(Machine& machine, const T* room, std::size_t count) {
  std::vector<T> values;
  resize_on_all_threads(values, count);
  machine.read(values.data(), room, count);
  return values;
}

// Null if there are no values.
template <class Machine, class T>
const T* share_if_any(Machine& machine, const std::vector<T>& values) {
  return values.empty() ? nullptr : machine.share(values);
}

template <class T>
struct Fill {
  T* values;
  T value;

  OPWEAVE_HOST_DEVICE void operator()(int i) const { values[i] = value; }
};

template <class T>
struct Copy {
  const T* from;
  T* to;

  OPWEAVE_HOST_DEVICE void operator()(int i) const { to[i] = from[i]; }
};

}  // namespace opweave
