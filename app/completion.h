// Shell completion, made from the tables of flags.
#pragma once

#include <span>
#include <string>

namespace opweave {

// `opweave completion SHELL`. `arguments` follow that word.
void run_completion(std::span<const std::string> arguments);

}  // namespace opweave
