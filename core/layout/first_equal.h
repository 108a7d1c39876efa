// Finds equal keys on all threads.
#pragma once

#include <array>
#include <atomic>
#include <bit>

#include "core/layout/indexing.h"
#include "core/layout/portable.h"

namespace opweave {

// Per key: the first key that equals it. A key whose first number is kNone equals no other.
//
// Cost:     O(keys), in a hash table whose slots end up with the least index, whatever the threads' order.
template <std::size_t kWords>
Array<int> first_equal(const Array<std::array<int, kWords>>& keys) {
  const std::size_t mask = std::bit_ceil(keys.size() + keys.size() / 2 + 1) - 1;
  Array<int> table = filled(mask + 1, kNone);
  Array<int> first = tabulate(count_of(keys), [&](int i) -> int {
    if (keys[i][0] == kNone) return kNone;
    std::uint32_t hash = 0;
    for (const int word : keys[i]) hash = scramble(hash, word);
    for (std::size_t slot = hash & mask;; slot = (slot + 1) & mask) {
      const std::atomic_ref place(table[slot]);
      int held = place.load(std::memory_order_relaxed);
      if (held == kNone && place.compare_exchange_strong(held, i, std::memory_order_relaxed))
        return static_cast<int>(slot);
      if (keys[held] != keys[i]) continue;
      shared::lower(table[slot], i);
      return static_cast<int>(slot);
    }
  });
  for_each_index(count_of(first), [&](int i) { first[i] = first[i] == kNone ? i : table[first[i]]; });
  return first;
}

}  // namespace opweave
