#pragma once

#include <span>
#include <string>

namespace opweave {

// The whole program. `arguments` begin with its name. Reports any failure, and returns the exit code.
int run_program(std::span<const std::string> arguments);

}  // namespace opweave
