// Collects a graph whose file lists nodes by id, and edges between ids, in any order.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph_builder.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

// Places are offsets for `in`, which must outlive it. Its failures throw InputError or LimitError.
class PlainGraph {
 public:
  PlainGraph(const Scanner& in, const LoadOptions& options) : in_(in), options_(options) {}

  GraphBuilder& builder() { return builder_; }

  // The attributes `op`, `name`, `type` and `kind` fill the node's record. Its name is otherwise `name`, or
  // failing that its id, and its op is its `label` or its name.
  void add_node(StringId id, std::size_t place, std::vector<Attr>& attrs, GroupId group = kNone,
                StringId name = kEmptyString);
  // A node that holds a group. It is drawn, within that group, only if it has edges.
  void add_holder(StringId id, std::size_t place, std::vector<Attr>& attrs, GroupId group);
  void add_edge(StringId tail, StringId head, std::size_t place, const std::vector<Attr>& attrs);

  // An end of an edge that is no node becomes one, with a warning.
  Graph finish(std::string_view format) &&;

 private:
  struct Node {
    NodeRecord record;
    bool is_drawn = true;
  };
  struct Edge {
    StringId tail, head;
    AttrListId attrs;
    std::size_t place;
  };

  std::int32_t& node_of(StringId id);

  const Scanner& in_;
  const LoadOptions& options_;
  GraphBuilder builder_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<std::int32_t> node_of_id_;
};

// Counts every node as an op.
Graph finish_plain_graph(GraphBuilder& builder, std::string_view format);

}  // namespace opweave
