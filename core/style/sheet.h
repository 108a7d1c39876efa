// Style rules, as read from TOML. See docs/styles.md.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/query/query.h"
#include "core/style/styled.h"

namespace opweave {

// What a rule or a DOT statement says of a node and of the edges that leave it. Sizes are in points.
struct Properties {
  std::optional<Color> fill, border, font_color, edge_color;
  std::optional<double> border_width, font_size, edge_width, wrap, limit;
  std::optional<Dash> dash, edge_dash;
  std::optional<std::string> shape, font, label, edge_label;
  std::optional<bool> bold, italic, rounded, visible, edge_visible, mark;
  std::optional<std::string> show{};  // A field whose number follows the label.

  // Takes all that `later` sets. A new fill brings its own border and text colour.
  void apply(const Properties& later);
};

// What a numeric field can be mapped to.
enum Scale : std::uint8_t { kFillScale, kEdgeColorScale, kBorderWidthScale, kEdgeWidthScale, kScaleCount };

struct Rule {
  std::string place;  // `file:line`.
  Query match;
  Properties properties;
  std::string legend;
  double min_zoom = 0, max_zoom = std::numeric_limits<double>::infinity();
  std::array<std::string, kScaleCount> scales;  // The field of each; empty if it is not used.
  std::optional<std::pair<double, double>> range;
  bool logarithmic = false;
  std::vector<Color> palette;
  double thinnest = 0.5, thickest = 6;
  bool optional = false;  // A graph may lack the fields of its query and labels.
};

struct ThemeSetting {
  Color Theme::*member = nullptr;
  Color color;
};

struct StyleSheet {
  std::vector<ThemeSetting> theme;
  std::vector<Rule> rules;
};

// `text` is UTF-8. Throws InputError: `file:line:column: problem`.
StyleSheet parse_style_sheet(std::string_view text, const std::string& file);

// A style file's content.
struct StyleSource {
  std::string name, text;
  bool operator==(const StyleSource&) const = default;
};

std::vector<StyleSheet> parse_styles(std::span<const StyleSource> sources);

struct BuiltInStyle {
  std::string_view name, text;
};

// The files of core/style/styles/, compiled in. The first is the default, which lies under every other.
std::span<const BuiltInStyle> built_in_styles();
const BuiltInStyle* find_built_in_style(std::string_view name);
const StyleSheet& default_style_sheet();

}  // namespace opweave
