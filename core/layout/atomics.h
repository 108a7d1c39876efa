// Changes that many threads may make to one number, on the host and on the device. They order nothing else,
// so their results are read in a later pass.
#pragma once

#include <atomic>
#include <type_traits>

#include "core/layout/portable.h"

namespace opweave {

// Each returns what `place` held before.

template <class T>
OPWEAVE_HOST_DEVICE T add_atomically(T& place, std::type_identity_t<T> amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&place, amount);
#else
  return std::atomic_ref(place).fetch_add(amount, std::memory_order_relaxed);
#endif
}

OPWEAVE_HOST_DEVICE inline int exchange_atomically(int& place, int value) {
#ifdef __CUDA_ARCH__
  return atomicExch(&place, value);
#else
  return std::atomic_ref(place).exchange(value, std::memory_order_relaxed);
#endif
}

// For a value that all writers agree on.
template <class T>
OPWEAVE_HOST_DEVICE void store_atomically(T& place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  place = value;
#else
  std::atomic_ref(place).store(value, std::memory_order_relaxed);
#endif
}

}  // namespace opweave
