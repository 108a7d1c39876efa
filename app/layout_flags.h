// The engine's options as flags.
#pragma once

#include <vector>

#include "app/flags.h"
#include "engine/recipe.h"

namespace opweave {

// Every option.
void add_option_flags(std::vector<Flag>& flags, Recipe& recipe);

// Those that a benchmark of the layout takes. `threads` is left alone unless --threads is given.
void add_layout_flags(std::vector<Flag>& flags, LayoutOptions& options, int& threads);

}  // namespace opweave
