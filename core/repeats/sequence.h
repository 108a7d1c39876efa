// A graph as the text in which repeats are looked for.
#pragma once

#include <cstdint>
#include <vector>

#include "core/graph.h"

namespace opweave {

// Exporters put weights and constants anywhere, so those are no part of the text: a *leaf* is a node
// without operands, or an op on just one constant or parameter. Outputs are left out too.
struct OpSequence {
  explicit OpSequence(const Graph& graph);

  [[nodiscard]] std::int32_t size() const { return static_cast<std::int32_t>(nodes.size()); }
  [[nodiscard]] bool holds(NodeId v) const { return position[v] != kNone && nodes[position[v]] == v; }

  std::vector<NodeId> nodes;  // In source order.
  // Per node. A leaf has the position of its first user, and kNone without one.
  std::vector<std::int32_t> position;
  std::vector<EdgeId> first_use_of_leaf;
  // Per node: stands for op, kind, type and the number of operands. Attributes and names may differ by step.
  std::vector<std::uint64_t> token;
};

}  // namespace opweave
