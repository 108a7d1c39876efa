// Repeats as sets of nodes, before they have places in one sequence.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/repeats/likeness.h"
#include "core/repeats/repeats.h"

namespace opweave {

// A tree of repeats that grows from the outside in.
class Folds {
 public:
  // The region of a node that lies in a block other than a first one.
  static constexpr std::int32_t kHidden = -2;

  explicit Folds(NodeId node_count) : fold_of_(node_count, kNone), region_(node_count, kNone) {}

  [[nodiscard]] std::int32_t count() const { return static_cast<std::int32_t>(folds_.size()); }
  // The innermost fold in whose first block the node lies, kNone, or kHidden.
  [[nodiscard]] std::int32_t region(NodeId v) const { return region_[v]; }
  // The innermost fold that holds the node in any block, or kNone.
  [[nodiscard]] std::int32_t fold_of(NodeId v) const { return fold_of_[v]; }

  // `nodes` lists the blocks one after another, all in the same order. They must lie in one region.
  void add(std::span<const NodeId> nodes, std::int32_t period);

  // The sequence is in source order, except that each repeat lies together, where its first node was.
  Repeats as_repeats(const Graph& graph, const Likeness& likeness) &&;

 private:
  struct Fold {
    std::vector<NodeId> nodes;
    std::int32_t period = 0, parent = kNone;
    std::int32_t offset = kNone;  // In its parent's block, or in the sequence.
  };

  std::vector<NodeId> gathered(std::span<const NodeId> nodes, std::int32_t region);
  void gather_children(std::int32_t fold, std::vector<std::int32_t>& column_of);

  std::vector<Fold> folds_;  // A parent comes before its children.
  std::vector<std::int32_t> fold_of_, region_;
};

}  // namespace opweave
