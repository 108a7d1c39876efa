#pragma once

#include <span>
#include <string>

namespace opweave {

// `opweave bench --frames FILE`. `arguments` follow the word `bench`.
void run_frames_bench(std::span<const std::string> arguments);

}  // namespace opweave
