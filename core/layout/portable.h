// Small tools for code that is compiled both for the host and for the device.
#pragma once

#include <cstddef>
#include <cstdint>

// OPWEAVE_OUTLINED takes the place of OPWEAVE_HOST_DEVICE on a function with many callers. nvcc would inline
// it into each, which multiplies the size of a kernel and the time to compile it.
#ifdef __CUDACC__
#define OPWEAVE_HOST_DEVICE __host__ __device__
#define OPWEAVE_OUTLINED __host__ __device__ __noinline__
#else
#define OPWEAVE_HOST_DEVICE
#define OPWEAVE_OUTLINED
#endif

namespace opweave {

template <class T>
OPWEAVE_HOST_DEVICE constexpr T least(T a, T b) {
  return b < a ? b : a;
}

template <class T>
OPWEAVE_HOST_DEVICE constexpr T most(T a, T b) {
  return a < b ? b : a;
}

template <class T>
OPWEAVE_HOST_DEVICE constexpr T magnitude(T a) {
  return a < 0 ? -a : a;
}

template <class T>
OPWEAVE_HOST_DEVICE constexpr T limit(T value, T low, T high) {
  return most(low, least(value, high));
}

template <class T>
OPWEAVE_HOST_DEVICE void exchange(T& a, T& b) {
  const T kept = a;
  a = b;
  b = kept;
}

// A well-spread number that depends on nothing but its arguments: the only source of randomness.
OPWEAVE_HOST_DEVICE constexpr std::uint32_t scramble(std::uint32_t a, std::uint32_t b) {
  std::uint64_t bits = (std::uint64_t{a} << 32U | b) + 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ bits >> 31U) * 0xd6e8feb86659fd93ULL;
  bits = (bits ^ bits >> 29U) * 0xd6e8feb86659fd93ULL;
  return static_cast<std::uint32_t>(bits >> 32U);
}

// Sorts in place without recursion or memory: by insertion while that is cheap, which it is for the
// short and the nearly sorted, and by heap from then on. Not stable, so `less` must break all ties.
template <class T, class Less>
OPWEAVE_HOST_DEVICE void sort_range(T* values, int count, Less less) {
  std::int64_t moves_left = 256 + std::int64_t{8} * count;
  int sorted = 1;
  for (; sorted < count && moves_left > 0; ++sorted) {
    const T value = values[sorted];
    int hole = sorted;
    for (; hole > 0 && less(value, values[hole - 1]); --hole) values[hole] = values[hole - 1];
    values[hole] = value;
    moves_left -= sorted - hole;
  }
  if (sorted >= count) return;

  const auto sink = [&](int hole, int end) {
    const T value = values[hole];
    for (int child = 2 * hole + 1; child < end; hole = child, child = 2 * hole + 1) {
      if (child + 1 < end && less(values[child], values[child + 1])) ++child;
      if (!less(value, values[child])) break;
      values[hole] = values[child];
    }
    values[hole] = value;
  };
  for (int root = count / 2 - 1; root >= 0; --root) sink(root, count);
  for (int end = count - 1; end > 0; --end) {
    exchange(values[0], values[end]);
    sink(0, end);
  }
}

// A stretch of an array that is indexed as if it were the whole.
template <class T>
struct Window {
  T* data = nullptr;
  int first = 0;

  OPWEAVE_HOST_DEVICE T& operator[](int index) const { return data[index - first]; }
};

// Deals out a worker's scratch memory. Given none, it only adds up how much is needed.
struct Scratch {
  char* memory = nullptr;
  std::size_t used = 0;

  template <class T>
  OPWEAVE_HOST_DEVICE T* take(std::size_t count) {
    char* const at = memory == nullptr ? nullptr : memory + used;
    used += (count * sizeof(T) + 15) / 16 * 16;
    return reinterpret_cast<T*>(at);
  }
};

}  // namespace opweave
