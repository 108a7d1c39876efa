// Growing arrays of millions of elements. Touching fresh memory a small page at a time, and missing those
// pages in the TLB, costs a quarter of a large import.
#pragma once

#include <algorithm>
#include <cstddef>

namespace opweave {

inline constexpr std::size_t kHugePage = 2 << 20;

// Asks for huge pages where the range holds whole ones. Best before the memory is touched.
void prefer_huge_pages(void* memory, std::size_t bytes);

// As `reserve`, for a vector or a string.
template <typename Array>
[[gnu::noinline]] void reserve_large(Array& array, std::size_t capacity) {
  if (capacity <= array.capacity()) return;
  Array larger;
  larger.reserve(capacity);
  prefer_huge_pages(larger.data(), capacity * sizeof(array[0]));
  larger.insert(larger.end(), array.begin(), array.end());
  array.swap(larger);
}

// Makes room for `more` elements. Capacity that is never used costs only addresses, so it grows in few steps.
template <typename Array>
void make_room(Array& array, std::size_t more = 1) {
  constexpr std::size_t kFastGrowthBytes = 16 << 20;
  if (array.capacity() - array.size() >= more) [[likely]]
    return;
  const std::size_t factor = array.size() * sizeof(array[0]) < kFastGrowthBytes ? 4 : 2;
  reserve_large(array, std::max(array.size() + more, factor * array.size()));
}

}  // namespace opweave
