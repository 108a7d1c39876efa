// The table of formats, and how each is told from content.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph.h"
#include "importers/load.h"

namespace opweave {

// Reads uncompressed content in whichever format it has. Returns at least one graph, or throws InputError.
std::vector<Graph> read_any_format(std::string_view bytes, const std::string& name,
                                   const LoadOptions& options);

}  // namespace opweave
