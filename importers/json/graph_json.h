// Reads opweave's own graph JSON, which docs/graph-json.md describes and core/graph_json.h writes.
#pragma once

#include "core/graph.h"
#include "importers/json/document.h"

namespace opweave::json {

Graph read_graph_json(const Document& document);

}  // namespace opweave::json
