#pragma once

#include <string>

#include "core/style/sheet.h"

namespace opweave {

// A built-in style by its name, else a file in any common encoding. Throws InputError.
StyleSource read_style_source(const std::string& name_or_path);

}  // namespace opweave
