#pragma once

#include <functional>
#include <string>

namespace opweave {

// Told about what was done, but perhaps not as the user meant. May be empty.
using Warn = std::function<void(const std::string& message)>;

}  // namespace opweave
