// The name of an op as a person would say it.
#pragma once

#include <string>

#include "core/graph.h"

namespace opweave {

// Without the namespace that all of a framework's ops share, and without PyTorch's overload:
// `aten.add.Tensor` and `stablehlo.add` are "add". A call of a library's kernel is named by its target. DOT's
// nodes and collapsed groups keep their text.
std::string short_op_name(const Graph& graph, NodeId v);

}  // namespace opweave
