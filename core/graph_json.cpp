#include "core/graph_json.h"

#include "core/json_writer.h"
#include "core/node_kind.h"

namespace opweave {
namespace {

void write_attrs(JsonWriter& json, const Graph& graph, AttrListId list) {
  json.key("attrs").begin_object();
  for (const Attr& attr : graph.attrs(list)) {
    json.key(graph.strings[attr.key]);
    if (attr.html) json.begin_object().key("html");
    json.value(graph.strings[attr.value]);
    if (attr.html) json.end_object();
  }
  json.end_object();
}

void write_group_id(JsonWriter& json, std::string_view key, GroupId group) {
  group == kNone ? json.key(key).null() : json.field(key, group);
}

void write_node(JsonWriter& json, const Graph& graph, NodeId v) {
  json.begin_object().field("op", graph.strings[graph.op[v]]).field("name", graph.strings[graph.name[v]]);
  json.field("kind", name_of(graph.kind[v])).field("type", graph.strings[graph.type[v]]);
  write_group_id(json, "group", graph.group[v]);
  json.key("operands").begin_array();
  for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e) {
    json.begin_object().field("node", graph.tail[e]).field("result", graph.result[e]);
    if (!graph.edge_sequence.empty()) json.field("sequence", graph.edge_sequence[e]);
    if (graph.edge_attrs[e] != 0) write_attrs(json, graph, graph.edge_attrs[e]);
    json.end_object();
  }
  json.end_array();
  write_attrs(json, graph, graph.node_attrs[v]);
  json.end_object();
}

}  // namespace

void write_graph_json(const Graph& graph, const std::function<void(std::string_view)>& sink) {
  JsonWriter json(sink, 2);
  json.begin_object().field("format", kGraphJsonFormat).field("version", kGraphJsonVersion);
  json.field("source_format", graph.format).field("title", graph.title).field("directed", graph.directed);
  json.field("ops_top_level", graph.ops_top_level).field("ops_total", graph.ops_total);
  write_attrs(json, graph, graph.graph_attrs);
  json.key("groups").begin_array();
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    json.begin_object().field("name", graph.strings[graph.group_name[g]]);
    write_group_id(json, "parent", graph.group_parent[g]);
    write_attrs(json, graph, graph.group_attrs[g]);
    json.end_object();
  }
  json.end_array().key("nodes").begin_array();
  for (NodeId v = 0; v < graph.node_count(); ++v) write_node(json, graph, v);
  json.end_array().key("node_sets").begin_array();
  for (const NodeSet& set : graph.node_sets) {
    json.begin_object().field("name", graph.strings[set.name]).key("nodes").begin_array();
    for (const NodeId v : set.nodes) json.value(v);
    write_attrs(json.end_array(), graph, set.attrs);
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace opweave
