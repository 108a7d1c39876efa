// Small operations on UTF-8 text that importers share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/utf8.h"
#include "importers/text/charsets.h"

namespace opweave {

std::string_view trim(std::string_view text);

// At most `bytes` of `text`, cut between characters, with "..." if any is left out.
std::string first_bytes(std::string_view text, std::size_t bytes);

// 'text' for a message: shortened, and with control characters spelled out.
std::string quoted(std::string_view text);

// Each run of white space as one blank.
std::string on_one_line(std::string_view text);

// Nothing unless all of `digits` is a number from 0 to 2^31 - 1.
std::optional<std::int32_t> parse_count(std::string_view digits);

enum class ByteEscapes : std::uint8_t {
  kC,     // \303 and \xC3
  kMlir,  // \C3
};

// Resolves backslash escapes. The result is valid UTF-8.
std::string unescape(std::string_view text, ByteEscapes escapes);

}  // namespace opweave
