// ONNX models. Weights are stepped over, and external data is never opened.
#pragma once

#include <string>
#include <string_view>

#include "core/graph.h"

namespace opweave {

bool starts_onnx(std::string_view bytes);
Graph read_onnx(std::string_view bytes, const std::string& name);

}  // namespace opweave
