// Assembles a Graph from nodes, edges and groups given in source order.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/graph.h"

namespace opweave {

struct NodeRecord {
  StringId op = kEmptyString;
  StringId name = kEmptyString;
  StringId type = kEmptyString;
  NodeKind kind = NodeKind::kOp;
  GroupId group = kNone;
  AttrListId attrs = 0;
};

// The `add_` functions throw LimitError past a limit of core/limits.h.
class GraphBuilder {
 public:
  GraphBuilder() = default;
  // Starts with everything of `source` but its nodes, edges, groups and node sets, so that its string and
  // attribute ids hold in the new graph too.
  explicit GraphBuilder(const Graph& source);

  StringId intern(std::string_view text) { return graph_.strings.intern(text); }
  Attr attr(std::string_view key, std::string_view value) { return {intern(key), intern(value)}; }

  // Saves the columns from growing step by step.
  void reserve(std::size_t nodes, std::size_t edges);

  // Equal lists get equal ids. `attrs` must not point into the graph.
  AttrListId add_attrs(std::span<const Attr> attrs);
  // The list `base` with each of `changes` set: in place if its key is there, else at the end.
  AttrListId merge_attrs(AttrListId base, std::span<const Attr> changes);
  GroupId add_group(StringId name, GroupId parent = kNone, AttrListId attrs = 0);
  NodeId add_node(const NodeRecord& node);
  // Gives `head` its next operand. Edges may come in any order of heads, and before their nodes.
  void add_edge(NodeId tail, NodeId head, std::int32_t result = 0, AttrListId attrs = 0);

  // The graph so far, to read or to amend. It has no adjacency yet, and its edges are in the order added.
  Graph& graph() { return graph_; }

  // Requires: both ends of every edge have been added.
  // Ensures:  edges are sorted by head, stably, and the adjacency columns are filled. O(nodes + edges).
  Graph finish() &&;

 private:
  Graph graph_;
  StringTable attr_lists_;  // The bytes of each list, so that its id there is its AttrListId.
  std::vector<std::uint32_t> list_words_;
  std::vector<Attr> merged_;
};

// Turns numbers that order a graph's edges into a valid Graph::edge_sequence. Ties keep their order.
void rank_edge_sequence(std::vector<std::int32_t>& sequence);

}  // namespace opweave
