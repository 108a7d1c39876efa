#include "core/style/color.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/real_number.h"

namespace opweave {
namespace {

constexpr std::string_view kNames =
#include "core/style/color_names.inc"
    ;

constexpr std::string_view kSchemes =
#include "core/style/brewer_schemes.inc"
    ;

std::uint8_t to_byte(double value) {
  return static_cast<std::uint8_t>(std::lround(std::clamp(value, 0.0, 255.0)));
}

std::optional<Color> parse_hex(std::string_view digits) {
  std::uint32_t value = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, value, 16).ptr != end) return std::nullopt;
  if (digits.size() == 3)
    return rgb((value >> 8) * 0x110000 + (value >> 4 & 15) * 0x1100 + (value & 15) * 0x11);
  if (digits.size() == 6) return rgb(value);
  if (digits.size() != 8) return std::nullopt;
  Color color = rgb(value >> 8);
  color.a = static_cast<std::uint8_t>(value);
  return color;
}

std::optional<Color> parse_hsv(std::string_view text) {
  std::array<double, 3> hsv{};
  const char* at = text.data();
  const char* end = at + text.size();
  for (double& part : hsv) {
    while (at != end && (*at == ' ' || *at == ',')) ++at;
    const auto read = real_from_chars(at, end, part);
    if (read.ec != std::errc() || !std::isfinite(part)) return std::nullopt;
    part = std::clamp(part, 0.0, 1.0);
    at = read.ptr;
  }
  const auto channel = [&](double offset) {
    const double k = std::fmod(offset + hsv[0] * 6, 6.0);
    return to_byte(255 * hsv[2] * (1 - hsv[1] * std::clamp(std::min(k, 4 - k), 0.0, 1.0)));
  };
  return Color{channel(5), channel(3), channel(1), 255};
}

// `/blues5/2`.
std::optional<Color> parse_scheme_entry(std::string_view text) {
  const std::size_t slash = text.rfind('/');
  std::string key = " ";
  for (const char c : text.substr(1, slash - 1))
    key += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const std::size_t found = kSchemes.find(key += '=');
  std::size_t number = 0;
  std::from_chars(text.data() + slash + 1, text.data() + text.size(), number);
  if (found == std::string_view::npos) return std::nullopt;
  const std::string_view colors = kSchemes.substr(found + key.size());
  if (number == 0 || number > colors.find(' ') / 6) return std::nullopt;
  return parse_hex(colors.substr(6 * (number - 1), 6));
}

}  // namespace

std::optional<Color> parse_color(std::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  if (text.empty()) return std::nullopt;
  if (text[0] == '#') return parse_hex(text.substr(1));
  if (text[0] == '.' || std::isdigit(static_cast<unsigned char>(text[0]))) return parse_hsv(text);
  if (const auto color = text[0] == '/' ? parse_scheme_entry(text) : std::nullopt) return color;

  std::string key = " ";
  for (const char c : text.substr(text.rfind('/') + 1))
    if (c != ' ') key += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (key == " none" || key == " transparent" || key == " invis") return Color{};
  if (const auto grey = key.find("grey"); grey != std::string::npos) key[grey + 2] = 'a';
  key += '=';
  const auto found = kNames.find(key);
  if (found == std::string_view::npos) return std::nullopt;
  return parse_hex(kNames.substr(found + key.size(), 6));
}

std::string to_hex(Color color) {
  if (color.a == 255) return fmt::format("#{:02x}{:02x}{:02x}", color.r, color.g, color.b);
  return fmt::format("#{:02x}{:02x}{:02x}{:02x}", color.r, color.g, color.b, color.a);
}

Color mix(Color from, Color to, double share) {
  const auto blend = [&](double a, double b) { return to_byte(a + (b - a) * share); };
  return {blend(from.r, to.r), blend(from.g, to.g), blend(from.b, to.b), blend(from.a, to.a)};
}

Color faded(Color color, double opacity) {
  if (opacity < 1) color.a = to_byte(color.a * opacity);
  return color;
}

Color over(Color top, Color ground) { return mix(ground, {top.r, top.g, top.b, 255}, top.a / 255.0); }

bool is_dark(Color color) { return 0.299 * color.r + 0.587 * color.g + 0.114 * color.b < 135; }

}  // namespace opweave
