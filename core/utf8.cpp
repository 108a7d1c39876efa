#include "core/utf8.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <iterator>

namespace opweave {
namespace {

constexpr std::size_t kLongestCharacter = 4;

bool is_ascii(char c) { return (c & 0x80) == 0; }

// Dumps are almost all ASCII, which this steps over 32 bytes at a time.
const char* skip_ascii(const char* at, const char* end) {
  for (std::array<std::uint64_t, 4> block{}; end - at >= std::ptrdiff_t{sizeof block}; at += sizeof block) {
    std::memcpy(block.data(), at, sizeof block);
    if (((block[0] | block[1] | block[2] | block[3]) & 0x8080808080808080) != 0) break;
  }
  return std::find_if_not(at, end, is_ascii);
}

}  // namespace

void append_utf8(std::string& text, char32_t code_point) {
  const bool is_scalar = code_point < 0xd800 || (code_point >= 0xe000 && code_point <= 0x10ffff);
  utf8::unchecked::append(is_scalar ? code_point : 0xfffd, std::back_inserter(text));
}

std::optional<char32_t> take_utf8(std::string_view& text) {
  const char* at = text.data();
  const char* end = at + std::min(text.size(), kLongestCharacter);
  std::optional<char32_t> character;
  if (is_ascii(*at) || utf8::find_invalid(at, end) != at) {
    character = utf8::unchecked::next(at);
  } else {
    at = std::find_if_not(at + 1, end, is_utf8_continuation);
  }
  text.remove_prefix(at - text.data());
  return character;
}

std::size_t valid_utf8_length(std::string_view bytes) {
  const char* end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); (at = skip_ascii(at, end)) != end;) {
    // A stretch ends before the first byte of a character. It is short, so that a caller who goes on after
    // each fault takes linear time.
    const char* stop = at + std::min<std::ptrdiff_t>(end - at, 32);
    for (std::size_t i = 1; i < kLongestCharacter && stop != end && is_utf8_continuation(*stop); ++i) ++stop;
    if (at = utf8::find_invalid(at, stop); at != stop) return at - bytes.data();
  }
  return bytes.size();
}

}  // namespace opweave
