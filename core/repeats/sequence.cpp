#include "core/repeats/sequence.h"

#include "core/hash.h"

namespace opweave {
namespace {

EdgeId operand_count(const Graph& graph, NodeId v) {
  return graph.first_operand[v + 1] - graph.first_operand[v];
}

bool is_derived_leaf(const Graph& graph, NodeId v) {
  if (operand_count(graph, v) != 1 || graph.kind[v] != NodeKind::kOp || graph.uses_of(v).empty())
    return false;
  const NodeId source = graph.tail[graph.first_operand[v]];
  return operand_count(graph, source) == 0 &&
         (graph.kind[source] == NodeKind::kConstant || graph.kind[source] == NodeKind::kParameter);
}

}  // namespace

OpSequence::OpSequence(const Graph& graph)
    : position(graph.node_count(), kNone),
      first_use_of_leaf(graph.node_count(), kNone),
      token(graph.node_count()) {
  std::vector<NodeId> derived, plain;
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const std::uint64_t shape =
        std::uint64_t{static_cast<std::uint8_t>(graph.kind[v])} << 32 | operand_count(graph, v);
    token[v] = hash_pair(hash_pair(graph.op[v], graph.type[v]), shape);
    if (operand_count(graph, v) == 0) {
      plain.push_back(v);
      // DOT has no kinds or types, and labels each weight with its own name.
      if (graph.format == "dot") token[v] = hash_without_digits(graph.strings[graph.op[v]]);
    } else if (is_derived_leaf(graph, v)) {
      derived.push_back(v);
    } else if (graph.kind[v] != NodeKind::kOutput) {
      position[v] = size();
      nodes.push_back(v);
    }
  }
  for (const std::vector<NodeId>* leaves : {&derived, &plain}) {
    for (const NodeId leaf : *leaves) {
      for (const EdgeId e : graph.uses_of(leaf)) {
        const std::int32_t user = position[graph.head[e]];
        if (user == kNone || (position[leaf] != kNone && position[leaf] <= user)) continue;
        position[leaf] = user;
        first_use_of_leaf[leaf] = e;
      }
    }
  }
}

}  // namespace opweave
