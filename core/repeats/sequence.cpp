#include "core/repeats/sequence.h"

#include "core/hash.h"
#include "core/parallel.h"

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
  enum Role : std::uint8_t { kInText, kDerivedLeaf, kPlainLeaf, kLeftOut };
  const bool is_dot = graph.format == "dot";
  const Array<Role> role = tabulate(graph.node_count(), [&](NodeId v) {
    const EdgeId operands = operand_count(graph, v);
    const std::uint64_t shape = std::uint64_t{static_cast<std::uint8_t>(graph.kind[v])} << 32 | operands;
    // DOT has no kinds or types, and labels each weight with its own name.
    token[v] = is_dot && operands == 0 ? hash_without_digits(graph.strings[graph.op[v]])
                                       : hash_pair(hash_pair(graph.op[v], graph.type[v]), shape);
    if (operands == 0) return kPlainLeaf;
    return is_derived_leaf(graph, v) ? kDerivedLeaf : graph.kind[v] == NodeKind::kOutput ? kLeftOut : kInText;
  });
  const Offsets<std::int32_t> places(graph.node_count(), 0, [&](NodeId v) { return role[v] == kInText; });
  nodes.resize(places.end());
  places.for_each([&](NodeId v, std::int32_t& place) {
    if (role[v] == kInText) nodes[position[v] = place++] = v;
  });
  // The users of each kind of leaf have their positions by then.
  for (const Role leaves : {kDerivedLeaf, kPlainLeaf}) {
    for_each_index(graph.node_count(), [&](NodeId leaf) {
      if (role[leaf] != leaves) return;
      for (const EdgeId e : graph.uses_of(leaf)) {
        const std::int32_t user = position[graph.head[e]];
        if (user == kNone || (position[leaf] != kNone && position[leaf] <= user)) continue;
        position[leaf] = user;
        first_use_of_leaf[leaf] = e;
      }
    });
  }
}

}  // namespace opweave
