// Sums over the rows of a sparse matrix, such as the edges of each node, in an order that every machine
// keeps.
//
// A functor for Machine::for_each_row has term(row, entry), whose type has a `+` and a neutral default, and
// finish(row, sum). A short row is summed from left to right. A long one is dealt out in turn to kRowLanes
// lanes, whose sums are then folded in halves, so that a whole thread block can share a hub.
#pragma once

#include "core/layout/portable.h"

namespace opweave {

inline constexpr int kLongestShortRow = 32, kRowLanes = 256;

template <class Functor>
OPWEAVE_HOST_DEVICE auto sum_entries(const Functor& functor, int row, int first, int end, int stride) {
  decltype(functor.term(0, 0)) sum{};
  for (int entry = first; entry < end; entry += stride) sum = sum + functor.term(row, entry);
  return sum;
}

// Calls add(to, from) until lane 0 holds the sum of the first `lanes`.
template <class Add>
void fold_lanes(int lanes, Add add) {
  for (int half = kRowLanes / 2; half > 0; lanes = least(lanes, half), half /= 2)
    for (int lane = 0; lane + half < lanes; ++lane) add(lane, lane + half);
}

template <class Functor>
auto sum_long_row(const Functor& functor, int row, int first, int end) {
  decltype(functor.term(0, 0)) sums[kRowLanes]{};
  for (int entry = first; entry < end; ++entry) {
    auto& sum = sums[(entry - first) % kRowLanes];
    sum = sum + functor.term(row, entry);
  }
  fold_lanes(least(end - first, kRowLanes), [&](int to, int from) { sums[to] = sums[to] + sums[from]; });
  return sums[0];
}

// One thread's way through a whole row.
template <class Functor>
struct SumRow {
  const int* first_entry;
  Functor functor;

  void operator()(int row) const {
    const int first = first_entry[row], end = first_entry[row + 1];
    functor.finish(row, end - first <= kLongestShortRow ? sum_entries(functor, row, first, end, 1)
                                                        : sum_long_row(functor, row, first, end));
  }
};

}  // namespace opweave
