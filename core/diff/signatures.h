// Hashes by which the nodes of two graphs can be compared. None depends on names or numbering.
#pragma once

#include <cstdint>
#include <vector>

#include "core/graph.h"

namespace opweave {

struct Signature {
  std::uint64_t op = 0;     // Op and kind.
  std::uint64_t label = 0;  // Also the type, and the attributes that bear on the computation.
  std::uint64_t above = 0;  // The labels up to three edges upstream.
  std::uint64_t below = 0;  // The same downstream.
};

// DOT's edges come in no meaningful order; every other format's operands do.
inline bool has_ordered_operands(const Graph& graph) { return graph.format != "dot"; }

std::vector<Signature> signatures_of(const Graph& graph, bool ordered_operands);

}  // namespace opweave
