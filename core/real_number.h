// std::from_chars for a floating-point number, which not every standard library has.
#pragma once

#include <charconv>
#include <type_traits>

namespace opweave {

std::from_chars_result real_from_chars(const char* first, const char* last, double& value);
std::from_chars_result real_from_chars(const char* first, const char* last, float& value);

// For a number of either kind.
template <class Number, class... Base>
std::from_chars_result number_from_chars(const char* first, const char* last, Number& value, Base... base) {
  if constexpr (std::is_integral_v<Number>)
    return std::from_chars(first, last, value, base...);
  else
    return real_from_chars(first, last, value);
}

}  // namespace opweave
