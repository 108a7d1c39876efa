#include "render/scene/describe.h"

#include "core/dot/attrs.h"
#include "core/query/fields.h"
#include "core/style/rich_text.h"

namespace opweave {
namespace {

std::string with_type(std::string text, const Graph& graph, NodeId v) {
  if (graph.type[v] != kEmptyString) text.append("\n").append(graph.strings[graph.type[v]]);
  return text;
}

std::string written_tooltip(const Scene& scene, Item item) {
  const Graph& graph = scene.graph;
  std::string written, text;
  substitute_names(graph.attr(attrs_of(scene, item), "tooltip"), dot_names_of(scene, item), false, written);
  for (const TextLine& line : read_dot_text(written, {}))
    text.append(text.empty() ? "" : "\n").append(line.spans[0].text);
  return text.find_first_not_of(" \n") == std::string::npos ? "" : text;
}

}  // namespace

NodeId find_named_node(const Graph& graph, std::string_view name) {
  for (NodeId v = 0; v < graph.node_count() && !name.empty(); ++v)
    if (node_name(graph, v) == name) return v;
  return kNone;
}

std::string_view node_name(const Graph& graph, NodeId v) {
  return graph.strings[graph.name[v] == kEmptyString ? graph.op[v] : graph.name[v]];
}

AttrListId attrs_of(const Scene& scene, Item item) {
  switch (item.kind) {
    case Item::Kind::kNode:
      return scene.graph.node_attrs[item.id];
    case Item::Kind::kEdge:
      return scene.graph.edge_attrs[item.id];
    case Item::Kind::kGroupBox:
      return scene.graph.group_attrs[scene.layout.group_boxes[item.id].group];
    default:
      return 0;
  }
}

DotNames dot_names_of(const Scene& scene, Item item) {
  const Graph& graph = scene.graph;
  DotNames names{.graph = graph.title, .directed = graph.directed};
  if (item.kind == Item::Kind::kNode) {
    names.node = node_name(graph, item.id);
  } else if (item.kind == Item::Kind::kEdge) {
    names.tail = node_name(graph, graph.tail[item.id]);
    names.head = node_name(graph, graph.head[item.id]);
  } else if (item.kind == Item::Kind::kGroupBox) {
    names.graph = graph.strings[graph.group_name[scene.layout.group_boxes[item.id].group]];
  }
  return names;
}

std::string tooltip_of(const Scene& scene, Item item) {
  const Graph& graph = scene.graph;
  const bool dot = graph.format == "dot";
  if (dot && attrs_of(scene, item) != 0)
    if (std::string written = written_tooltip(scene, item); !written.empty()) return written;
  switch (item.kind) {
    case Item::Kind::kNode: {
      std::string text(node_name(graph, item.id));
      if (!dot && graph.name[item.id] != kEmptyString && graph.name[item.id] != graph.op[item.id])
        text.append("\n").append(graph.strings[graph.op[item.id]]);
      return with_type(std::move(text), graph, item.id);
    }
    case Item::Kind::kEdge:
      return with_type(std::string(node_name(graph, graph.tail[item.id]))
                           .append(graph.directed ? "->" : "--")
                           .append(node_name(graph, graph.head[item.id])),
                       graph, graph.tail[item.id]);
    case Item::Kind::kConnector: {
      const Connector& connector = scene.layout.connectors[item.id];
      if (connector.bus_count > 0) return "a bus of " + std::to_string(connector.bus_count) + " values";
      return with_type((connector.outgoing ? "continues at " : "continued from ") +
                           std::to_string(connector.tag) +
                           (connector.node == graph.tail[connector.edge] ? "\nresult of " : "\noperand of ") +
                           std::string(node_name(graph, connector.node)),
                       graph, graph.tail[connector.edge]);
    }
    case Item::Kind::kGroupBox: {
      const GroupId group = scene.layout.group_boxes[item.id].group;
      return dot ? std::string(graph.strings[graph.group_name[group]]) : group_path(graph, group);
    }
    default:
      return {};
  }
}

}  // namespace opweave
