#pragma once

#include <span>
#include <string>

namespace opweave {

// `opweave bench`. `arguments` follow that word.
void run_bench(std::span<const std::string> arguments);

}  // namespace opweave
