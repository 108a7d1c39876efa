#pragma once

#include <string>
#include <string_view>

namespace opweave::mlir {

// `0.125` for `dense<1.250000e-01>` or `1.250000e-01 : f32`, and `-inf` for `dense<0xFF800000>`, given the
// constant's type. What is not one number stays as it is.
std::string plain_number(std::string_view value, std::string_view type);

}  // namespace opweave::mlir
