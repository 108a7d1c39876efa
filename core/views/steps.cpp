#include "core/views/steps.h"

#include "core/views/junction.h"
#include "core/views/structure.h"
#include "core/views/summed_data.h"

namespace opweave {

View make_view(const Graph& graph, const DataTable& data, std::span<const ViewStep> steps, const Warn& warn) {
  const auto source = show_whole(std::make_shared<const Analyses>(borrowed(graph)), borrowed(data));
  const auto shown = show_structure(source, {{steps.begin(), steps.end()}}, warn);
  View view{shown->graph(), shown->node_of, shown->edge_of, shown->origin, {}, {}};
  view.collapsed_group.assign(view.origin.size(), kNone);
  for (const auto& [v, key] : shown->key_of_collapsed) view.collapsed_group[v] = key.group;
  for (const BoxKey& key : shown->key_of_group) view.group_origin.push_back(key.group);
  return view;
}

DataTable data_for_view(const DataTable& data, const View& view) {
  Selection collapsed;
  for (NodeId v = 0; v < view.graph.node_count(); ++v)
    collapsed.push_back(view.collapsed_group[v] != kNone || is_junction(view.graph, v));
  return summed_data(data, {view.node_of, view.origin, collapsed, view.group_origin}, nullptr);
}

}  // namespace opweave
