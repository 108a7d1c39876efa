// Views of arrays that know their size, for code that runs on both the host and the device. Builds without
// NDEBUG check every index. std::span would not do, because its members are not device functions.
#pragma once

#include <cassert>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "core/layout/portable.h"

namespace opweave::layered {

// Whether assert() is active. Only work that prepares for an assertion needs to ask.
#ifdef NDEBUG
inline constexpr bool kChecksContracts = false;
#else
inline constexpr bool kChecksContracts = true;
#endif

template <class T>
class Span {
 public:
  Span() = default;
  OPWEAVE_HOST_DEVICE Span(T* data, std::size_t size)
      : data_(data), size_(static_cast<std::ptrdiff_t>(size)) {}
  template <class Allocator>
  Span(std::vector<std::remove_const_t<T>, Allocator>& values) : Span(values.data(), values.size()) {}
  template <class Allocator>
  Span(const std::vector<std::remove_const_t<T>, Allocator>& values) : Span(values.data(), values.size()) {}
  template <class Mutable, class = std::enable_if_t<std::is_same_v<const Mutable, T>>>
  OPWEAVE_HOST_DEVICE Span(Span<Mutable> other) : data_(other.data_), size_(other.size_) {}

  OPWEAVE_HOST_DEVICE T& operator[](std::ptrdiff_t index) const {
    assert(index >= 0 && index < size_);
    return data_[index];
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int size() const { return static_cast<int>(size_); }
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool empty() const { return size_ == 0; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Span subspan(std::ptrdiff_t first, std::ptrdiff_t count) const {
    assert(first >= 0 && count >= 0 && first + count <= size_);
    return Span(data_ + first, count);
  }

 private:
  template <class>
  friend class Span;

  T* data_ = nullptr;
  std::ptrdiff_t size_ = 0;
};

// A Span whose first element has the index `first`. A task uses one to keep its own stretch of a large array
// in scratch memory, under the indices of the whole.
template <class T>
struct OffsetSpan {
  Span<T> values;
  int first = 0;

  OPWEAVE_HOST_DEVICE T& operator[](int index) const { return values[index - first]; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Span<T> subspan(int index, int count) const {
    return values.subspan(index - first, count);
  }
};

template <class T>
OPWEAVE_HOST_DEVICE Span<T> take(Scratch& scratch, std::size_t count) {
  return Span<T>(scratch.take<T>(count), count);
}

// Not stable, so `less` must break all ties.
template <class T, class Less>
OPWEAVE_HOST_DEVICE void sort_span(Span<T> values, Less less) {
  sort_range(values.data(), values.size(), less);
}

}  // namespace opweave::layered
