#pragma once

#include <cstdint>
#include <string_view>

namespace opweave {

// Depends on the order of its arguments. The finaliser is SplitMix64's.
constexpr std::uint64_t hash_pair(std::uint64_t first, std::uint64_t second) {
  std::uint64_t x = first * 0x9e3779b97f4a7c15 + second + 1;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// Equal for "layer3.weight" and "layer12.weight".
constexpr std::uint64_t hash_without_digits(std::string_view text) {
  std::uint64_t hash = 0;
  for (const char c : text)
    if (c < '0' || c > '9') hash = hash_pair(hash, static_cast<unsigned char>(c));
  return hash;
}

}  // namespace opweave
