#pragma once

#include "core/layout/layout.h"

namespace opweave {

// Throws InputError, naming the column, unless all columns have the right length and hold valid values.
void validate(const LayoutInput& input, const LayoutOptions& options);

}  // namespace opweave
