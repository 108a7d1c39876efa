#include "render/output/opw.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/graph_builder.h"
#include "core/limits.h"
#include "core/parallel.h"
#include "render/output/sections.h"

namespace opweave {
namespace {

// These are stored as they lie in memory. A change to one needs a new version of the format.
static_assert(sizeof(Point) == 8 && sizeof(Size) == 8 && sizeof(Box) == 16 && sizeof(GroupBox) == 20);

using Words = std::vector<std::int32_t>;
using AttrWords = std::array<std::uint32_t, 3>;
using ConnectorWords = std::array<std::int32_t, 8>;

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

template <class AnyLayout, class Visit>
void layout_columns(AnyLayout& layout, Visit visit) {
  visit("layout.centre", layout.centre);
  visit("layout.returns", layout.returns);
  visit("layout.first_point", layout.first_point);
  visit("layout.points", layout.points);
  visit("layout.step", layout.step);
  visit("layout.label_centre", layout.label_centre);
  visit("layout.group_boxes", layout.group_boxes);
  visit("layout.columns", layout.columns);
}

template <class TextAt>
void add_texts(SectionWriter& out, const std::string& name, std::size_t count, TextAt text_at) {
  std::string bytes;
  std::vector<std::uint32_t> sizes(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view text = text_at(i);
    bytes += text;
    sizes[i] = static_cast<std::uint32_t>(text.size());
  }
  out.add(name + ".bytes", bytes);
  out.add(name + ".sizes", sizes);
}

template <class Take>
void read_texts(const SectionReader& in, const std::string& name, Take take) {
  std::string bytes;
  std::vector<std::uint32_t> sizes;
  in.read(name + ".bytes", bytes);
  in.read(name + ".sizes", sizes);
  std::string_view rest = bytes;
  for (const std::uint32_t size : sizes) {
    if (size > rest.size()) in.require(false, name + ".sizes");
    take(rest.substr(0, size));
    rest.remove_prefix(size);
  }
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

template <class Column>
bool all_within(const Column& column, std::int64_t least, std::size_t end) {
  return std::all_of(column.begin(), column.end(), [&](auto value) {
    return static_cast<std::int64_t>(value) >= least &&
           static_cast<std::int64_t>(value) < static_cast<std::int64_t>(end);
  });
}

// Whether `first` cuts `count` things into runs.
bool are_runs(const std::vector<std::uint32_t>& first, std::size_t count) {
  return !first.empty() && first.front() == 0 && first.back() == count &&
         std::is_sorted(first.begin(), first.end());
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

// Each curve must have its two control points and its end within its edge.
bool are_paths(const Layout& layout) {
  for (std::size_t e = 0; e + 1 < layout.first_point.size(); ++e) {
    const std::uint32_t end = layout.first_point[e + 1];
    for (std::uint32_t at = layout.first_point[e] + 1; at < end; ++at) {
      const int step = layout.step[at] & kStepMask;
      if (step == kControl) at += 2;
      if (step == kControl ? at >= end || (layout.step[at] & kStepMask) != kCurve
                           : step != kLine && step != kJump)
        return false;
    }
  }
  return true;
}

Layout read_layout(const SectionReader& in) {
  Layout layout;
  layout_columns(layout, [&](std::string_view name, auto& column) { in.read(name, column); });
  std::vector<Size> extent;
  in.read("layout.extent", extent);
  in.require(extent.size() == 1 && extent[0].width >= 0 && extent[0].height >= 0, "layout.extent");
  layout.extent = extent[0];
  std::string bundled;
  in.read("layout.bundled", bundled);
  layout.bundled = !bundled.empty();
  std::vector<ConnectorWords> connectors;
  in.read("layout.connectors", connectors);
  for (const ConnectorWords& c : connectors)
    layout.connectors.push_back({{{c[0], c[1]}, {c[2], c[3]}}, c[4], c[5], c[6], c[7] != 0});
  in.require(are_runs(layout.first_point, layout.points.size()), "layout.first_point");
  in.require(layout.step.size() == layout.points.size() && are_paths(layout), "layout.step");
  layout.report.backend = "none";
  return layout;
}

void check_layout(const SectionReader& in, const SavedDrawing& saved) {
  const Layout& layout = saved.layout;
  const std::size_t nodes = saved.graph.op.size(), edges = saved.graph.tail.size();
  const auto is_size = [](Size size) {
    return size.width >= 0 && size.height >= 0 && size.width < 1 << 28 && size.height < 1 << 28;
  };
  const auto is_box = [](const Box& box) { return box.low.x <= box.high.x && box.low.y <= box.high.y; };
  in.require(saved.size.size() == nodes && std::all_of(saved.size.begin(), saved.size.end(), is_size),
             "node.size");
  in.require(layout.centre.size() == nodes, "layout.centre");
  in.require(layout.returns.empty() || layout.returns.size() == nodes, "layout.returns");
  in.require(layout.first_point.size() == edges + 1, "layout.first_point");
  in.require(layout.label_centre.empty() || layout.label_centre.size() == edges, "layout.label_centre");
  for (const GroupBox& box : layout.group_boxes)
    in.require(box.group >= 0 && box.group < saved.graph.group_count() && is_box(box.box),
               "layout.group_boxes");
  for (const Connector& c : layout.connectors)
    in.require(c.node >= 0 && c.node < nodes && c.edge >= 0 && c.edge < edges && is_box(c.box),
               "layout.connectors");
}

void add_data(SectionWriter& out, const DataTable& data) {
  add_strings(out, "data.strings", data.strings);
  add_texts(out, "data.names", data.columns.size(),
            [&](std::size_t i) -> std::string_view { return data.columns[i].name; });
  for (std::size_t i = 0; i < data.columns.size(); ++i) {
    out.add("data.text." + std::to_string(i), data.columns[i].text);
    out.add("data.number." + std::to_string(i), data.columns[i].number);
  }
}

void read_data(const SectionReader& in, DataTable& data, std::size_t nodes) {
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
  });
}

std::optional<SavedView> read_view(const SectionReader& in, NodeId nodes) {
  std::vector<double> view;
  in.read("view", view);
  if (view.empty()) return std::nullopt;
  in.require(view.size() >= 4 && std::abs(view[0]) < 1e12 && std::abs(view[1]) < 1e12 && view[2] > 1e-9 &&
                 view[2] < 1e3 && view[3] >= kNone && view[3] < nodes,
             "view");
  return SavedView{{view[0], view[1]}, view[2], static_cast<NodeId>(view[3])};
}

}  // namespace

void write_opw(const DrawingToSave& drawing, const Sink& sink) {
  SectionWriter out;
  add_graph(out, drawing.graph);
  out.add("node.size", drawing.size);
  layout_columns(drawing.layout, [&](std::string_view name, const auto& column) { out.add(name, column); });
  out.add("layout.bundled", std::string(drawing.layout.bundled ? 1 : 0, '\1'));
  out.add("layout.extent", std::array{drawing.layout.extent});
  std::vector<ConnectorWords> connectors;
  for (const Connector& c : drawing.layout.connectors)
    connectors.push_back(
        {c.box.low.x, c.box.low.y, c.box.high.x, c.box.high.y, c.node, c.edge, c.tag, c.outgoing});
  out.add("layout.connectors", connectors);
  add_texts(out, "styles", 2 * drawing.styles.size(), [&](std::size_t i) -> std::string_view {
    return i % 2 == 0 ? drawing.styles[i / 2].name : drawing.styles[i / 2].text;
  });
  if (drawing.data != nullptr) add_data(out, *drawing.data);
  if (const auto& view = drawing.view)
    out.add("view", std::array<double, 4>{view->centre.x, view->centre.y, view->zoom, 1.0 * view->selected});
  out.finish(kOpwVersion, sink);
}

bool is_opw(std::string_view bytes) {
  return bytes.size() >= 2 && kOpwSignature.starts_with(bytes.substr(0, 4));
}

SavedDrawing read_opw(std::string_view bytes, const std::string& file) {
  const SectionReader in(bytes, file, kOpwVersion);
  SavedDrawing saved;
  concurrently(
      bytes.size(), [&] { saved.graph = read_graph(in); }, [&] { saved.layout = read_layout(in); });
  in.read("node.size", saved.size);
  check_layout(in, saved);
  bool is_name = true;
  read_texts(in, "styles", [&](std::string_view text) {
    (is_name ? saved.styles.emplace_back().name : saved.styles.back().text) = text;
    is_name = !is_name;
  });
  read_data(in, saved.data, saved.size.size());
  saved.view = read_view(in, saved.graph.node_count());
  return saved;
}

}  // namespace opweave
