#include <algorithm>
#include <numeric>
#include <optional>

#include "render/output/graphviz.h"
#include "render/output/names.h"
#include "render/output/text_buffer.h"
#include "render/output/xdot.h"

namespace opweave {
namespace {

// The attributes of each part in one of the three forms of DOT. A list is valid until the next call.
class DotForm {
 public:
  using List = const std::vector<PlacedAttr>&;

  // With a `measurer`, drawing operations are added.
  DotForm(const Scene& scene, bool has_positions, TextMeasurer* measurer)
      : placed(scene, false), graph_(scene.graph), has_positions_(has_positions) {
    if (measurer != nullptr) drawn_.emplace(scene, placed, *measurer);
  }

  List graph() {
    List attrs = amended(placed.graph(), graph_.graph_attrs, [&] { return drawn_->graph(); });
    if (drawn_) list_.push_back({"xdotversion", "1.7"});
    return attrs;
  }
  List group(GroupId g) {
    return amended(placed.group(g), graph_.group_attrs[g], [&] { return drawn_->group(g); });
  }
  List node(NodeId v) {
    return amended(placed.node(v), graph_.node_attrs[v], [&] { return drawn_->node(v); });
  }
  List edge(EdgeId e) {
    return amended(placed.edge(e), graph_.edge_attrs[e], [&] { return drawn_->edge(e); });
  }

  PlacedAttrs placed;

 private:
  template <class Draw>
  List amended(List attrs, AttrListId own, Draw draw) {
    if (has_positions_ && !drawn_) return attrs;
    if (!has_positions_ && graph_.format == "dot") return placed.own(own);
    list_ = attrs;
    // A file's own drawing operations are those of another layout.
    std::erase_if(list_, [&](const PlacedAttr& attr) {
      const std::string& key = attr.key;
      return drawn_ ? key == "xdotversion" || (key.starts_with('_') && key.ends_with("draw_"))
                    : key == "pos" || key == "width" || key == "height" || key == "bb" || key == "lp";
    });
    if (drawn_)
      for (const XdotAttr& attr : draw()) list_.push_back({std::string(attr.key), xdot_text(attr.ops)});
    return list_;
  }

  const Graph& graph_;
  bool has_positions_;
  std::optional<XdotAttrs> drawn_;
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
void write_clusters(TextBuffer& out, const Graph& graph, DotForm& attrs,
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
    out("\tsubgraph ", dot_quoted(attrs.placed.group_name(g)), " {\n\t\tgraph");
    write_attrs(out, attrs.group(g));
    for (const NodeId v : nodes[g]) out("\t\t", names[v], ";\n");
    pending.push_back(kNone);
    pending.insert(pending.end(), children[g].begin(), children[g].end());
  }
}

void write_graph(const Graph& graph, DotForm attrs, const Sink& sink) {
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
    write_attrs(out, attrs.placed.own(set.attrs));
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
  write_graph(scene.graph, {scene, true, nullptr}, sink);
}

void write_xdot(const Scene& scene, TextMeasurer& measurer, const Sink& sink) {
  write_graph(scene.graph, {scene, true, &measurer}, sink);
}

void write_canon(const Scene& scene, const Sink& sink) {
  write_graph(scene.graph, {scene, false, nullptr}, sink);
}

}  // namespace opweave
