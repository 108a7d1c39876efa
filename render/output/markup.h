// What the formats that other programs display have in common: XML's text, links and generic fonts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace opweave {

// Bytes and characters that XML cannot hold become U+FFFD.
std::string xml_text(std::string_view text);

// A link may lead to a page or a file, but may not run a script.
bool is_harmless_link(std::string_view url);

enum class GenericFamily : std::uint8_t { kSansSerif, kSerif, kMonospace };
GenericFamily generic_family(std::string_view family);

}  // namespace opweave
