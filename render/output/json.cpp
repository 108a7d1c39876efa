#include <algorithm>
#include <array>

#include "core/json_writer.h"
#include "render/output/graphviz.h"
#include "render/output/names.h"
#include "render/output/xdot.h"

namespace opweave {
namespace {

class JsonFile {
 public:
  JsonFile(const Scene& scene, TextMeasurer& measurer, const Sink& sink)
      : graph_(scene.graph),
        json_(sink, 2),
        attrs_(scene, true),
        drawn_(scene, attrs_, measurer),
        first_node_(graph_.group_count() + static_cast<std::int64_t>(graph_.node_sets.size())) {}

  void write() {
    json_.begin_object()
        .field("name", graph_.title.empty() ? "%1" : graph_.title)
        .field("directed", graph_.directed)
        .field("strict", false);
    operations(drawn_.graph());
    fields(attrs_.graph());
    json_.field("xdotversion", "1.7").field("_subgraph_cnt", first_node_).key("objects").begin_array();
    subgraphs();
    const std::vector<std::string> names = unique_names(graph_);
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      json_.begin_object().field("_gvid", first_node_ + v).field("name", names[v]);
      operations(drawn_.node(v));
      fields(attrs_.node(v)).end_object();
    }
    json_.end_array().key("edges").begin_array();
    for (EdgeId e = 0; e < graph_.edge_count(); ++e) edge(e);
    json_.end_array().end_object();
  }

 private:
  JsonWriter& fields(const std::vector<PlacedAttr>& attrs) {
    constexpr std::array<std::string_view, 10> kOwn{"name",  "directed",  "strict", "objects", "edges",
                                                    "nodes", "subgraphs", "tail",   "head",    "xdotversion"};
    for (const PlacedAttr& attr : attrs)
      if (!attr.key.starts_with('_') && std::find(kOwn.begin(), kOwn.end(), attr.key) == kOwn.end())
        json_.field(attr.key, attr.value);
    return json_;
  }

  void point(Vec at) { json_.begin_array().value(at.x).value(at.y).end_array(); }

  void operation(const XdotOp& op) {
    json_.begin_object().field("op", std::string_view(&op.letter, 1));
    if (op.letter == 'E' || op.letter == 'e') {
      json_.key("rect").begin_array();
      for (const Vec pair : op.points) json_.value(pair.x).value(pair.y);
      json_.end_array();
    } else if (op.letter == 'T') {
      json_.key("pt");
      point(op.points[0]);
      json_.field("align", std::string_view("lcr").substr(static_cast<std::size_t>(op.align), 1));
      json_.field("width", op.number).field("text", op.text);
    } else if (op.letter == 'F') {
      json_.field("size", op.number).field("face", op.text);
    } else if (op.letter == 't') {
      json_.field("fontchar", static_cast<int>(op.number));
    } else if (op.letter == 'S') {
      json_.field("style", op.text);
    } else if (op.letter == 'C' || op.letter == 'c') {
      json_.field("grad", "none").field("color", op.text);
    } else {
      json_.key("points").begin_array();
      for (const Vec corner : op.points) point(corner);
      json_.end_array();
    }
    json_.end_object();
  }

  void operations(const std::vector<XdotAttr>& attrs) {
    for (const XdotAttr& attr : attrs) {
      json_.key(attr.key).begin_array();
      for (const XdotOp& op : attr.ops) operation(op);
      json_.end_array();
    }
  }

  void ids(std::string_view key, const std::vector<std::int32_t>& list, std::int64_t offset) {
    if (list.empty()) return;
    json_.key(key).begin_array();
    for (const std::int32_t id : list) json_.value(offset + id);
    json_.end_array();
  }

  // As in Graphviz, a cluster lists the nodes and edges of those within it too.
  void subgraphs() {
    std::vector<std::vector<std::int32_t>> nodes(graph_.group_count()), edges(nodes), children(nodes);
    for (NodeId v = 0; v < graph_.node_count(); ++v)
      for (GroupId g = graph_.group[v]; g != kNone; g = graph_.group_parent[g]) nodes[g].push_back(v);
    for (EdgeId e = 0; e < graph_.edge_count(); ++e) {
      GroupId g = graph_.group[graph_.tail[e]];
      for (GroupId other = graph_.group[graph_.head[e]]; g != other;) {
        GroupId& inner = g > other ? g : other;
        inner = graph_.group_parent[inner];
      }
      for (; g != kNone; g = graph_.group_parent[g]) edges[g].push_back(e);
    }
    for (GroupId g = 0; g < graph_.group_count(); ++g)
      if (graph_.group_parent[g] != kNone) children[graph_.group_parent[g]].push_back(g);
    for (GroupId g = 0; g < graph_.group_count(); ++g) {
      json_.begin_object().field("name", attrs_.group_name(g));
      operations(drawn_.group(g));
      fields(attrs_.group(g)).field("_gvid", g);
      ids("subgraphs", children[g], 0);
      ids("nodes", nodes[g], first_node_);
      ids("edges", edges[g], 0);
      json_.end_object();
    }
    GroupId id = graph_.group_count();
    for (const NodeSet& set : graph_.node_sets) {
      json_.begin_object().field("name", set.name == kEmptyString ? "%" + std::to_string(id + 2)
                                                                  : std::string(graph_.strings[set.name]));
      fields(attrs_.own(set.attrs)).field("_gvid", id++);
      ids("nodes", set.nodes, first_node_);
      json_.end_object();
    }
  }

  void edge(EdgeId e) {
    json_.begin_object()
        .field("_gvid", e)
        .field("tail", first_node_ + graph_.tail[e])
        .field("head", first_node_ + graph_.head[e]);
    operations(drawn_.edge(e));
    fields(attrs_.edge(e)).end_object();
  }

  const Graph& graph_;
  JsonWriter json_;
  PlacedAttrs attrs_;
  XdotAttrs drawn_;
  std::int64_t first_node_;
};

}  // namespace

void write_json(const Scene& scene, TextMeasurer& measurer, const Sink& sink) {
  JsonFile(scene, measurer, sink).write();
}

}  // namespace opweave
