// Runs the built program as a user would.
#pragma once

#include <string>

namespace opweave::testing {

struct Outcome {
  int code;
  std::string out, err;
};

// A shell command, in a scratch folder where `opweave` is on PATH and `examples` is at hand.
Outcome run(const std::string& command);
// Expects it to succeed.
std::string output_of(const std::string& command);

}  // namespace opweave::testing
