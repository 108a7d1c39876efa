// The failures that reach a user. Each kind has its own exit code.
#pragma once

#include <stdexcept>

namespace opweave {

// Bad input (exit 1). The message reads `file:line:column: problem; remedy`.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A bad option or combination of options (exit 2).
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The machine lacks something: a display, OpenGL, CUDA, memory (exit 3).
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Thrown by a progress callback to abandon the work that reports to it.
struct Cancelled : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "cancelled"; }
};

}  // namespace opweave
