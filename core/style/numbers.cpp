#include "core/style/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace opweave {

std::string short_number(double value) {
  const double size = std::abs(value);
  if (size < 999.5 || size >= 999.5e9) return fmt::format("{:.3g}", value);
  if (size < 999.5e3) return fmt::format("{:.3g}k", value / 1e3);
  return size < 999.5e6 ? fmt::format("{:.3g}M", value / 1e6) : fmt::format("{:.3g}G", value / 1e9);
}

std::string amount_text(double value, Unit unit) {
  if (unit == Unit::kUnknown) return short_number(value);
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P", "E"};
  constexpr std::array kTimes{"µs", "ms", "s"};
  const std::size_t steps = unit == Unit::kMicroseconds ? kTimes.size() : kPrefixes.size();
  std::size_t step = 0;
  for (; step + 1 < steps && std::abs(value) >= 999.5; ++step) value /= 1000;
  if (unit == Unit::kMicroseconds) return fmt::format("{:.3g} {}", value, kTimes[step]);
  return fmt::format("{:.3g} {}{}", value, kPrefixes[step], unit == Unit::kBytes ? "B" : "FLOP");
}

std::string share_text(double part, double whole) {
  const double percent = 100 * part / whole;
  return percent > 0 && percent < 0.1
             ? "<0.1%"
             : fmt::format("{:.{}f}%", percent, percent > 0 && percent < 9.95 ? 1 : 0);
}

std::string with_commas(double number) {
  std::string digits = std::to_string(static_cast<std::uint64_t>(std::clamp(number, 0.0, 1e19)));
  for (std::size_t at = digits.size(); at > 3; at -= 3)
    digits.insert(digits.begin() + static_cast<std::ptrdiff_t>(at) - 3, ',');
  return digits;
}

std::string counted(double number, const std::string& noun) {
  return with_commas(number) + " " + noun + (number == 1 ? "" : "s");
}

}  // namespace opweave
