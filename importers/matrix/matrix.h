// Matrix Market's coordinate format, in which layout benchmarks come.
#pragma once

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

bool starts_matrix_market(std::string_view text);
// A node per row and an edge per entry off the diagonal. A matrix that is not square has nodes for its
// columns too.
Graph read_matrix_market(const Text& text, const LoadOptions& options);

}  // namespace opweave
