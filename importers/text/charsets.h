// Turns text in other character sets into UTF-8, with iconv.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace opweave {

// `charset` is iconv's name, and `unit_bytes` the size of its code units. A unit that cannot be read gives
// U+FFFD. Throws MachineError if the system does not know the character set.
std::string to_utf8(std::string_view bytes, const char* charset, std::size_t unit_bytes);

// Keeps valid UTF-8, and reads every other byte as Windows-1252, a superset of Latin-1.
std::string repair_utf8(std::string_view bytes);

}  // namespace opweave
