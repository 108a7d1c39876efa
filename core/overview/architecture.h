// One tree over all nodes of a graph, from the model down to its layers. An overview is a cut through it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analyses.h"

namespace opweave {

using PartId = std::int32_t;

struct Part {
  enum class Kind : std::uint8_t {
    kModel,
    kPhase,
    kStretch,  // Some consecutive parts. It only keeps a long list short, and has no box when it is open.
    kStack,    // Its children are equal, or equal but for their sizes.
    kLoop,     // Its children are the body of a loop that the file keeps rolled.
    kBlock,
    kLayer,  // A motif, or one op with those that merely serve it.
  };

  Kind kind = Kind::kLayer;
  std::string name{}, detail{};
  // What it is, for colours: "attention", "norm", "linear", "backward", "block" and so on. See
  // styles/overview.toml.
  std::string_view look{};
  std::int64_t count =
      0;  // Of a stack's blocks or of a loop's trips; 0 if it is neither, or they are unknown.
  NodeId anchor = kNone;  // Its most telling op.
  PartId parent = kNone;
  std::vector<PartId>
      children{};  // In the order of the computation. Only a part without any holds nodes itself.
  // Equal for parts that are equal, and for parts that are equal but for their sizes.
  std::uint64_t token = 0, sizeless_token = 0;

  // Set once the tree is complete.
  PartId end = kNone;  // The parts within it are those after it, up to this one.
  std::int32_t first_node = 0, last_node = 0;
  std::int32_t ops = 0;
  std::int32_t depth = 0;

  [[nodiscard]] bool is_recurrent() const { return look == "cell" || name == "recurrent step"; }
  // With its count: "transformer block ×32".
  [[nodiscard]] std::string title() const;
};

// A value that one part without children gives to another.
struct Link {
  PartId from = kNone, to = kNone;
  NodeId tail = kNone, head = kNone;
  std::int32_t result = 0;
};

struct Architecture {
  std::vector<Part> parts;  // Each before those within it. The first is the model.
  std::vector<PartId> part_of_node;
  std::vector<NodeId> nodes;  // By part, then in source order.
  std::vector<Link> links;    // Of data only. One stands for all from the forward to the backward pass.

  [[nodiscard]] std::span<const NodeId> nodes_in(PartId p) const {
    return std::span(nodes).subspan(parts[p].first_node, parts[p].last_node - parts[p].first_node);
  }
  // Changes if the parts are numbered differently.
  [[nodiscard]] std::uint64_t hash() const;
};

// O(n log n) in the nodes.
Architecture find_architecture(const Analyses& analyses);

}  // namespace opweave
