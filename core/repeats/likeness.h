// What the thorough search for repeats compares nodes by.
#pragma once

#include <cstdint>
#include <vector>

#include "core/graph.h"

namespace opweave {

// A *leaf* is a node that a compiler or an exporter may put anywhere, or share between blocks: one without
// operands, a few steps of arithmetic on constants, or a few moves of a leaf or of a value with many users.
// Leaves are compared as a part of the op that uses them.
struct Likeness {
  explicit Likeness(const Graph& graph);  // O(nodes + edges).

  enum class Part : std::uint8_t { kText, kLeaf, kOutput };

  // Per node.
  std::vector<Part> part;
  // `exact` stands for the op, the kind, the type and the number of operands, and for a leaf's operands too.
  // `loose` leaves out the dimensions, and the number of operands where that follows them.
  std::vector<std::uint64_t> exact, loose;
  std::vector<NodeId> base;  // What a leaf is made from, or kNone for constants alone; else the node itself.
  std::vector<NodeId> holder;  // The op that holds the innermost body around it, or kNone.

  [[nodiscard]] bool in_text(NodeId v) const { return part[v] == Part::kText; }
};

}  // namespace opweave
