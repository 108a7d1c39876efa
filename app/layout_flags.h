// The flags that drawing and benchmarking share.
#pragma once

#include <vector>

#include "app/flags.h"
#include "core/layout/layout.h"

namespace opweave {

// `threads` is left alone unless --threads is given.
void add_layout_flags(std::vector<Flag>& flags, LayoutOptions& options, int& threads);

}  // namespace opweave
