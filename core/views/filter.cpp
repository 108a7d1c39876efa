#include "core/views/filter.h"

#include <algorithm>
#include <utility>

#include "core/views/bridges.h"
#include "core/views/junction.h"
#include "core/views/view_builder.h"

namespace opweave {
namespace {

// Per group: the innermost one, from itself outwards, that keeps a node. A junction must not bring back a
// group that was hidden as a whole.
std::vector<GroupId> remaining_groups(const Graph& graph, const Selection& hidden) {
  std::vector<GroupId> remaining(graph.group_count(), kNone);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    for (GroupId g = graph.group[v]; hidden[v] == 0 && g != kNone && remaining[g] == kNone;
         g = graph.group_parent[g])
      remaining[g] = g;
  for (GroupId g = 0; g < graph.group_count(); ++g)
    if (remaining[g] == kNone && graph.group_parent[g] != kNone)
      remaining[g] = remaining[graph.group_parent[g]];
  return remaining;
}

NodeId add_junction(const Graph& graph, NodeId place, GroupId group, ViewBuilder& view) {
  const StringId word = view.builder().intern(kJunctionOp);
  // With these it stays a dot when it is written as DOT and read again.
  const AttrListId attrs =
      graph.format == "dot" ? view.with_attrs(0, {{"shape", "point"}, {"width", "0.14"}}) : 0;
  const NodeId junction =
      view.add_node(place, {word, word, kEmptyString, NodeKind::kValue, view.copy_group(group), attrs});
  view.merge_node(place, kNone);
  return junction;
}

}  // namespace

View keep_nodes(const Graph& graph, const Selection& kept) {
  ViewBuilder view(graph);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (kept[v] != 0) view.copy_node(v);
  for (EdgeId e = 0; e < graph.edge_count(); ++e)
    if (kept[graph.tail[e]] != 0 && kept[graph.head[e]] != 0) view.copy_edge(e);
  return std::move(view).finish();
}

View hide_nodes(const Graph& graph, const Selection& hidden, std::int64_t most_edges) {
  // An earlier junction stays only if it is still needed.
  Selection gone = hidden;
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (is_junction(graph, v)) gone[v] = 1;
  const Bridges bridges =
      find_bridges(graph, gone, std::max<std::int64_t>(most_edges - graph.edge_count(), 0));

  ViewBuilder view(graph);
  const std::vector<GroupId> remaining = remaining_groups(graph, gone);
  std::vector<NodeId> drawn(graph.node_count(), kNone);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (gone[v] == 0) drawn[v] = view.copy_node(v);
    if (bridges.junctions[v] != 0)
      drawn[v] = add_junction(graph, v, graph.group[v] == kNone ? kNone : remaining[graph.group[v]], view);
  }
  auto bridge = bridges.list.begin();
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    const NodeId head = graph.head[e];
    if (gone[graph.tail[e]] == 0 && gone[head] == 0) view.copy_edge(e);
    for (; bridge != bridges.list.end() && bridge->last == e; ++bridge) {
      const NodeId tail = graph.tail[bridge->first];
      view.merge_edge(e, drawn[tail], drawn[head], gone[tail] != 0 ? 0 : graph.result[bridge->first],
                      gone[head] != 0 ? 0 : graph.edge_attrs[e]);
    }
  }
  if (view.builder().graph().edge_count() > most_edges)
    throw LimitError("more edges are left than the limit allows; hide more, or use --focus");
  return std::move(view).finish();
}

}  // namespace opweave
