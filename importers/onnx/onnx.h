// ONNX models. Weights are stepped over, and external data is never opened.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/graph.h"
#include "importers/load.h"

namespace opweave {

bool starts_onnx(std::string_view bytes);
Graph read_onnx(std::string_view bytes, const std::string& name, const LoadOptions& options);

namespace onnx {

using WarnAt = std::function<void(const char* where, const std::string& problem)>;

// As `read_onnx`, but places are addresses within `bytes`. Throws proto::Error and LimitError.
Graph read_model(std::string_view bytes, const LoadOptions& options, const WarnAt& warn);

}  // namespace onnx
}  // namespace opweave
