// A jaxpr as JAX prints it.
#pragma once

#include <optional>

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

// Where in `line` a jaxpr begins, perhaps behind a logger's prefix.
std::optional<std::size_t> find_jaxpr(std::string_view line);

Graph read_jaxpr(const Text& text, const LoadOptions& options);

}  // namespace opweave
