// The .tflite files of LiteRT, which was TensorFlow Lite. Weights are stepped over.
#pragma once

#include <string>
#include <string_view>

#include "core/graph.h"
#include "importers/input/file_copy.h"
#include "importers/load.h"

namespace opweave {

bool starts_tflite(std::string_view bytes);
Graph read_tflite(std::string_view bytes, const std::string& name, const LoadOptions& options);

// Fetches those parts of a file that `read_tflite` will read.
void fetch_tflite(FileCopy& file);

}  // namespace opweave
