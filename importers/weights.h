// A model's file is mostly weights, which no importer looks at.
#pragma once

#include "importers/input/file_copy.h"

namespace opweave {

// Fetches all of the file that an importer may read. Of a large ONNX model or GraphDef that leaves out all
// but the start of each large tensor, and of a large zip archive the entries that hold no graph.
void fetch_without_weights(FileCopy& file);

}  // namespace opweave
