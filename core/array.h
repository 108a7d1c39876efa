// Large arrays. Touching fresh memory costs more than most passes do, so it comes in huge pages, and is
// first touched by the threads that fill it.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include "core/large_arrays.h"

namespace opweave {

template <class T>
struct BareAllocator {
  static_assert(std::is_trivially_copyable_v<T>);
  using value_type = T;

  BareAllocator() = default;
  template <class Other>
  explicit BareAllocator(const BareAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    T* const block = std::allocator<T>().allocate(count);
    prefer_huge_pages(block, count * sizeof(T));
    return block;
  }
  void deallocate(T* block, std::size_t count) { std::allocator<T>().deallocate(block, count); }
  void construct(T* /*place*/) {}
  bool operator==(const BareAllocator&) const = default;
};

// A vector whose entries are UNINITIALISED unless they are given a value: Array<int>(9), resize(9).
template <class T>
using Array = std::vector<T, BareAllocator<T>>;

}  // namespace opweave
