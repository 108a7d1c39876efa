// The dot that stays in a hidden node's place where joining its edges would multiply them.
#pragma once

#include <string_view>

#include "core/graph.h"

namespace opweave {

inline constexpr std::string_view kJunctionOp = "junction";

// A junction stands for no node of the source, and has nothing of the hidden one. A view's `origin` only says
// where it lies.
inline bool is_junction(const Graph& graph, NodeId v) {
  return graph.kind[v] == NodeKind::kValue && graph.strings[graph.op[v]] == kJunctionOp;
}

}  // namespace opweave
