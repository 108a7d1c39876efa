#include "core/views/compact.h"

#include "core/copy_attrs.h"

namespace opweave {

Graph compacted(const Graph& graph) {
  GraphBuilder builder;
  std::vector<StringId> string_of(graph.strings.size());
  std::vector<AttrListId> list_of(graph.first_attr.size());
  const auto text = [&](StringId id) {
    if (string_of[id] == kEmptyString) string_of[id] = builder.intern(graph.strings[id]);
    return string_of[id];
  };
  const auto list = [&](AttrListId id) {
    if (id == 0 || list_of[id] != 0) return list_of[id];
    return list_of[id] = copy_attrs(graph, id, builder);
  };
  for (GroupId g = 0; g < graph.group_count(); ++g)
    builder.add_group(text(graph.group_name[g]), graph.group_parent[g], list(graph.group_attrs[g]));
  for (NodeId v = 0; v < graph.node_count(); ++v)
    builder.add_node({text(graph.op[v]), text(graph.name[v]), text(graph.type[v]), graph.kind[v],
                      graph.group[v], list(graph.node_attrs[v])});
  for (EdgeId e = 0; e < graph.edge_count(); ++e)
    builder.add_edge(graph.tail[e], graph.head[e], graph.result[e], list(graph.edge_attrs[e]));
  for (const NodeSet& set : graph.node_sets)
    builder.graph().node_sets.push_back({text(set.name), list(set.attrs), set.nodes});
  builder.graph().graph_attrs = list(graph.graph_attrs);
  Graph copy = std::move(builder).finish();
  copy.format = graph.format;
  copy.title = graph.title;
  copy.directed = graph.directed;
  copy.ops_top_level = graph.ops_top_level;
  copy.ops_total = graph.ops_total;
  copy.edge_sequence = graph.edge_sequence;
  return copy;
}

DataTable compacted(const DataTable& data) {
  DataTable copy{{}, data.columns};
  for (DataColumn& column : copy.columns)
    for (std::vector<StringId>* texts : {&column.text, &column.group_text})
      for (StringId& id : *texts) id = copy.strings.intern(data.strings[id]);
  return copy;
}

}  // namespace opweave
