#pragma once

#include <functional>
#include <string_view>

namespace opweave {

// Receives a file's bytes in order, in large pieces.
using Sink = std::function<void(std::string_view bytes)>;

}  // namespace opweave
