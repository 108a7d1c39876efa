#include "render/output/opw_graph.h"

#include <array>

#include "core/graph_builder.h"
#include "core/limits.h"

namespace opweave::opw {
namespace {

using Words = std::vector<std::int32_t>;
using AttrWords = std::array<std::uint32_t, 3>;

// The columns that are stored as they are, for writing and reading alike.
template <class AnyGraph, class Visit>
void graph_columns(AnyGraph& g, Visit visit) {
  visit("graph.format", g.format);
  visit("graph.title", g.title);
  visit("node.op", g.op);
  visit("node.name", g.name);
  visit("node.type", g.type);
  visit("node.kind", g.kind);
  visit("node.group", g.group);
  visit("node.attrs", g.node_attrs);
  visit("edge.tail", g.tail);
  visit("edge.head", g.head);
  visit("edge.result", g.result);
  visit("edge.attrs", g.edge_attrs);
  visit("edge.sequence", g.edge_sequence);
  visit("group.parent", g.group_parent);
  visit("group.name", g.group_name);
  visit("group.attrs", g.group_attrs);
  visit("attrs.first", g.first_attr);
}

void add_strings(SectionWriter& out, const std::string& name, const StringTable& strings) {
  add_texts(out, name, strings.size(), [&](std::size_t id) { return strings[static_cast<StringId>(id)]; });
}

void read_strings(const SectionReader& in, const std::string& name, StringTable& strings) {
  StringId expected = 0;
  read_texts(in, name, [&](std::string_view text) {
    if (strings.intern(text) != expected++) in.require(false, name + ".bytes");
  });
}

void check_graph(const SectionReader& in, const Graph& g) {
  const std::size_t nodes = g.op.size(), edges = g.tail.size(), groups = g.group_parent.size();
  const std::size_t strings = g.strings.size(), lists = g.first_attr.size() - 1;
  in.require(nodes <= kMaxNodes && edges <= kMaxEdges && groups <= kMaxGroups, "node.op");
  in.require(are_runs(g.first_attr, g.attr_pool.size()) && g.graph_attrs < lists, "attrs.first");
  const auto column = [&](std::string_view name, const auto& values, std::size_t size, std::int64_t least,
                          std::size_t end) {
    in.require(values.size() == size && all_within(values, least, end), name);
  };
  column("node.op", g.op, nodes, 0, strings);
  column("node.name", g.name, nodes, 0, strings);
  column("node.type", g.type, nodes, 0, strings);
  column("node.kind", g.kind, nodes, 0, static_cast<std::size_t>(NodeKind::kValue) + 1);
  column("node.group", g.group, nodes, kNone, groups);
  column("node.attrs", g.node_attrs, nodes, 0, lists);
  column("edge.tail", g.tail, edges, 0, nodes);
  column("edge.head", g.head, edges, 0, nodes);
  column("edge.result", g.result, edges, INT32_MIN, INT32_MAX);
  column("edge.attrs", g.edge_attrs, edges, 0, lists);
  column("edge.sequence", g.edge_sequence, g.edge_sequence.empty() ? 0 : edges, 0, edges);
  column("group.name", g.group_name, groups, 0, strings);
  column("group.attrs", g.group_attrs, groups, 0, lists);
  in.require(std::is_sorted(g.head.begin(), g.head.end()), "edge.head");
  for (GroupId id = 0; id < groups; ++id)
    in.require(g.group_parent[id] >= kNone && g.group_parent[id] < id, "group.parent");
  for (const Attr& attr : g.attr_pool) in.require(attr.key < strings && attr.value < strings, "attrs.pool");
  for (const NodeSet& set : g.node_sets)
    in.require(set.name < strings && set.attrs < lists && all_within(set.nodes, 0, nodes), "node_sets");
}

}  // namespace

void add_graph(SectionWriter& out, const Graph& graph) {
  graph_columns(graph, [&](std::string_view name, const auto& column) { out.add(name, column); });
  add_strings(out, "strings", graph.strings);
  out.add("graph.facts",
          std::vector<std::int64_t>{graph.directed, graph.graph_attrs, graph.ops_top_level, graph.ops_total});
  std::vector<AttrWords> attrs;
  attrs.reserve(graph.attr_pool.size());
  for (const Attr& attr : graph.attr_pool) attrs.push_back({attr.key, attr.value, attr.html});
  out.add("attrs.pool", attrs);
  Words sets;
  for (const NodeSet& set : graph.node_sets) {
    sets.insert(sets.end(), {static_cast<std::int32_t>(set.name), static_cast<std::int32_t>(set.attrs),
                             static_cast<std::int32_t>(set.nodes.size())});
    sets.insert(sets.end(), set.nodes.begin(), set.nodes.end());
  }
  out.add("node_sets", sets);
}

Graph read_graph(const SectionReader& in) {
  GraphBuilder builder;
  Graph& graph = builder.graph();
  graph_columns(graph, [&](std::string_view name, auto& column) { in.read(name, column); });
  read_strings(in, "strings", graph.strings);
  std::vector<std::int64_t> facts;
  in.read("graph.facts", facts);
  in.require(facts.size() >= 4, "graph.facts");
  graph.directed = facts[0] != 0;
  graph.graph_attrs = static_cast<AttrListId>(facts[1]);
  graph.ops_top_level = facts[2];
  graph.ops_total = facts[3];
  std::vector<AttrWords> attrs;
  in.read("attrs.pool", attrs);
  for (const AttrWords& attr : attrs) graph.attr_pool.push_back({attr[0], attr[1], attr[2] != 0});
  Words sets;
  in.read("node_sets", sets);
  for (std::span<const std::int32_t> rest = sets; !rest.empty(); rest = rest.subspan(3 + rest[2])) {
    in.require(rest.size() >= 3 && rest[2] >= 0 && rest[2] <= rest.size() - 3, "node_sets");
    graph.node_sets.push_back({static_cast<StringId>(rest[0]),
                               static_cast<AttrListId>(rest[1]),
                               {rest.begin() + 3, rest.begin() + 3 + rest[2]}});
  }
  check_graph(in, graph);
  return std::move(builder).finish();
}

void add_data(SectionWriter& out, const DataTable& data) {
  add_strings(out, "data.strings", data.strings);
  add_texts(out, "data.names", data.columns.size(),
            [&](std::size_t i) -> std::string_view { return data.columns[i].name; });
  for (std::size_t i = 0; i < data.columns.size(); ++i) {
    out.add("data.text." + std::to_string(i), data.columns[i].text);
    out.add("data.number." + std::to_string(i), data.columns[i].number);
    out.add("data.group_text." + std::to_string(i), data.columns[i].group_text);
    out.add("data.group_number." + std::to_string(i), data.columns[i].group_number);
  }
}

DataTable read_data(const SectionReader& in, const Graph& graph) {
  DataTable data;
  const std::size_t nodes = graph.op.size();
  read_strings(in, "data.strings", data.strings);
  read_texts(in, "data.names", [&](std::string_view name) {
    const std::string index = std::to_string(data.columns.size());
    DataColumn& column = data.columns.emplace_back();
    column.name = name;
    in.read("data.text." + index, column.text);
    in.read("data.number." + index, column.number);
    in.require(column.text.size() == nodes && column.number.size() == nodes &&
                   all_within(column.text, 0, data.strings.size()),
               "data.text." + index);
    in.read("data.group_text." + index, column.group_text);
    in.read("data.group_number." + index, column.group_number);
    in.require((column.group_text.empty() || column.group_text.size() == graph.group_parent.size()) &&
                   column.group_number.size() == column.group_text.size() &&
                   all_within(column.group_text, 0, data.strings.size()),
               "data.group_text." + index);
  });
  return data;
}

}  // namespace opweave::opw
