#include "core/dot/settings.h"

#include "core/graph_builder.h"

namespace opweave {

void set_graph_attrs(Graph& graph, std::span<const Setting> settings) {
  if (settings.empty()) return;
  std::vector<Attr> attrs;
  attrs.reserve(settings.size());
  for (const Setting& setting : settings)
    attrs.push_back({graph.strings.intern(setting.key), graph.strings.intern(setting.value)});
  GraphBuilder lists(graph);
  graph.graph_attrs = lists.merge_attrs(graph.graph_attrs, attrs);
  graph.first_attr = std::move(lists.graph().first_attr);
  graph.attr_pool = std::move(lists.graph().attr_pool);
}

}  // namespace opweave
