// The formats of general graphs: GraphML, GML, and lists of edges.
#pragma once

#include <optional>

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

bool starts_graphml(std::string_view text);
Graph read_graphml(const Text& text, const LoadOptions& options);

bool starts_gml(std::string_view text);
Graph read_gml(const Text& text, const LoadOptions& options);

// Rows of two nodes, between blanks or as CSV, or an adjacency list. Nothing unless the first rows look like
// that.
std::optional<Graph> read_edge_list(const Text& text, const LoadOptions& options);
// The same, but nothing unless every row is an edge with as many cells as the first. That leaves no room for
// a graph in another format.
std::optional<Graph> read_even_edge_list(const Text& text, const LoadOptions& options);

}  // namespace opweave
