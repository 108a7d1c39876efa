#pragma once

#include <vector>

#include "core/diff/signatures.h"

namespace opweave {

// One of the two graphs, with each node's partner in the other, or kNone.
struct DiffSide {
  const Graph& graph;
  std::vector<Signature> signature;
  std::vector<NodeId> partner;
  std::vector<std::uint64_t> zone{};  // Per node, or empty. Only nodes of equal zones may be paired.
};

// Pairs nodes by structure, and by source order where structure leaves a choice. Near-linear.
void match_nodes(DiffSide& old_side, DiffSide& new_side, bool ordered_operands);
// The same, but it keeps the partners that there are, and goes on from them.
void match_more_nodes(DiffSide& old_side, DiffSide& new_side, bool ordered_operands);

}  // namespace opweave
