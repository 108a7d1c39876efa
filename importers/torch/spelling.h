// How PyTorch's ops, types and places are spelled in a graph, whichever of its formats they come from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opweave::torch {

// `aten.add.Tensor` for `torch.ops.aten.add.Tensor`, and `cond` for `torch.ops.higher_order.cond`.
std::string_view operator_name(std::string_view target);

// The same, but any other function is known by its own name: `gelu` for `torch._C._nn.gelu`.
std::string_view function_name(std::string_view target);

// `f32[2,16]` for fx's annotation `f32[2, 16][16, 1]cpu`. Empty for one that describes no tensor.
std::string annotated_type(std::string_view annotation);

// `f32[2,16]` for `float32` and `2, 16`.
std::string type_of_tensor(std::string_view dtype, std::string_view sizes);

// "file:line" of the innermost frame of a Python traceback that lies outside PyTorch, else of the innermost.
std::string source_of_traceback(std::string_view traceback);

// The names of an op's arguments by position, for the ops whose costs or meaning depend on them.
std::vector<std::string_view> argument_names(std::string_view op);

}  // namespace opweave::torch
