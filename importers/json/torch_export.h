// The JSON within a .pt2 archive of torch.export.
#pragma once

#include "core/graph.h"
#include "importers/json/document.h"

namespace opweave::json {

inline bool is_torch_export(const Json& root) { return member(root, "graph_module").IsObject(); }
Graph read_torch_export(const Document& document);

}  // namespace opweave::json
