#include "viewer/model/outline.h"

#include <algorithm>

namespace opweave {

GraphOutline outline_of(const ShownGraph& shown) {
  const Graph& graph = shown.graph();
  GraphOutline outline;
  const std::vector<Totals> totals = shown.all_totals();
  outline.totals = group_totals(graph, totals);
  outline.children.resize(outline.totals.size());
  const auto slot = [&](GroupId g) { return g == kNone ? graph.group_count() : g; };
  std::vector<std::int32_t> count_of_op(graph.strings.size());
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (graph.kind[v] == NodeKind::kInput) outline.inputs.push_back(v);
    if (graph.kind[v] == NodeKind::kOutput) outline.outputs.push_back(v);
    if (totals[v].is_plain || graph.attr(graph.node_attrs[v], "collapsed") != "true")
      count_of_op[graph.op[v]] += totals[v].ops;
  }
  for (GroupId g = 0; g < graph.group_count(); ++g)
    outline.children[slot(graph.group_parent[g])].push_back(g);
  for (StringId op = 0; op < count_of_op.size(); ++op)
    if (count_of_op[op] > 0) outline.op_counts.emplace_back(count_of_op[op], op);
  std::stable_sort(outline.op_counts.begin(), outline.op_counts.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  return outline;
}

}  // namespace opweave
