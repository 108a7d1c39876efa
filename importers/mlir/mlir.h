// MLIR text of any dialect, in custom or generic syntax.
#pragma once

#include <vector>

#include "importers/log/log.h"

namespace opweave::mlir {

// The dumps from the line at `offset` on. Empty unless one begins on that line.
std::vector<Stage> find_stages(Log& log, std::size_t offset);

Graph read_text(const Text& text, const LoadOptions& options);

}  // namespace opweave::mlir
