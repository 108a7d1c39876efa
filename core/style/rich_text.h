// Labels as lines of styled text, before they are measured.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/style/styled.h"

namespace opweave {

struct TextStyle {
  Font font;
  double size = 14 * kPoint;
  Color color;
  double rise = 0;  // Of the baseline.
  double line_height =
      0;  // Of a line under, through or over the text, in ems above its baseline. 0 for none.
  bool operator==(const TextStyle&) const = default;
};

struct TextSpan {
  std::string text;
  TextStyle style;
};

struct TextLine {
  std::vector<TextSpan> spans;
  Align align = Align::kCentre;
};

using RichText = std::vector<TextLine>;

std::string encode_utf8(std::uint32_t code);
// In ASCII's lower case.
std::string lowered(std::string_view text);
// The value of `key` in a tag such as `font color="red"`, which is in lower case.
std::string_view tag_attribute(std::string_view tag, std::string_view key);
// Reads names such as `Helvetica-BoldOblique` and `Arial bold`. Of a list, the first.
Font parse_font_name(std::string_view name);

// Only newlines mean anything.
RichText read_literal_text(std::string_view text, const TextStyle& style);
// A DOT string: `\n`, `\l` and `\r` end lines, and entities are decoded.
RichText read_dot_text(std::string_view text, const TextStyle& style);
// An HTML-like label: fonts, their styles and breaks. Each row of a table becomes a line.
RichText read_markup(std::string_view text, const TextStyle& style);

// Breaks lines at spaces, or failing that anywhere, so that none has more than `columns` characters.
RichText wrapped(const RichText& text, int columns);

// At most `limit` characters, with an ellipsis in the middle for the rest. 0 is no limit.
std::string shortened(std::string_view text, std::size_t limit);
// The same, with the ellipsis at the end.
std::string cut_short(std::string_view text, std::size_t limit);
// Text that `read_markup` gives back unchanged.
std::string escape_markup(std::string_view text);

}  // namespace opweave
