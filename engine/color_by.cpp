#include "engine/color_by.h"

#include <fmt/core.h>

namespace opweave {
namespace {

constexpr std::string_view kName = "--color-by ";
// In a larger drawing no label can be read from afar, and a further line would only need a new layout.
constexpr NodeId kMostNodesWithNumbers = 500;

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : text)
    quoted += c < ' ' || c == '"' || c == '\\' || c == 0x7f ? fmt::format("\\u{:04x}", c)
                                                            : std::string(1, static_cast<char>(c));
  return quoted + '"';
}

}  // namespace

StyleSource color_by_style(const std::string& field, NodeId nodes) {
  // Most ops cost next to nothing, so the scale begins in grey and warms up quickly.
  std::string text = fmt::format(R"([[rule]]
fill = "#8080801a"
palette = ["#eef0f3", "#fdd27a", "#fba343", "#f57c33", "#e5512c", "#d42a26", "#b51e27", "#991429", "#7d0a2a"]
fill_by = {}
)",
                                 toml_string(field));
  if (nodes <= kMostNodesWithNumbers) text += fmt::format("show = {}\nmark = false\n", toml_string(field));
  return {std::string(kName) + field, text};
}

bool is_color_by(const StyleSource& style) { return style.name.starts_with(kName); }

std::string colored_by(std::span<const StyleSource> styles) {
  std::string field;
  for (const StyleSource& style : styles)
    if (is_color_by(style)) field = style.name.substr(kName.size());
  return field;
}

}  // namespace opweave
