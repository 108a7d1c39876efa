#pragma once

#include <cstdint>
#include <string_view>

namespace opweave {

inline constexpr std::uint32_t kBadCharacter = 0xfffd;

// Removes the first character of `text` and returns it. Bytes that are not UTF-8, surrogates and
// noncharacters give kBadCharacter.
inline std::uint32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return kBadCharacter;
  const int more = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  std::uint32_t code = lead & (0x3f >> more);
  for (int i = 0; i < more; ++i) {
    if (text.empty() || (text[0] & 0xc0) != 0x80) return kBadCharacter;
    code = code << 6 | (text[0] & 0x3f);
    text.remove_prefix(1);
  }
  const bool overlong = (more == 2 && code < 0x800) || (more == 3 && code < 0x10000);
  const bool reserved =
      (code >= 0xd800 && code < 0xe000) || (code >= 0xfdd0 && code <= 0xfdef) || (code & 0xfffe) == 0xfffe;
  return overlong || reserved || code > 0x10ffff ? kBadCharacter : code;
}

}  // namespace opweave
