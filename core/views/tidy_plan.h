// Decides which nodes a tidy drawing folds away, and what each edge really carries.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/analyses.h"
#include "core/views/totals.h"

namespace opweave {

// A graph, which may be a view. What its nodes do is looked up in the source, where no operand is missing.
struct TidyInput {
  const Graph& graph;
  const Analyses& source;
  std::span<const NodeId> origin;   // Per node.
  std::span<const NodeId> node_of;  // Per node of the source.
};

// A value that is written into the ops that use it.
struct Inlined {
  enum class What : std::uint8_t {
    kWeight,
    kState,  // An optimiser's, or what a loop carries from a constant start.
    kConstant,
    kIndex,  // A shape, a counter, or arithmetic on such numbers and on small constants.
  };
  What what = What::kIndex;
  bool is_small = false;  // Arithmetic on it may be folded too.
  bool is_slice = false;
  NodeId named = kNone;   // The node that has its name or its number.
  NodeId shaped = kNone;  // The node that has its shape: that one, or a slice of it.
};

struct TidyPlan {
  TidyPlan(const TidyInput& input, std::span<const Totals> totals);  // O(nodes + edges).

  enum class Fate : std::uint8_t { kDrawn, kInlined, kPassed };

  // An edge, followed back past the nodes that pass one value on.
  struct Route {
    EdgeId edge = kNone;   // Its tail may still be passed: a tuple, or a node that a cycle leads to.
    AttrListId attrs = 0;  // Those of the edges on the way, joined.
  };

  std::vector<NodeId> order;  // Each node after its operands, but for those that close a cycle.
  std::vector<Route> route;   // Per edge.
  // Per node.
  std::vector<Fate> fate;
  std::vector<Inlined> inlined;

  // The edges that carry what an edge from a passed node does: one, or several for a tuple and for a node
  // that a view has merged.
  [[nodiscard]] std::span<const EdgeId> passed_edges(const Graph& graph, EdgeId e) const;

 private:
  friend class TidyPlanner;

  struct Passing {
    std::size_t first = 0, count = 0;  // In `passed_edges_`.
    bool by_result = false;            // Each result passes one of them.
  };
  std::vector<Passing> passing_;
  std::vector<EdgeId> passed_edges_;
};

// The attributes of one edge that stands for two in a row: the later one's, unless the earlier one is carried
// between the blocks of a repeat, or alone has any.
AttrListId joined_attrs(const Graph& graph, AttrListId earlier, AttrListId later);

}  // namespace opweave
