#include "importers/text/strings.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "importers/text/scanner.h"

namespace opweave {
namespace {

// The length of the valid UTF-8 character that `bytes` starts with, or 0.
std::size_t character_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || bytes.size() < length) return 0;
  if (!std::ranges::all_of(bytes.substr(1, length - 1), is_utf8_continuation)) return 0;
  const auto second = static_cast<unsigned char>(bytes[1]);
  const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool no_character = (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f);
  return overlong || no_character ? 0 : length;
}

char32_t from_windows_1252(unsigned char byte) {
  constexpr std::u16string_view kFrom128 = u"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
  return byte < 0xa0 ? kFrom128[byte - 0x80] : byte;
}

// Appends the byte that up to `digits` digits spell, and returns how many did.
std::size_t append_byte(std::string& out, std::string_view text, std::size_t digits, int base) {
  unsigned value = 0;
  const char* end =
      std::from_chars(text.data(), text.data() + std::min(digits, text.size()), value, base).ptr;
  if (end != text.data()) out.push_back(static_cast<char>(value));
  return end - text.data();
}

}  // namespace

void append_utf8(std::string& text, char32_t code_point) {
  if (code_point > 0x10ffff || (code_point >= 0xd800 && code_point < 0xe000)) code_point = 0xfffd;
  const int trailing = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> kLead{0, 0xc0, 0xe0, 0xf0};
  text.push_back(static_cast<char>(kLead[trailing] | code_point >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i)
    text.push_back(static_cast<char>(0x80 | (code_point >> (6 * i) & 0x3f)));
}

bool is_utf8(std::string_view bytes) {
  std::array<std::uint64_t, 4> block{};
  while (!bytes.empty()) {
    for (; bytes.size() >= sizeof block; bytes.remove_prefix(sizeof block)) {
      std::memcpy(block.data(), bytes.data(), sizeof block);
      if (((block[0] | block[1] | block[2] | block[3]) & 0x8080808080808080) != 0) break;
    }
    while (!bytes.empty() && static_cast<unsigned char>(bytes[0]) < 0x80) bytes.remove_prefix(1);
    if (bytes.empty()) break;
    const std::size_t length = character_length(bytes);
    if (length == 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

std::string repair_utf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const std::size_t length = character_length(bytes);
    if (length == 0) append_utf8(text, from_windows_1252(bytes[0]));
    text.append(bytes.substr(0, length));
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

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
