#include "core/style/rich_text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/query/fields.h"
#include "core/utf8.h"

namespace opweave {
namespace {

constexpr auto kNotFound = std::string_view::npos;

constexpr std::string_view kEntities =
#include "core/style/entity_names.inc"
    ;

constexpr std::array<std::string_view, 8> kStyleTags{"b", "i", "u", "s", "o", "font", "sub", "sup"};

std::size_t character_count(std::string_view text) {
  return text.size() - std::count_if(text.begin(), text.end(), is_utf8_continuation);
}

// The byte at which character `n` begins.
std::size_t offset_of(std::string_view text, std::size_t n) {
  std::size_t at = 0;
  for (; at < text.size(); ++at)
    if (!is_utf8_continuation(text[at]) && n-- == 0) break;
  return at;
}

// Decodes the entity at `at` and moves to its last byte. A bare ampersand stands for itself.
std::string read_entity(std::string_view text, std::size_t& at) {
  const std::size_t length = text.substr(at, 12).find(';');
  if (length == kNotFound) return "&";
  const std::string_view name = text.substr(at + 1, length - 1);
  std::uint32_t code = 0;
  if (name.starts_with('#')) {
    const bool hex = name.starts_with("#x") || name.starts_with("#X");
    std::from_chars(name.data() + (hex ? 2 : 1), name.data() + name.size(), code, hex ? 16 : 10);
  }
  if (const std::size_t known = kEntities.find(std::string(" ").append(name).append("=")); known != kNotFound)
    std::from_chars(kEntities.data() + known + name.size() + 2, kEntities.data() + kEntities.size(), code);
  if (code == 0 || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return "&";
  at += length;
  return encode_utf8(code);
}

class LineWriter {
 public:
  void add(std::string_view text, const TextStyle& style) {
    if (line_.spans.empty() || line_.spans.back().style != style) line_.spans.push_back({"", style});
    for (const char c : text) line_.spans.back().text += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  void end_line(Align align, const TextStyle& style) {
    if (line_.spans.empty()) line_.spans.push_back({"", style});
    line_.align = align;
    lines_.push_back(std::move(line_));
    line_ = {};
  }
  [[nodiscard]] bool line_is_empty() const { return line_.spans.empty(); }
  RichText finish(Align align = Align::kCentre) && {
    if (!line_is_empty()) end_line(align, {});
    return std::move(lines_);
  }

 private:
  RichText lines_;
  TextLine line_;
};

TextStyle style_within(std::string_view name, std::string_view tag, TextStyle style) {
  if (name == "b") style.font.bold = true;
  if (name == "i") style.font.italic = true;
  if (name == "u" || name == "s" || name == "o")
    style.line_height = name == "u" ? -0.12 : name == "s" ? 0.3 : 0.85;
  if (name == "sub" || name == "sup") {
    style.rise += style.size * (name == "sup" ? 0.33 : -0.15);
    style.size *= 0.75;
  }
  if (name != "font") return style;
  if (const auto face = tag_attribute(tag, "face"); !face.empty())
    style.font.family = parse_font_name(face).family;
  if (const auto color = parse_color(tag_attribute(tag, "color"))) style.color = *color;
  if (const double size = parse_number(tag_attribute(tag, "point-size")); !std::isnan(size))
    style.size = std::clamp(size, 1.0, 1000.0) * kPoint;
  return style;
}

void apply_tag(std::string_view tag, std::vector<TextStyle>& styles, LineWriter& writer) {
  const bool closing = tag.starts_with('/');
  if (closing) tag.remove_prefix(1);
  const std::string_view name = tag.substr(0, tag.find_first_of(" /\t\r\n"));
  if (name == "br" && !closing) {
    const std::string_view align = tag_attribute(tag, "align");
    writer.end_line(align == "left"    ? Align::kLeft
                    : align == "right" ? Align::kRight
                                       : Align::kCentre,
                    styles.back());
  } else if (name == "tr" && !writer.line_is_empty()) {
    writer.end_line(Align::kCentre, styles.back());
  } else if (name == "td" && !closing && !writer.line_is_empty()) {
    writer.add("   ", styles.back());
  } else if (std::ranges::count(kStyleTags, name) > 0) {
    if (!closing) styles.push_back(style_within(name, tag, styles.back()));
    if (closing && styles.size() > 1) styles.pop_back();
  }
}

}  // namespace

std::string encode_utf8(std::uint32_t code) {
  std::string bytes;
  append_utf8(bytes, code);
  return bytes;
}

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string_view tag_attribute(std::string_view tag, std::string_view key) {
  for (std::size_t at = tag.find(key); at != kNotFound; at = tag.find(key, at + 1)) {
    const std::size_t equals = tag.find_first_not_of(' ', at + key.size());
    if (at == 0 || !std::isspace(static_cast<unsigned char>(tag[at - 1])) || equals == kNotFound ||
        tag[equals] != '=')
      continue;
    const std::size_t quote = tag.find_first_of("\"'", equals);
    if (quote != kNotFound) return tag.substr(quote + 1, tag.find(tag[quote], quote + 1) - quote - 1);
  }
  return {};
}

Font parse_font_name(std::string_view name) {
  Font font;
  name = name.substr(0, name.find(','));
  for (;;) {
    const std::size_t cut = name.find_last_of("- :");
    const std::string word = cut == kNotFound ? "" : lowered(name.substr(cut + 1));
    const bool bold = word.starts_with("bold") || word.starts_with("demi");
    const bool italic = word.ends_with("italic") || word.ends_with("oblique");
    if (!bold && !italic && !(word == "roman" && name[cut] == '-') && word != "book" && word != "regular")
      break;
    font.bold |= bold;
    font.italic |= italic;
    name = name.substr(0, cut);
  }
  if (!name.empty()) font.family = name;
  return font;
}

RichText read_literal_text(std::string_view text, const TextStyle& style) {
  LineWriter writer;
  for (std::size_t end = text.find('\n'); end != kNotFound; end = text.find('\n')) {
    writer.add(text.substr(0, end), style);
    writer.end_line(Align::kCentre, style);
    text.remove_prefix(end + 1);
  }
  if (!text.empty()) writer.add(text, style);
  return std::move(writer).finish();
}

RichText read_dot_text(std::string_view text, const TextStyle& style) {
  LineWriter writer;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escaped = text[at] == '\\' && at + 1 < text.size();
    const char c = text[escaped ? ++at : at];
    if (c == '\n' || (escaped && (c == 'n' || c == 'l' || c == 'r'))) {
      writer.end_line(c == 'l' ? Align::kLeft : c == 'r' ? Align::kRight : Align::kCentre, style);
    } else if (c == '&') {
      writer.add(read_entity(text, at), style);
    } else if (c != '\r') {
      writer.add({&c, 1}, style);
    }
  }
  return std::move(writer).finish();
}

RichText read_markup(std::string_view text, const TextStyle& style) {
  LineWriter writer;
  std::vector<TextStyle> styles{style};
  const std::size_t last_close = text.rfind('>');
  bool space = false;  // White space collapses, and vanishes at the ends of a line.
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '<' && last_close != kNotFound && at < last_close) {
      const std::size_t end = text.find('>', at);
      apply_tag(lowered(text.substr(at + 1, end - at - 1)), styles, writer);
      at = end;
    } else if (std::isspace(static_cast<unsigned char>(text[at]))) {
      space = true;
    } else {
      if (space && !writer.line_is_empty()) writer.add(" ", styles.back());
      space = false;
      writer.add(text[at] == '&' ? read_entity(text, at) : std::string(1, text[at]), styles.back());
    }
  }
  return std::move(writer).finish();
}

RichText wrapped(const RichText& text, int columns) {
  const auto width = static_cast<std::size_t>(columns);
  LineWriter writer;
  for (const TextLine& line : text) {
    std::size_t used = 0;
    for (const TextSpan& span : line.spans) {
      for (std::string_view rest = span.text; !rest.empty();) {
        std::size_t cut = offset_of(rest, width - used);
        const bool fits = cut == rest.size();
        const std::size_t space = fits ? kNotFound : rest.rfind(' ', cut);
        if (!fits && (space != kNotFound || used > 0)) cut = space == kNotFound ? 0 : space;
        writer.add(rest.substr(0, cut), span.style);
        used = fits ? used + character_count(rest) : 0;
        rest.remove_prefix(cut + (space == kNotFound ? 0 : 1));
        if (!fits) writer.end_line(line.align, span.style);
      }
    }
    writer.end_line(line.align, line.spans.back().style);
  }
  return std::move(writer).finish();
}

std::string shortened(std::string_view text, std::size_t limit) {
  if (limit == 0 || text.size() <= limit) return std::string(text);
  const std::size_t count = character_count(text);
  if (count <= limit) return std::string(text);
  const std::size_t front = limit / 2, back = limit - 1 - front;
  return std::string(text.substr(0, offset_of(text, front)))
      .append("…")
      .append(text.substr(offset_of(text, count - back)));
}

std::string cut_short(std::string_view text, std::size_t limit) {
  if (limit == 0 || offset_of(text, limit) == text.size()) return std::string(text);
  return std::string(text.substr(0, offset_of(text, limit - 1))).append("…");
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '\n':
        escaped += "<br/>";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

}  // namespace opweave
