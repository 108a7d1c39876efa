// TensorFlow's GraphDef, as text or binary: alone, in a MetaGraphDef, or as the first graph of a SavedModel.
#pragma once

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

bool starts_graphdef_text(std::string_view text);
Graph read_graphdef_text(const Text& text, const LoadOptions& options);

bool starts_graphdef(std::string_view bytes);
Graph read_graphdef(std::string_view bytes, const std::string& name);

}  // namespace opweave
