// Spells numbers from binary files as attribute text.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace opweave {

// Longer lists end in "...". Read one more than this to tell.
inline constexpr std::size_t kListedValues = 64;

inline std::string spell(std::int64_t number) { return std::to_string(number); }
inline std::string spell(const std::string& text) { return text; }

// The shortest text that gives the number back, at single precision if that holds it exactly.
inline std::string spell(double number) {
  std::array<char, 32> digits{};
  const auto single = static_cast<float>(number);
  char* end = (single == number ? std::to_chars(digits.data(), digits.data() + digits.size(), single)
                                : std::to_chars(digits.data(), digits.data() + digits.size(), number))
                  .ptr;
  return {digits.data(), end};
}

template <typename T>
std::string spell(const std::vector<T>& values) {
  std::string text = "[";
  for (std::size_t i = 0; i < values.size() && i <= kListedValues; ++i)
    text.append(i == 0 ? "" : ", ").append(i == kListedValues ? "..." : spell(values[i]));
  return text + "]";
}

// The values of IEEE binary16 and of bfloat16, from their bits.
inline double from_half(std::uint32_t bits) {
  const std::uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double size = exponent == 31  ? (fraction == 0 ? HUGE_VAL : std::nan(""))
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, static_cast<int>(exponent) - 25);
  return (bits >> 15 & 1) == 0 ? size : -size;
}
inline double from_bfloat16(std::uint32_t bits) { return std::bit_cast<float>(bits << 16); }

// "f32[2,batch]": the one spelling of tensor types from formats that do not print their own.
template <typename Dimension>
std::string tensor_type(std::string_view element, const std::vector<Dimension>& dimensions) {
  std::string text = std::string(element) + "[";
  for (std::size_t i = 0; i < dimensions.size(); ++i)
    text.append(i == 0 ? "" : ",").append(spell(dimensions[i]));
  return text + "]";
}

}  // namespace opweave
