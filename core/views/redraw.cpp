#include "core/views/redraw.h"

#include <map>

#include "core/views/view_builder.h"

namespace opweave {

View copy_per_user(const Graph& graph, const Selection& shared) {
  const auto is_copied = [&](NodeId v) {
    return shared[v] != 0 && graph.first_operand[v] == graph.first_operand[v + 1] &&
           !graph.uses_of(v).empty();
  };
  ViewBuilder view(graph);
  std::vector<NodeId> copy_for_edge(graph.edge_count(), kNone);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (is_copied(v)) continue;
    std::map<NodeId, NodeId> copies;
    for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e) {
      if (!is_copied(graph.tail[e])) continue;
      NodeRecord record = view.record_of(graph.tail[e]);
      record.group = view.copy_group(graph.group[v]);
      const auto [copy, is_new] = copies.try_emplace(graph.tail[e]);
      if (is_new) copy->second = view.add_node(graph.tail[e], record);
      copy_for_edge[e] = copy->second;
    }
    view.copy_node(v);
  }
  for (EdgeId e = 0; e < graph.edge_count(); ++e)
    view.add_edge(e, copy_for_edge[e] == kNone ? view.node_of(graph.tail[e]) : copy_for_edge[e],
                  view.node_of(graph.head[e]), graph.result[e], graph.edge_attrs[e]);
  return std::move(view).finish();
}

View add_value_nodes(const Graph& graph) {
  ViewBuilder view(graph);
  const StringId value_op = view.builder().intern("value");
  std::vector<NodeId> value_of_edge(graph.edge_count(), kNone);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const NodeId op = view.copy_node(v);
    if (graph.kind[v] != NodeKind::kOp) continue;
    std::map<std::int32_t, NodeId> values;
    for (const EdgeId e : graph.uses_of(v)) {
      const std::int32_t result = graph.result[e];
      const auto [value, is_new] = values.try_emplace(result);
      if (is_new) {
        const std::string name =
            std::string(graph.strings[graph.name[v]]) + (result == 0 ? "" : "#" + std::to_string(result));
        value->second = view.add_node(v, {value_op, view.builder().intern(name), graph.type[v],
                                          NodeKind::kValue, view.copy_group(graph.group[v])});
        view.add_edge(e, op, value->second, result, 0);
      }
      value_of_edge[e] = value->second;
    }
  }
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    if (value_of_edge[e] == kNone) {
      view.copy_edge(e);
    } else {
      view.add_edge(e, value_of_edge[e], view.node_of(graph.head[e]), 0, graph.edge_attrs[e]);
    }
  }
  return std::move(view).finish();
}

View label_edges_with_ops(const Graph& graph) {
  const auto becomes_label = [&](NodeId v) {
    return graph.kind[v] == NodeKind::kOp && graph.first_operand[v] < graph.first_operand[v + 1];
  };
  ViewBuilder view(graph);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const NodeId copy = view.copy_node(v);
    if (becomes_label(v)) view.builder().graph().kind[copy] = NodeKind::kValue;
  }
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    const NodeId head = graph.head[e];
    const bool labelled = becomes_label(head) && e == graph.first_operand[head];
    view.add_edge(e, graph.tail[e], head, graph.result[e],
                  labelled ? view.with_attrs(graph.edge_attrs[e], {{"label", graph.strings[graph.op[head]]}})
                           : graph.edge_attrs[e]);
  }
  return std::move(view).finish();
}

}  // namespace opweave
