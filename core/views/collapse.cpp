#include "core/views/collapse.h"

#include "core/query/fields.h"
#include "core/views/view_builder.h"

namespace opweave {
namespace {

NodeRecord record_of_group(const Graph& graph, GroupId group, const Totals& totals, ViewBuilder& view) {
  const std::string_view label = graph.attr(graph.group_attrs[group], "label");
  const std::string title(label.empty() || label.starts_with('<') ? graph.strings[graph.group_name[group]]
                                                                  : label);
  const std::string ops = std::to_string(totals.ops);
  const std::string summary = ops + (totals.ops == 1 ? " op" : " ops");
  const AttrListId attrs = view.with_attrs(0, {{"collapsed", "true"},
                                               {"covers", std::to_string(totals.covers)},
                                               {"ops", ops},
                                               {"parameters", totals.parameters_text()},
                                               {"label", title + "\n" + summary},
                                               {"shape", "box"},
                                               {"peripheries", "2"}});
  return {view.builder().intern(title),
          view.builder().intern(group_path(graph, group)),
          kEmptyString,
          NodeKind::kOp,
          view.copy_group(graph.group_parent[group]),
          attrs};
}

}  // namespace

GroupSelection groups_at_depth(const Graph& graph, int depth) {
  std::vector<int> depth_of(graph.group_count());
  GroupSelection selected(graph.group_count());
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    depth_of[g] = graph.group_parent[g] == kNone ? 1 : depth_of[graph.group_parent[g]] + 1;
    selected[g] = depth_of[g] == depth;
  }
  return selected;
}

GroupSelection groups_within(const Graph& graph, const Selection& nodes) {
  constexpr std::uint8_t kHasSelected = 1, kHasOther = 2;
  GroupSelection content(graph.group_count());
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (graph.group[v] != kNone && graph.kind[v] == NodeKind::kOp)
      content[graph.group[v]] |= nodes[v] != 0 ? kHasSelected : kHasOther;
  for (GroupId g = graph.group_count(); g-- > 0;) {
    if (graph.group_parent[g] != kNone) content[graph.group_parent[g]] |= content[g];
    content[g] = content[g] == kHasSelected;
  }
  return content;
}

View collapse_groups(const Graph& graph, const GroupSelection& collapsed, std::span<const Totals> totals) {
  std::vector<GroupId> outermost(graph.group_count(), kNone);
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    if (graph.group_parent[g] != kNone) outermost[g] = outermost[graph.group_parent[g]];
    if (outermost[g] == kNone && collapsed[g] != 0) outermost[g] = g;
  }
  const auto hidden_in = [&](NodeId v) {
    return graph.group[v] == kNone ? kNone : outermost[graph.group[v]];
  };
  // A group takes the place in source order of its last node, which comes after all that feeds the group.
  std::vector<NodeId> last_node(graph.group_count(), kNone), first_node(graph.group_count(), kNone);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (hidden_in(v) == kNone) continue;
    if (last_node[hidden_in(v)] == kNone) first_node[hidden_in(v)] = v;
    last_node[hidden_in(v)] = v;
  }

  ViewBuilder view(graph);
  view.label_counts();
  const std::vector<Totals> of_group =
      totals.empty() ? group_totals(graph, node_totals(graph)) : group_totals(graph, totals);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const GroupId group = hidden_in(v);
    if (group == kNone) view.copy_node(v);
    if (group != kNone && last_node[group] == v)
      view.add_node(first_node[group], record_of_group(graph, group, of_group[group], view), group);
  }
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (hidden_in(v) != kNone) view.merge_node(v, view.node_of(first_node[hidden_in(v)]));
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    const GroupId from = hidden_in(graph.tail[e]), to = hidden_in(graph.head[e]);
    if (from == kNone && to == kNone) {
      view.copy_edge(e);
    } else if (from != to) {
      view.merge_edge(e, view.node_of(graph.tail[e]), view.node_of(graph.head[e]),
                      from == kNone ? graph.result[e] : 0, graph.edge_attrs[e]);
    }
  }
  return std::move(view).finish();
}

}  // namespace opweave
