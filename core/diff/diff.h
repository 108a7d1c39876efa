// Compares two graphs by structure and order, not by names or numbering.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/graph.h"

namespace opweave {

// A node is changed if its op, type or attributes differ, or if it takes another node that both graphs have.
// Taking a node that was added, or no longer one that was removed, is no change of its own.
enum class Change : std::uint8_t { kAdded, kRemoved, kChanged, kUnchanged };
inline constexpr std::array<std::string_view, 4> kChangeNames{"added", "removed", "changed", "unchanged"};

struct Diff {
  std::vector<NodeId> new_of_old;  // kNone: removed.
  std::vector<NodeId> old_of_new;  // kNone: added.
  std::vector<Change> change_of_new;
  std::array<std::int64_t, 4> counts{};  // Of nodes, by Change.

  [[nodiscard]] std::int64_t count(Change change) const { return counts[static_cast<std::size_t>(change)]; }
};

Diff diff_graphs(const Graph& old_graph, const Graph& new_graph);

struct MergedGraph {
  Graph graph;
  std::vector<NodeId> node_of_old, node_of_new;
  std::vector<NodeId> changes;  // The nodes that are not unchanged, ascending.
};

// The new graph, with the removed nodes and edges put back. Every node, and each edge that only one graph
// has, gets the attribute `diff`. A changed node gets `was`.
MergedGraph merge_graphs(const Graph& old_graph, const Graph& new_graph, const Diff& diff);

}  // namespace opweave
