// JSON with a list of nodes and a list of edges, as NetworkX, D3, Cytoscape and vis.js write it.
#pragma once

#include "core/graph.h"
#include "importers/json/document.h"
#include "importers/load.h"

namespace opweave::json {

bool is_node_link(const Json& root);
Graph read_node_link(const Document& document, const LoadOptions& options);

}  // namespace opweave::json
