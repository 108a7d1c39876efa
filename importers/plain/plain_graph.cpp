#include "importers/plain/plain_graph.h"

#include <algorithm>

#include "core/node_kind.h"
#include "importers/text/strings.h"

namespace opweave {

std::int32_t& PlainGraph::node_of(StringId id) {
  if (id >= node_of_id_.size()) node_of_id_.resize(2 * builder_.graph().strings.size(), kNone);
  return node_of_id_[id];
}

void PlainGraph::add_node(StringId id, std::size_t place, std::vector<Attr>& attrs, GroupId group,
                          StringId name) {
  const StringTable& strings = builder_.graph().strings;
  if (node_of(id) != kNone) in_.fail_at(place, "another node has the id " + quoted(strings[id]));
  check_node_count(std::ssize(nodes_) + 1);
  node_of(id) = static_cast<std::int32_t>(nodes_.size());
  NodeRecord record{.name = name == kEmptyString ? id : name, .group = group};
  StringId label = kEmptyString;
  std::erase_if(attrs, [&](const Attr& attr) {
    const std::string_view key = strings[attr.key];
    if (key == "label" || key == "Label") label = attr.value;
    if (attr.value == kEmptyString) return false;
    if (key == "kind") {
      const std::optional<NodeKind> kind = node_kind_named(strings[attr.value]);
      record.kind = kind.value_or(NodeKind::kOp);
      return kind.has_value();
    }
    StringId* field = key == "op"     ? &record.op
                      : key == "name" ? &record.name
                      : key == "type" ? &record.type
                                      : nullptr;
    if (field != nullptr) *field = attr.value;
    return field != nullptr;
  });
  if (record.op == kEmptyString) record.op = label == kEmptyString ? record.name : label;
  record.attrs = attrs.empty() ? 0 : builder_.merge_attrs(0, attrs);
  nodes_.push_back({record});
}

void PlainGraph::add_holder(StringId id, std::size_t place, std::vector<Attr>& attrs, GroupId group) {
  add_node(id, place, attrs, group);
  nodes_.back().is_drawn = false;
  builder_.graph().group_name[group] = nodes_.back().record.op;
  builder_.graph().group_attrs[group] = nodes_.back().record.attrs;
}

void PlainGraph::add_edge(StringId tail, StringId head, std::size_t place, const std::vector<Attr>& attrs) {
  check_edge_count(std::ssize(edges_) + 1);
  edges_.push_back({tail, head, attrs.empty() ? 0 : builder_.merge_attrs(0, attrs), place});
}

Graph PlainGraph::finish(std::string_view format) && {
  const Graph& graph = builder_.graph();
  const std::size_t declared = nodes_.size();
  std::vector<Attr> no_attrs;
  std::size_t first_place = 0;
  std::vector<bool> has_members(graph.group_count());
  for (const Edge& edge : edges_)
    for (const StringId end : {edge.tail, edge.head}) {
      if (node_of(end) == kNone && nodes_.size() == declared) first_place = edge.place;
      if (node_of(end) == kNone) add_node(end, edge.place, no_attrs);
      nodes_[node_of(end)].is_drawn = true;
    }
  if (nodes_.size() > declared && options_.warn)
    options_.warn(in_.place(first_place) + ": no node has the id " +
                  quoted(graph.strings[nodes_[declared].record.name]) +
                  "; a node is added for each such id, " + std::to_string(nodes_.size() - declared) +
                  " in all");

  // A holder of nothing is a node like any other.
  for (const GroupId parent : graph.group_parent)
    if (parent != kNone) has_members[parent] = true;
  for (const Node& node : nodes_)
    if (node.is_drawn && node.record.group != kNone) has_members[node.record.group] = true;
  builder_.reserve(nodes_.size(), edges_.size());
  std::vector<NodeId> drawn;
  for (const Node& node : nodes_)
    drawn.push_back(node.is_drawn || !has_members[node.record.group] ? builder_.add_node(node.record)
                                                                     : kNone);
  for (const Edge& edge : edges_)
    builder_.add_edge(drawn[node_of(edge.tail)], drawn[node_of(edge.head)], 0, edge.attrs);
  return finish_plain_graph(builder_, format);
}

Graph finish_plain_graph(GraphBuilder& builder, std::string_view format) {
  Graph& graph = builder.graph();
  graph.format = format;
  graph.ops_top_level = graph.ops_total = graph.node_count();
  return std::move(builder).finish();
}

}  // namespace opweave
