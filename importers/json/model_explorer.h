// The graph JSON of Model Explorer: a graph, a collection of graphs, or a list of either.
#pragma once

#include "core/graph.h"
#include "importers/json/document.h"

namespace opweave::json {

bool is_model_explorer(const Json& root);
// The first graph is the main one.
Graph read_model_explorer(const Document& document);

}  // namespace opweave::json
