#pragma once

#include <cstdint>

namespace opweave {

// Depends on the order of its arguments. The finaliser is SplitMix64's.
constexpr std::uint64_t hash_pair(std::uint64_t first, std::uint64_t second) {
  std::uint64_t x = first * 0x9e3779b97f4a7c15 + second + 1;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

}  // namespace opweave
