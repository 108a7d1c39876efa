// A jaxpr as JAX prints it.
#pragma once

#include <vector>

#include "importers/log/log.h"

namespace opweave::jaxpr {

// The jaxprs from the line at `offset` on. Empty unless one begins on that line.
std::vector<Stage> find_stages(Log& log, std::size_t offset);

Graph read_text(const Text& text, const LoadOptions& options);

}  // namespace opweave::jaxpr
