// libFuzzer's entry point. The environment variable OPWEAVE_FUZZ names the target.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const target = std::getenv("OPWEAVE_FUZZ");
  opweave::testing::fuzz(target == nullptr ? "graph" : target, {reinterpret_cast<const char*>(data), size});
  return 0;
}
