// The style that --color-by stands for.
#pragma once

#include <span>
#include <string>

#include "core/style/sheet.h"

namespace opweave {

// A heat scale over `field`. In a graph of few `nodes`, the labels also have the numbers.
StyleSource color_by_style(const std::string& field, NodeId nodes);

bool is_color_by(const StyleSource& style);
// The field of the last such style, or empty text.
std::string colored_by(std::span<const StyleSource> styles);

}  // namespace opweave
