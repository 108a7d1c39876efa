// TensorFlow's GraphDef, as text or binary: alone, in a MetaGraphDef, or as the first graph of a SavedModel.
#pragma once

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

bool starts_graphdef_text(std::string_view text);
Graph read_graphdef_text(const Text& text, const LoadOptions& options);

bool starts_graphdef(std::string_view bytes);
Graph read_graphdef(std::string_view bytes, const std::string& name, const LoadOptions& options);

// Two kinds of binary file hold a GraphDef within them: a SavedModel, and a checkpoint's .meta file.
bool starts_saved_model(std::string_view bytes);
bool starts_meta_graph(std::string_view bytes);

}  // namespace opweave
