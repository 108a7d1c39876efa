// The DOT language of Graphviz.
#pragma once

#include <vector>

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

// Whether a graph's header comes next. Unless `certain`, its first keyword is enough.
bool starts_dot(std::string_view text, bool certain);

// Every graph in the text. Nodes and edges carry their defaults as attributes, and an edge's ports are
// its `tailport` and `headport`.
std::vector<Graph> read_dot(const Text& text, const LoadOptions& options);

}  // namespace opweave
