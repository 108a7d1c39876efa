#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opweave {

// sRGB with straight alpha. The default is fully transparent: nothing is drawn.
struct Color {
  std::uint8_t r = 0, g = 0, b = 0, a = 0;
  bool operator==(const Color&) const = default;
};

constexpr Color rgb(std::uint32_t hex) {
  return {static_cast<std::uint8_t>(hex >> 16), static_cast<std::uint8_t>(hex >> 8),
          static_cast<std::uint8_t>(hex), 255};
}

// Reads `#rgb`, `#rrggbb`, `#rrggbbaa`, Graphviz's `H S V`, an X11 name, or `none`.
std::optional<Color> parse_color(std::string_view text);

// `#rrggbb`, or `#rrggbbaa` if the colour is translucent.
std::string to_hex(Color color);

Color mix(Color from, Color to, double share);
Color faded(Color color, double opacity);
// `top` painted on the opaque colour `ground`.
Color over(Color top, Color ground);
bool is_dark(Color color);

}  // namespace opweave
