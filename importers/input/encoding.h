#pragma once

#include <string>
#include <string_view>

namespace opweave {

// Text as editors and terminals save it, as UTF-8 with \n line ends. Reads UTF-16 and UTF-32 of either
// byte order and Latin-1, and drops a byte order mark and terminal colour codes. Line numbers are kept.
// The result points into `bytes` if nothing had to change, and otherwise into `storage`.
std::string_view clean_text(std::string_view bytes, std::string& storage);

}  // namespace opweave
