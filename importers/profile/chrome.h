// Traces in JSON: the Chrome format as JAX, PyTorch and ONNX Runtime write it, and trtexec's list of layers.
#pragma once

#include <functional>

#include "importers/profile/trace.h"

namespace opweave::profile {

// `more` gives the next piece of the text, or nothing at its end. Only the events of ops are kept.
// Throws InputError.
Trace read_chrome_trace(const std::function<std::string_view()>& more, const std::string& name);

}  // namespace opweave::profile
