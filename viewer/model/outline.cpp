#include "viewer/model/outline.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/query/fields.h"

namespace opweave {

GraphOutline outline_of(const Graph& graph) {
  GraphOutline outline;
  outline.totals.resize(graph.group_count() + 1);
  outline.children.resize(outline.totals.size());
  const auto slot = [&](GroupId g) { return g == kNone ? graph.group_count() : g; };
  const bool may_be_collapsed = graph.strings.find("collapsed") != kEmptyString;
  std::vector<std::int32_t> count_of_op(graph.strings.size());
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    GroupTotals& totals = outline.totals[slot(graph.group[v])];
    if (graph.kind[v] == NodeKind::kInput) outline.inputs.push_back(v);
    if (graph.kind[v] == NodeKind::kOutput) outline.outputs.push_back(v);
    if (graph.kind[v] == NodeKind::kParameter)
      totals.parameters += std::fmax(element_count(graph.strings[graph.type[v]]), 0);
    if (graph.kind[v] != NodeKind::kOp) continue;
    if (may_be_collapsed && graph.attr(graph.node_attrs[v], "collapsed") == "true") {
      totals.ops += std::fmax(parse_number(graph.attr(graph.node_attrs[v], "ops")), 0);
      totals.parameters += std::fmax(parse_number(graph.attr(graph.node_attrs[v], "parameters")), 0);
      continue;
    }
    ++totals.ops;
    ++count_of_op[graph.op[v]];
  }
  for (GroupId g = graph.group_count() - 1; g >= 0; --g) {
    GroupTotals& parent = outline.totals[slot(graph.group_parent[g])];
    parent = {parent.ops + outline.totals[g].ops, parent.parameters + outline.totals[g].parameters};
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
