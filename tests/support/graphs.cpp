#include "tests/support/graphs.h"

#include "core/error.h"
#include "core/graph_json.h"
#include "importers/load.h"

namespace opweave::testing {

Graph parse(std::string_view content) { return load_bytes(content, "in"); }

std::string error_of(std::string_view content) {
  try {
    parse(content);
  } catch (const InputError& error) {
    return error.what();
  }
  return "loaded";
}

NodeId node_named(const Graph& graph, std::string_view name) {
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (graph.strings[graph.name[v]] == name) return v;
  throw std::out_of_range("no node is named " + std::string(name));
}

std::string attr_of(const Graph& graph, std::string_view node, std::string_view key) {
  return std::string(graph.attr(graph.node_attrs[node_named(graph, node)], key));
}

std::string groups_of(const Graph& graph, NodeId v) {
  std::string path;
  for (GroupId g = graph.group[v]; g != kNone; g = graph.group_parent[g])
    path.insert(0, std::string(graph.strings[graph.group_name[g]]) + (path.empty() ? "" : "/"));
  return path;
}

std::vector<std::string> edges_of(const Graph& graph) {
  std::vector<std::string> edges;
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    std::string& edge = edges.emplace_back(graph.strings[graph.name[graph.tail[e]]]);
    if (graph.result[e] != 0) edge += "." + std::to_string(graph.result[e]);
    edge.append(">").append(graph.strings[graph.name[graph.head[e]]]);
  }
  return edges;
}

std::string as_json(const Graph& graph) {
  std::string text;
  write_graph_json(graph, [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace opweave::testing
