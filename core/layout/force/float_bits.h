// Quick approximations that work on the bits of floats. Unlike a processor's own, they give the same result
// on every back end.
#pragma once

#include <cstdint>

#include "core/layout/portable.h"

namespace opweave::force {

// Those of positive floats are in the same order as the floats, and close to a multiple of their logarithm.
OPWEAVE_HOST_DEVICE inline std::uint32_t bits_of(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(value);
#else
  return __builtin_bit_cast(std::uint32_t, value);
#endif
}

OPWEAVE_HOST_DEVICE inline float float_of(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __uint_as_float(bits);
#else
  return __builtin_bit_cast(float, bits);
#endif
}

// 1 / sqrt(value), within 0.2%: a guess from the logarithm, and one step of Newton's method. It is finite at
// 0.
OPWEAVE_HOST_DEVICE inline float rough_inverse_root(float value) {
  const float guess = float_of(0x5f375a86U - (bits_of(value) >> 1U));
  return guess * (1.5F - 0.5F * value * guess * guess);
}

// 1 / value, within 5.1%, for a positive value. It is continuous, and falls as the value grows.
OPWEAVE_HOST_DEVICE inline float rough_inverse(float value) { return float_of(0x7ef311c7U - bits_of(value)); }

}  // namespace opweave::force
