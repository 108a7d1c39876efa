#pragma once

#include <cstdint>
#include <string_view>

#include "core/utf8.h"

namespace opweave {

inline constexpr std::uint32_t kBadCharacter = 0xfffd;

// Removes the first character of `text` and returns it. Bytes that are not UTF-8, surrogates and
// noncharacters give kBadCharacter.
inline std::uint32_t take_character(std::string_view& text) {
  if (const auto first = static_cast<unsigned char>(text[0]); first < 0x80) {
    text.remove_prefix(1);
    return first;
  }
  const std::uint32_t code = take_utf8(text).value_or(kBadCharacter);
  const bool is_noncharacter = (code >= 0xfdd0 && code <= 0xfdef) || (code & 0xfffe) == 0xfffe;
  return is_noncharacter ? kBadCharacter : code;
}

}  // namespace opweave
