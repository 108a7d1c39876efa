#include "core/dot/attrs.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/real_number.h"
#include "core/style/rich_text.h"
#include "core/style/shapes.h"

namespace opweave {
namespace {

constexpr double kLargestInches = 1000;

// The number at the start of `text`: `12pt` is 12.
std::optional<double> leading_number(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '+')) text.remove_prefix(1);
  double value = 0;
  if (real_from_chars(text.data(), text.data() + text.size(), value).ec != std::errc() ||
      !std::isfinite(value))
    return std::nullopt;
  return value;
}

Length inches(double value) {
  return static_cast<Length>(std::lround(std::clamp(value, 0.0, kLargestInches) * kInch));
}

std::optional<Dash> dash_of(const DotAttrs& attrs) {
  if (attrs.has_style("dashed")) return Dash::kDashed;
  if (attrs.has_style("dotted")) return Dash::kDotted;
  return std::nullopt;
}

std::optional<double> pen_width(const DotAttrs& attrs) {
  if (const auto width = attrs.number("penwidth", 0, 100)) return width;
  constexpr std::string_view kOld = "setlinewidth(";
  const std::string_view style = attrs.text("style");
  if (const std::size_t at = style.find(kOld); at != std::string_view::npos)
    return std::clamp(leading_number(style.substr(at + kOld.size())).value_or(1), 0.0, 100.0);
  return attrs.has_style("bold") ? std::optional(2.0) : std::nullopt;
}

bool is_filled(const DotAttrs& attrs) {
  return attrs.has_style("filled") || attrs.has_style("radial") || attrs.has_style("striped") ||
         attrs.has_style("wedged");
}

// A bare number is an entry of the `colorscheme`.
std::optional<Color> first_color(const DotAttrs& attrs, std::string_view list) {
  const std::string_view text = list.substr(0, list.find_first_of(":;"));
  if (const auto color = parse_color(text); color || text.empty()) return color;
  return parse_color(std::string("/").append(attrs.text("colorscheme")).append("/").append(text));
}

Color fill_color(const DotAttrs& attrs, Color otherwise) {
  const std::string_view key = attrs.color("fillcolor") ? "fillcolor" : "color", list = attrs.text(key);
  const Color first = attrs.color(key).value_or(otherwise);
  // A gradient is drawn in the colour of its middle.
  const std::string_view rest = list.substr(list.find(':') + 1);
  return attrs.has_style("striped") || attrs.has_style("wedged")
             ? first
             : mix(first, first_color(attrs, rest).value_or(first), 0.5);
}

Properties read_outline(const DotAttrs& attrs) {
  Properties set = read_dot_font(attrs);
  set.border = attrs.color("color");
  set.border_width = pen_width(attrs);
  set.dash = dash_of(attrs);
  set.rounded = attrs.has_style("rounded");
  set.visible = !attrs.has_style("invis");
  return set;
}

Shape read_shape(const DotAttrs& attrs) {
  const std::string_view name = attrs.text("shape");
  Shape shape = find_shape(name.empty() ? "ellipse" : name).value_or(Shape{});
  const double degrees = attrs.number("orientation", -360, 360).value_or(0);
  if (shape.name == "polygon") {
    shape.corners = polygon_corners(std::max(3, static_cast<int>(attrs.number("sides", 0, 100).value_or(4))),
                                    degrees, attrs.number("distortion", -1.9, 1.9).value_or(0),
                                    attrs.number("skew", -100, 100).value_or(0));
  } else if (shape.figure == Figure::kPolygon && degrees != 0) {
    shape.corners = turned(shape.corners, degrees);
  }
  shape.regular |= attrs.flag("regular").value_or(false);
  shape.outlines = static_cast<int>(attrs.number("peripheries", 0, 10).value_or(shape.outlines));
  return shape;
}

Sizing read_sizing(const DotAttrs& attrs, const Shape& shape) {
  Sizing sizing;
  if (shape.name == "plain") sizing = {{1, 1}, {0, 0}};
  if (shape.name == "point") sizing = {{50, 50}, {0, 0}, true};
  const auto width = attrs.number("width", 0.01, kLargestInches),
             height = attrs.number("height", 0.02, kLargestInches);
  if (width) sizing.least.width = inches(*width);
  if (height) sizing.least.height = inches(*height);
  if (shape.regular) {
    const Length side =
        width || height ? inches(std::max(width.value_or(0), height.value_or(0))) : sizing.least.height;
    sizing.least = {side, side};
  }
  const std::string_view margin = attrs.text("margin");
  if (const auto across = leading_number(margin))
    sizing.padding = {2 * inches(*across),
                      2 * inches(leading_number(margin.substr(margin.find(',') + 1)).value_or(*across))};
  sizing.shrinks_label = attrs.flag("fixedsize").value_or(false);
  sizing.fixed |= sizing.shrinks_label || attrs.text("fixedsize") == "shape";
  return sizing;
}

}  // namespace

const Attr* DotAttrs::find(std::string_view key) const {
  for (const Attr& attr : graph_.attrs(list_))
    if (graph_.strings[attr.key] == key) return &attr;
  return nullptr;
}

std::optional<double> DotAttrs::number(std::string_view key, double least, double most) const {
  const auto value = leading_number(text(key));
  return value ? std::optional(std::clamp(*value, least, most)) : std::nullopt;
}

std::optional<bool> DotAttrs::flag(std::string_view key) const {
  const std::string word = lowered(text(key));
  if (word == "true" || word == "yes") return true;
  if (word == "false" || word == "no") return false;
  const auto value = leading_number(word);
  return value ? std::optional(*value != 0) : std::nullopt;
}

std::optional<Color> DotAttrs::color(std::string_view key) const { return first_color(*this, text(key)); }

bool DotAttrs::has_style(std::string_view word) const {
  return text("style").find(word) != std::string_view::npos;
}

Properties read_dot_font(const DotAttrs& attrs) {
  Properties set;
  set.font_size = attrs.number("fontsize", 1, 1000);
  set.font_color = attrs.color("fontcolor");
  if (const std::string_view name = attrs.text("fontname"); !name.empty()) {
    const Font font = parse_font_name(name);
    set.font = font.family;
    set.bold = font.bold;
    set.italic = font.italic;
  }
  return set;
}

DotNode read_dot_node(const DotAttrs& attrs) {
  DotNode node{read_outline(attrs), read_shape(attrs), {}};
  node.sizing = read_sizing(attrs, node.shape);
  Properties& set = node.properties;
  if (node.shape.name == "Mrecord") set.rounded = true;
  if (node.shape.name == "point")
    set.fill = fill_color(attrs, rgb(0x000000));
  else if (is_filled(attrs))
    set.fill = fill_color(attrs, rgb(0xd3d3d3));
  node.own_colors = set.fill || set.border || set.font_color || node.shape.figure == Figure::kNone ||
                    node.shape.figure == Figure::kUnderline;
  return node;
}

Properties read_dot_cluster(const DotAttrs& attrs) {
  Properties set = read_outline(attrs);
  if (const auto pen = attrs.color("pencolor")) set.border = pen;
  if (attrs.number("peripheries", 0, 1) == 0) set.border_width = 0;
  set.fill = attrs.color("bgcolor");
  if (is_filled(attrs)) set.fill = fill_color(attrs, set.fill.value_or(rgb(0xd3d3d3)));
  return set;
}

EdgeLook read_dot_edge(const DotAttrs& attrs, EdgeLook look, bool directed) {
  if (const auto color = attrs.color("color")) {
    look.color = *color;
    look.own_color = true;
  }
  std::string_view list = attrs.text("color");
  for (; look.lines <= look.beside.size() && list.find(':') != std::string_view::npos; ++look.lines) {
    list.remove_prefix(list.find(':') + 1);
    look.beside[look.lines - 1] = first_color(attrs, list).value_or(look.color);
  }
  look.text = attrs.color("fontcolor").value_or(look.text);
  look.width = static_cast<float>(pen_width(attrs).value_or(1) * kPoint);
  look.dash = dash_of(attrs).value_or(Dash::kSolid);
  look.visible = !attrs.has_style("invis");
  look.arrow_length = static_cast<float>(10 * kPoint * attrs.number("arrowsize", 0, 100).value_or(1));
  std::string_view dir = attrs.text("dir");
  if (dir.empty()) dir = directed ? "forward" : "none";
  look.head = dir == "forward" || dir == "both" ? parse_arrows(attrs.text("arrowhead")) : Arrows{};
  look.tail = dir == "back" || dir == "both" ? parse_arrows(attrs.text("arrowtail")) : Arrows{};
  return look;
}

std::vector<std::string> unsupported_attrs(const Graph& graph) {
  constexpr std::size_t kMost = 5;
  std::vector<std::string> warnings;
  std::set<std::pair<StringId, StringId>> seen;
  std::vector<std::uint8_t> is_checked(graph.strings.size());
  for (const char* key :
       {"shape", "color", "fillcolor", "fontcolor", "bgcolor", "pencolor", "image", "shapefile"})
    is_checked[graph.strings.find(key)] = 1;
  const bool has_schemes = graph.strings.find("colorscheme") != kEmptyString;
  for (const Attr& attr : graph.attr_pool) {
    if (!is_checked[attr.key] || attr.key == kEmptyString || attr.value == kEmptyString ||
        !seen.emplace(attr.key, attr.value).second)
      continue;
    const std::string_view key = graph.strings[attr.key], value = graph.strings[attr.value];
    const char* problem = "is not loaded";
    if (key == "shape") problem = find_shape(value) ? nullptr : "is not known, and is drawn as a box";
    if (key.ends_with("color"))
      problem =
          parse_color(value.substr(0, value.find_first_of(":;"))) || (has_schemes && leading_number(value))
              ? nullptr
              : "is not known, and is left at its default";
    if (problem != nullptr)
      warnings.push_back(
          std::string(key).append(" '").append(shortened(value, 60)).append("' ").append(problem));
    if (warnings.size() == kMost) break;
  }
  return warnings;
}

Direction read_direction(const Graph& graph) {
  const std::string word = lowered(graph.attr(graph.graph_attrs, "rankdir"));
  if (word == "lr") return Direction::kRight;
  if (word == "bt") return Direction::kUp;
  return word == "rl" ? Direction::kLeft : Direction::kDown;
}

void substitute_names(std::string_view label, const DotNames& names, bool markup, std::string& out) {
  const auto put = [&](std::string_view name) { out += markup ? escape_markup(name) : std::string(name); };
  for (std::size_t at = label.find('\\'); at != std::string_view::npos && at + 1 < label.size();
       at = label.find('\\')) {
    out += label.substr(0, at);
    switch (label[at + 1]) {
      case 'N':
        put(names.node);
        break;
      case 'G':
        put(names.graph);
        break;
      case 'T':
        put(names.tail);
        break;
      case 'H':
        put(names.head);
        break;
      case 'E':
        if (!names.tail.empty())
          put(std::string(names.tail).append(names.directed ? "->" : "--").append(names.head));
        break;
      default:
        out += label.substr(at, 2);
    }
    label.remove_prefix(at + 2);
  }
  out += label;
}

}  // namespace opweave
