// The plain graphs of layout benchmarks: Matrix Market's coordinate format, and lists of edges.
#pragma once

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

bool starts_matrix_market(std::string_view text);
// A node per row and an edge per entry off the diagonal. A matrix that is not square has nodes for its
// columns too.
Graph read_matrix_market(const Text& text, const LoadOptions& options);

// Lines of two whole numbers and perhaps a weight, between # or % comments.
bool starts_edge_list(std::string_view text);
Graph read_edge_list(const Text& text, const LoadOptions& options);

}  // namespace opweave
