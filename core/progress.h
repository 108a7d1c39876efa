#pragma once

#include <functional>
#include <string_view>

namespace opweave {

// Told the name of the running step and how much of it is done (0 to 1), on the calling thread.
// May be empty, and may throw Cancelled.
using Progress = std::function<void(std::string_view step, double fraction)>;

}  // namespace opweave
