// The layers of a TensorRT engine, from `trtexec --exportLayerInfo` or the engine inspector.
#pragma once

#include "core/graph.h"
#include "importers/json/document.h"
#include "importers/load.h"

namespace opweave::json {

bool is_tensorrt(const Json& root);
Graph read_tensorrt(const Document& document, const LoadOptions& options);

}  // namespace opweave::json
