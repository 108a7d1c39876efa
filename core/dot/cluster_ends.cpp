#include "core/dot/cluster_ends.h"

#include <algorithm>
#include <unordered_map>

#include "core/views/view_builder.h"

namespace opweave {
namespace {

// Per node: the member that takes over its edges, or kNone if it names no cluster.
std::vector<NodeId> find_stand_ins(const Graph& graph) {
  std::unordered_map<StringId, GroupId> cluster_named;
  for (GroupId g = 0; g < graph.group_count(); ++g)
    if (graph.group_name[g] != kEmptyString) cluster_named.try_emplace(graph.group_name[g], g);
  std::vector<NodeId> member(graph.group_count(), kNone), stand_in(graph.node_count(), kNone);
  for (NodeId v = graph.node_count(); v-- > 0;)
    if (graph.group[v] != kNone && !cluster_named.contains(graph.name[v])) member[graph.group[v]] = v;
  for (GroupId g = graph.group_count(); g-- > 0;)
    if (const GroupId parent = graph.group_parent[g]; parent != kNone && member[parent] == kNone)
      member[parent] = member[g];
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (const auto named = cluster_named.find(graph.name[v]); named != cluster_named.end())
      stand_in[v] = member[named->second];
  return stand_in;
}

}  // namespace

std::optional<Graph> with_edges_to_clusters(const Graph& graph) {
  if (graph.group_count() == 0) return std::nullopt;
  const std::vector<NodeId> stand_in = find_stand_ins(graph);
  if (std::ranges::count(stand_in, kNone) == graph.node_count()) return std::nullopt;
  ViewBuilder view(graph);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (stand_in[v] == kNone) view.copy_node(v);
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    AttrListId attrs = graph.edge_attrs[e];
    const auto end_at = [&](NodeId v, std::string_view key) {
      if (stand_in[v] == kNone) return view.node_of(v);
      attrs = view.with_attrs(attrs, {{key, graph.strings[graph.name[v]]}});
      return view.node_of(stand_in[v]);
    };
    const NodeId tail = end_at(graph.tail[e], "ltail"), head = end_at(graph.head[e], "lhead");
    view.add_edge(e, tail, head, 0, attrs);
  }
  Graph& made = view.builder().graph();
  made.graph_attrs = view.with_attrs(graph.graph_attrs, {{"compound", "true"}});
  made.ops_top_level = made.ops_total = made.node_count();
  return std::move(view).finish().graph;
}

}  // namespace opweave
