// DOT's subgraphs: who is in them, and what becomes of them in a Graph.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "core/graph_builder.h"

namespace opweave::dot {

using SubgraphId = std::int32_t;
inline constexpr SubgraphId kRoot = 0;

struct Subgraph {
  StringId name = kEmptyString;
  SubgraphId parent = kNone;
  AttrListId attrs = 0;  // Those inherited too.
  bool has_own_attrs = false;
  // What `node [...]` and `edge [...]` have set here, which holds again if the subgraph is reopened.
  AttrListId own_node_defaults = 0, own_edge_defaults = 0;
  std::vector<std::pair<std::size_t, std::size_t>> mention_ranges;
};

class Subgraphs {
 public:
  Subgraph& operator[](SubgraphId id) { return subgraphs_[id]; }

  // Reopens the child of `parent` with this name, if there is one.
  SubgraphId open(SubgraphId parent, StringId name);
  void close(SubgraphId id) { subgraphs_[id].mention_ranges.back().second = mentions_.size(); }
  void mention(NodeId node, SubgraphId innermost) {
    if (innermost != kRoot) mentions_.push_back({node, innermost});
  }

  // The nodes of a closed subgraph and of those within it, ascending.
  std::vector<NodeId> members(SubgraphId id);

  // Clusters become groups; other subgraphs with a name or attributes become node sets.
  // A node in several clusters that do not nest stays in the first.
  void add_to(GraphBuilder& builder);

 private:
  struct Mention {
    NodeId node;
    SubgraphId subgraph;
  };

  std::vector<Subgraph> subgraphs_{Subgraph{}};
  std::map<std::pair<SubgraphId, StringId>, SubgraphId> by_name_;
  std::vector<Mention> mentions_;
  std::int64_t members_listed_ = 0;
};

}  // namespace opweave::dot
