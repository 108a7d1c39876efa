// Encodes, decodes and checks UTF-8, with UTF8-CPP.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace opweave {

inline bool is_utf8_continuation(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

// A number that is no Unicode scalar value gives U+FFFD.
void append_utf8(std::string& text, char32_t code_point);

// Removes the first character of `text`, which must not be empty, and returns it. If the bytes there are not
// UTF-8, it removes them and returns nothing.
std::optional<char32_t> take_utf8(std::string_view& text);

// The number of bytes before the first that is not part of a valid character.
std::size_t valid_utf8_length(std::string_view bytes);
inline bool is_utf8(std::string_view bytes) { return valid_utf8_length(bytes) == bytes.size(); }

}  // namespace opweave
