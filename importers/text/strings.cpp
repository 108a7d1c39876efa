#include "importers/text/strings.h"

#include <algorithm>
#include <charconv>

#include "importers/text/scanner.h"

namespace opweave {
namespace {

// Appends the byte that up to `digits` digits spell, and returns how many did.
std::size_t append_byte(std::string& out, std::string_view text, std::size_t digits, int base) {
  unsigned value = 0;
  const char* end =
      std::from_chars(text.data(), text.data() + std::min(digits, text.size()), value, base).ptr;
  if (end != text.data()) out.push_back(static_cast<char>(value));
  return end - text.data();
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && kSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && kSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string first_bytes(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && is_utf8_continuation(text[bytes])) --bytes;
  return std::string(text.substr(0, bytes)) + "...";
}

std::string quoted(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string out = "'";
  for (const char c : first_bytes(text, 60)) {
    if (static_cast<unsigned char>(c) < ' ') {
      out += {'\\', 'x', kHex[c >> 4], kHex[c & 15]};
    } else {
      out += c;
    }
  }
  return out + "'";
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : trim(text)) {
    if (!kSpace(c)) {
      line += c;
    } else if (line.back() != ' ') {
      line += ' ';
    }
  }
  return line;
}

std::optional<std::int32_t> parse_count(std::string_view digits) {
  std::int32_t count = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  if (error != std::errc() || end != digits.data() + digits.size() || count < 0) return std::nullopt;
  return count;
}

std::string unescape(std::string_view text, ByteEscapes escapes) {
  std::string out;
  for (std::size_t at = 0; (at = text.find('\\')) < text.size() - 1 && !text.empty();) {
    out.append(text.substr(0, at));
    text.remove_prefix(at + 1);
    const char c = text.front();
    std::size_t used = escapes == ByteEscapes::kMlir ? append_byte(out, text, 2, 16)
                       : c == 'x'                    ? 1 + append_byte(out, text.substr(1), 2, 16)
                                                     : append_byte(out, text, 3, 8);
    if (used == 0) {
      out += c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c;
      used = 1;
    }
    text.remove_prefix(used);
  }
  out.append(text);
  return is_utf8(out) ? out : repair_utf8(out);
}

}  // namespace opweave
