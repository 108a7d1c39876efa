#include "importers/input/encoding.h"

#include "importers/text/strings.h"

namespace opweave {
namespace {

using namespace std::string_view_literals;

struct Units {
  std::size_t width = 1;
  bool big_endian = false;
};

// Without a byte order mark, the zero bytes beside the first two characters tell.
Units units_of(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv)) return {4, false};
  if (bytes.starts_with("\0\0\xfe\xff"sv)) return {4, true};
  if (bytes.starts_with("\xff\xfe")) return {2, false};
  if (bytes.starts_with("\xfe\xff")) return {2, true};
  if (bytes.size() < 4) return {};
  if (bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0) return {2, false};
  if (bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0) return {2, true};
  return {};
}

std::string from_wide(std::string_view bytes, Units units) {
  const auto unit_at = [&](std::size_t at) {
    char32_t unit = 0;
    for (std::size_t i = 0; i < units.width && at + i < bytes.size(); ++i)
      unit |= char32_t{static_cast<unsigned char>(bytes[at + i])}
              << 8 * (units.big_endian ? units.width - 1 - i : i);
    return unit;
  };
  std::string text;
  for (std::size_t at = 0; at + units.width <= bytes.size(); at += units.width) {
    char32_t code_point = unit_at(at);
    if (code_point >> 10 == 0xd800 >> 10 && unit_at(at + units.width) >> 10 == 0xdc00 >> 10) {
      at += units.width;
      code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (unit_at(at) & 0x3ff));
    }
    append_utf8(text, code_point);
  }
  return text;
}

std::string without_control_codes(std::string_view text) {
  std::string clean;
  clean.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\x1b' && text.substr(at + 1, 1) == "[") {
      at += 2;
      while (at < text.size() && text[at] >= ' ' && text[at] < '@') ++at;
    } else if (text[at] == '\r') {
      while (text.substr(at + 1, 1) == "\r") ++at;
      if (text.substr(at + 1, 1) != "\n") clean += '\n';
    } else {
      clean += text[at];
    }
  }
  return clean;
}

}  // namespace

std::string_view clean_text(std::string_view bytes, std::string& storage) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string_view text = bytes;
  if (const Units units = units_of(bytes); units.width > 1) text = storage = from_wide(bytes, units);
  while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (!is_utf8(text)) text = storage = repair_utf8(text);
  if (text.find('\r') != std::string_view::npos || text.find('\x1b') != std::string_view::npos)
    text = storage = without_control_codes(text);
  if (text.ends_with('\x1a')) text.remove_suffix(1);  // The end-of-file mark of DOS tools.
  return text;
}

}  // namespace opweave
