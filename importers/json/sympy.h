// torch.export saves a symbolic size as SymPy's `srepr` of it.
#pragma once

#include <string>
#include <string_view>

namespace opweave::json {

// "2*s0+1" for `Add(Mul(Integer(2), Symbol('s0', integer=True)), Integer(1))`, and "?" for damaged text.
std::string short_expression(std::string_view srepr);

}  // namespace opweave::json
