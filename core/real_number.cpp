#include "core/real_number.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

namespace opweave {
namespace {

template <class Real>
std::from_chars_result read_real(const char* first, const char* last, Real& value) {
  Real read = 0;
  const auto [end, error] = fast_float::from_chars(first, last, read);
  // fast_float makes infinity of a number that is too large, where the standard reports it.
  if (std::isinf(read) && std::any_of(first, end, [](char c) { return c >= '0' && c <= '9'; }))
    return {end, std::errc::result_out_of_range};
  if (error == std::errc()) value = read;
  return {end, error};
}

}  // namespace

std::from_chars_result real_from_chars(const char* first, const char* last, double& value) {
  return read_real(first, last, value);
}

std::from_chars_result real_from_chars(const char* first, const char* last, float& value) {
  return read_real(first, last, value);
}

}  // namespace opweave
