// Feeds arbitrary bytes to each parser. Any outcome but InputError or a consistent result is a fault.
#pragma once

#include <string_view>

namespace opweave::testing {

// `target` is "graph" (every importer), "labels" (DOT, styled), "opw", "columns" (of an .opw file), "query",
// "style", "data" or "trace".
// Throws std::logic_error for another name, or if the result is inconsistent.
void fuzz(std::string_view target, std::string_view bytes);

}  // namespace opweave::testing
