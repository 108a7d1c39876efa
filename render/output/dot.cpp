#include <algorithm>
#include <numeric>

#include "render/output/graphviz.h"
#include "render/output/names.h"
#include "render/output/text_buffer.h"
#include "render/output/xdot.h"

namespace opweave {
namespace {

// PlacedAttrs with drawing operations.
class DrawnAttrs {
 public:
  using List = const std::vector<PlacedAttr>&;

  DrawnAttrs(const Scene& scene, TextMeasurer& measurer)
      : placed_(scene, false), drawn_(scene, placed_, measurer) {}

  List graph() {
    join(placed_.graph(), drawn_.graph());
    list_.push_back({"xdotversion", "1.7"});
    return list_;
  }
  List group(GroupId g) { return join(placed_.group(g), drawn_.group(g)); }
  List node(NodeId v) { return join(placed_.node(v), drawn_.node(v)); }
  List edge(EdgeId e) { return join(placed_.edge(e), drawn_.edge(e)); }
  List own(AttrListId list) { return placed_.own(list); }
  [[nodiscard]] std::string group_name(GroupId g) const { return placed_.group_name(g); }

 private:
  List join(List attrs, const std::vector<XdotAttr>& drawn) {
    list_ = attrs;
    // A file's own drawing operations are those of another layout.
    std::erase_if(list_, [](const PlacedAttr& attr) {
      return attr.key == "xdotversion" || (attr.key.starts_with('_') && attr.key.ends_with("draw_"));
    });
    for (const XdotAttr& attr : drawn) list_.push_back({std::string(attr.key), xdot_text(attr.ops)});
    return list_;
  }

  PlacedAttrs placed_;
  XdotAttrs drawn_;
  std::vector<PlacedAttr> list_;
};

void write_attrs(TextBuffer& out, const std::vector<PlacedAttr>& attrs, bool needs_list = true) {
  if (attrs.empty() && !needs_list) return out(";\n");
  out(" [");
  for (const PlacedAttr& attr : attrs)
    out(&attr == attrs.data() ? "" : ", ", dot_quoted(attr.key), '=',
        attr.html ? '<' + attr.value + '>' : dot_quoted(attr.value));
  out("];\n");
}

// Each cluster with the names of its nodes.
template <class Attrs>
void write_clusters(TextBuffer& out, const Graph& graph, Attrs& attrs,
                    const std::vector<std::string>& names) {
  std::vector<std::vector<std::int32_t>> nodes(graph.group_count()), children(nodes);
  std::vector<GroupId> pending;  // kNone closes a cluster.
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (graph.group[v] != kNone) nodes[graph.group[v]].push_back(v);
  for (GroupId g = graph.group_count() - 1; g >= 0; --g)
    (graph.group_parent[g] == kNone ? pending : children[graph.group_parent[g]]).push_back(g);
  while (!pending.empty()) {
    const GroupId g = pending.back();
    pending.pop_back();
    if (g == kNone) {
      out("\t}\n");
      continue;
    }
    out("\tsubgraph ", dot_quoted(attrs.group_name(g)), " {\n\t\tgraph");
    write_attrs(out, attrs.group(g));
    for (const NodeId v : nodes[g]) out("\t\t", names[v], ";\n");
    pending.push_back(kNone);
    pending.insert(pending.end(), children[g].begin(), children[g].end());
  }
}

// `Attrs` is StyledAttrs, PlacedAttrs or DrawnAttrs.
template <class Attrs>
void write_graph(const Graph& graph, Attrs attrs, const Sink& sink) {
  std::vector<std::string> names = unique_names(graph);
  for (std::string& name : names) name = dot_quoted(name);
  TextBuffer out(sink);
  out(graph.directed ? "digraph " : "graph ", graph.title.empty() ? "" : dot_quoted(graph.title) + ' ',
      "{\n");
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    out('\t', names[v]);
    write_attrs(out, attrs.node(v), false);
  }
  write_clusters(out, graph, attrs, names);
  for (const NodeSet& set : graph.node_sets) {
    out("\tsubgraph ", set.name == kEmptyString ? "" : dot_quoted(graph.strings[set.name]) + ' ',
        "{\n\t\tgraph");
    write_attrs(out, attrs.own(set.attrs));
    for (const NodeId v : set.nodes) out("\t\t", names[v], ";\n");
    out("\t}\n");
  }
  std::vector<EdgeId> edges(graph.edge_count());
  std::iota(edges.begin(), edges.end(), 0);
  if (!graph.edge_sequence.empty())
    std::sort(edges.begin(), edges.end(),
              [&](EdgeId a, EdgeId b) { return graph.edge_sequence[a] < graph.edge_sequence[b]; });
  for (const EdgeId e : edges) {
    out('\t', names[graph.tail[e]], graph.directed ? " -> " : " -- ", names[graph.head[e]]);
    write_attrs(out, attrs.edge(e), false);
  }
  // Last, so that no cluster inherits the graph's label or box.
  out("\tgraph");
  write_attrs(out, attrs.graph());
  out("}\n");
  out.flush();
}

}  // namespace

void write_dot(const Scene& scene, const Sink& sink) {
  write_graph(scene.graph, PlacedAttrs(scene, false), sink);
}

void write_xdot(const Scene& scene, TextMeasurer& measurer, const Sink& sink) {
  write_graph(scene.graph, DrawnAttrs(scene, measurer), sink);
}

void write_canon(const Graph& graph, const Styled& styled, const Sink& sink) {
  write_graph(graph, StyledAttrs(graph, styled, false), sink);
}

void write_canon(const Scene& scene, const Sink& sink) { write_canon(scene.graph, scene.styled, sink); }

}  // namespace opweave
