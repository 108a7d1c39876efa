// MLIR text of any dialect, in custom or generic syntax. No dialect is known: an op is its results, its
// name, and whatever values, attributes, regions and types follow.
#pragma once

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

bool starts_mlir(std::string_view text);
Graph read_mlir(const Text& text, const LoadOptions& options);

}  // namespace opweave
