// DOT's node shapes and arrowheads.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/style/styled.h"

namespace opweave {

std::optional<Shape> find_shape(std::string_view name);
std::vector<std::string> shape_names();

// With a flat base when `degrees` is 0, and stretched to fill its box.
std::vector<Corner> polygon_corners(int sides, double degrees, double distortion = 0, double skew = 0);

// Clockwise, and stretched again.
std::vector<Corner> turned(std::vector<Corner> corners, double degrees);

// How many times larger than a label the shape must be to hold it.
double room_for_label(const Shape& shape);

// The nearest curve on which a layout can end edges.
Outline outline_of(const Shape& shape);

// Such as `normal`, `odot` or `lteeoldiamond`. A name that cannot be read is `normal`.
Arrows parse_arrows(std::string_view name);

}  // namespace opweave
