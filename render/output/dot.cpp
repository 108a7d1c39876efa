#include <algorithm>
#include <numeric>

#include "render/output/graphviz.h"
#include "render/output/names.h"
#include "render/output/placed_attrs.h"
#include "render/output/text_buffer.h"

namespace opweave {
namespace {

void write_attrs(TextBuffer& out, const std::vector<PlacedAttr>& attrs) {
  out(" [");
  for (const PlacedAttr& attr : attrs)
    out(&attr == attrs.data() ? "" : ", ", dot_quoted(attr.key), '=',
        attr.html ? '<' + attr.value + '>' : dot_quoted(attr.value));
  out("];\n");
}

// Each cluster with the names of its nodes.
void write_clusters(TextBuffer& out, const Graph& graph, PlacedAttrs& attrs,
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

}  // namespace

void write_dot(const Scene& scene, const Sink& sink) {
  const Graph& graph = scene.graph;
  PlacedAttrs attrs(scene, false);
  std::vector<std::string> names = unique_names(graph);
  for (std::string& name : names) name = dot_quoted(name);
  TextBuffer out(sink);
  out(graph.directed ? "digraph " : "graph ", graph.title.empty() ? "" : dot_quoted(graph.title) + ' ',
      "{\n");
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    out('\t', names[v]);
    write_attrs(out, attrs.node(v));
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
    write_attrs(out, attrs.edge(e));
  }
  // Last, so that no cluster inherits the graph's label or box.
  out("\tgraph");
  write_attrs(out, attrs.graph());
  out("}\n");
  out.flush();
}

}  // namespace opweave
