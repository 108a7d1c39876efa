#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/flags.h"

namespace opweave {

// `opweave bench`. `arguments` follow that word.
void run_bench(std::span<const std::string> arguments);

// The flags that it takes, without their actions.
std::vector<Flag> bench_flags();

}  // namespace opweave
