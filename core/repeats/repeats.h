// Finds the blocks that an unrolled network repeats, from structure alone: the sequence of ops proposes,
// and edges confirm.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/graph.h"
#include "core/repeats/sequence.h"

namespace opweave {

// `count` equal blocks, back to back in Repeats::sequence.
struct Repeat {
  std::int32_t start = 0, period = 0, count = 0;
  // The repeat in whose first block this one lies, or kNone. It recurs in each of that one's blocks.
  std::int32_t parent = kNone;
  std::int32_t ops_per_block = 0;

  [[nodiscard]] std::int32_t end() const { return start + period * count; }
};

struct Repeats {
  OpSequence sequence;
  std::vector<Repeat> list;  // By start, a parent before its children.

  // The ops of one block, without its weights and constants.
  [[nodiscard]] std::span<const NodeId> block(const Repeat& repeat, std::int32_t instance) const {
    return std::span(sequence.nodes).subspan(repeat.start + instance * repeat.period, repeat.period);
  }
};

// Blocks are equal in ops, types and edges; their attributes, constants and weights may differ.
// O(n log n) in the ops.
Repeats find_repeats(const Graph& graph);

}  // namespace opweave
