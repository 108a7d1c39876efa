#include "importers/json/node_link.h"

#include <algorithm>
#include <array>

#include "importers/plain/plain_graph.h"

namespace opweave::json {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kEnds{
    {{"source", "target"}, {"from", "to"}, {"src", "dst"}}};

// The object that has the lists.
const Json& holder_of(const Json& root) {
  for (const std::string_view key : {"elements", "graph"})
    if (member(root, "nodes").IsNull() && member(root, key).IsObject()) return member(root, key);
  return root;
}

std::string_view edges_key(const Json& holder) {
  return member(holder, "links").IsArray() ? "links" : "edges";
}

// Cytoscape wraps each item.
const Json& content_of(const Json& item, std::string_view own_key) {
  return member(item, own_key).IsNull() && member(item, "data").IsObject() ? member(item, "data") : item;
}

class Reader {
 public:
  Reader(const Document& document, const LoadOptions& options)
      : in_(document), holder_(holder_of(document.root())), graph_(document.scanner(), options) {}

  Graph read() && {
    for (const Json& node : in_.array(holder_, "nodes")) add_node(content_of(node, "id"));
    for (const Json& edge : edges_) add_edge(content_of(edge, "source"));
    set_attrs(member(holder_, "graph"), "", "");
    Graph& graph = builder_.graph();
    graph.graph_attrs = builder_.merge_attrs(0, attrs_);
    graph.title = graph.attr(graph.graph_attrs, "name");
    graph.directed = in_.boolean(holder_, "directed", in_.boolean(in_.root(), "directed", true));
    return std::move(graph_).finish("node-link");
  }

 private:
  StringId intern(const Json& value) {
    return value.IsString() ? builder_.intern(text_of(value)) : builder_.intern(spell(value));
  }

  void set_attrs(const Json& item, std::string_view but, std::string_view nor) {
    attrs_.clear();
    if (!item.IsObject()) return;
    for (const Json::Member& entry : item.GetObject())
      if (const std::string_view key = text_of(entry.name); key != but && key != nor && !entry.value.IsNull())
        attrs_.push_back({builder_.intern(key), intern(entry.value)});
  }

  void add_node(const Json& node) {
    const auto has = [&](std::string_view key) { return !member(node, key).IsNull(); };
    const std::string_view key = has("id")                         ? "id"
                                 : has("key")                      ? "key"
                                 : has("name") && edges_use_names_ ? "name"
                                                                   : "";
    const Json& id = node.IsObject() ? member(node, key) : node;
    ids_are_numbers_ = ids_are_numbers_ || id.IsNumber();
    ids_.push_back(id.IsNull() ? builder_.intern(std::to_string(ids_.size())) : intern(id));
    set_attrs(node, key, "");
    graph_.add_node(ids_.back(), in_.offset_of(node, key), attrs_);
  }

  // Where nodes have no numbers, a number is a place in their list, as in D3 and NetworkX 1.
  StringId end_of(const Json& end) {
    if (end.IsObject() && !member(end, "id").IsNull()) return intern(member(end, "id"));
    const StringId id = intern(end);
    if (ids_are_numbers_ || !end.IsUint() || end.GetUint() >= ids_.size()) return id;
    if (sorted_ids_.empty()) std::ranges::sort(sorted_ids_ = ids_);
    return std::ranges::binary_search(sorted_ids_, id) ? id : ids_[end.GetUint()];
  }

  void add_edge(const Json& edge) {
    if (edge.IsArray() && edge.Size() >= 2) {
      attrs_.clear();
      if (edge.Size() > 2) set_attrs(edge[2], "", "");
      if (edge.Size() > 2 && edge[2].IsNumber()) attrs_ = {{builder_.intern("weight"), intern(edge[2])}};
      return graph_.add_edge(end_of(edge[0]), end_of(edge[1]), edges_offset_, attrs_);
    }
    for (const auto& [from, to] : kEnds) {
      const Json &tail = member(edge, from), &head = member(edge, to);
      if (tail.IsNull() || head.IsNull()) continue;
      set_attrs(edge, from, to);
      return graph_.add_edge(end_of(tail), end_of(head), in_.offset_of(edge, from), attrs_);
    }
    in_.fail(edge.IsObject() ? edge : holder_, edges_key(holder_), "an edge needs a 'source' and a 'target'");
  }

  const Document& in_;
  const Json& holder_;
  const std::span<const Json> edges_ = in_.array(holder_, edges_key(holder_));
  const std::size_t edges_offset_ = in_.offset_of(holder_, edges_key(holder_));
  const bool edges_use_names_ = !edges_.empty() && !member(edges_[0], "source").IsNumber();
  PlainGraph graph_;
  GraphBuilder& builder_ = graph_.builder();
  std::vector<StringId> ids_, sorted_ids_;
  bool ids_are_numbers_ = false;
  std::vector<Attr> attrs_;
};

}  // namespace

bool is_node_link(const Json& root) {
  const Json &holder = holder_of(root), &nodes = member(holder, "nodes");
  if (!nodes.IsArray() || !member(holder, edges_key(holder)).IsArray()) return false;
  // opweave's own format and Model Explorer's keep the edges in the nodes.
  return member(root, "format") != "opweave-graph" &&
         std::none_of(nodes.Begin(), nodes.End(), [](const Json& node) {
           return member(node, "incomingEdges").IsArray() || member(node, "operands").IsArray();
         });
}

Graph read_node_link(const Document& document, const LoadOptions& options) {
  return Reader(document, options).read();
}

}  // namespace opweave::json
