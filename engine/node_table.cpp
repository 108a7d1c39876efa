#include "engine/node_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/costs/measures.h"
#include "core/graph_builder.h"
#include "core/graph_json.h"

namespace opweave {
namespace {

// A spreadsheet would run a text that begins like a formula, so such a one gets an apostrophe in front.
void append_cell(std::string_view text, bool is_number, std::string& out) {
  const std::size_t start = std::min(text.find_first_not_of(' '), text.size());
  const bool looks_like_formula = !is_number && text.find_first_of("=+-@\t\r\n", start) == start;
  if (!looks_like_formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos)
    return void(out += text);
  out += looks_like_formula ? "\"'" : "\"";
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

struct Column {
  std::string name;
  FieldRef field;
};

std::vector<Column> columns_of(const ShownGraph& shown, const NodeFields& fields) {
  std::vector<Column> columns;
  const auto add = [&](std::string name, FieldRef field) {
    if (std::ranges::none_of(columns, [&](const Column& known) {
          return known.field.kind == field.kind && known.field.index == field.index;
        }))
      columns.push_back({std::move(name), field});
  };
  for (const char* name : {"name", "op", "kind", "class", "type", "group", "phase", "motif", "elements"})
    add(name, fields.find(name));
  for (const std::string_view name : kMeasureNames) add(std::string(name), fields.find(name));
  for (const char* name : {"time", "source"})
    if (const FieldRef field = fields.find(name); field.kind != FieldRef::Kind::kUnknown) add(name, field);
  for (const DataColumn& column : shown.data->columns) {
    const bool is_hidden = fields.find(column.name).kind != FieldRef::Kind::kData;
    add((is_hidden ? "data." : "") + column.name, fields.find("data." + column.name));
  }
  return columns;
}

Graph with_stated_costs(const ShownGraph& shown) {
  Graph graph = shown.graph();
  GraphBuilder builder(graph);
  NodeFields fields = shown.fields();
  std::vector<std::pair<StringId, FieldRef>> costs;
  for (const Measure measure : kStatedMeasures) {
    const std::string_view name = kMeasureNames[static_cast<std::size_t>(measure)];
    costs.emplace_back(builder.intern(std::string(kStatedPrefix).append(name)), fields.find(name));
  }
  std::vector<Attr> attrs;
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    attrs.clear();
    for (const auto& [key, field] : costs) attrs.push_back({key, builder.intern(fields.text(field, v))});
    graph.node_attrs[v] = builder.merge_attrs(graph.node_attrs[v], attrs);
  }
  graph.strings = std::move(builder.graph().strings);
  graph.first_attr = std::move(builder.graph().first_attr);
  graph.attr_pool = std::move(builder.graph().attr_pool);
  return graph;
}

}  // namespace

void write_graph_json(const ShownGraph& shown, const Sink& sink) {
  if (!shown.before || shown.graph().format == "dot") return write_graph_json(shown.graph(), sink);
  write_graph_json(with_stated_costs(shown), sink);
}

void write_csv(const ShownGraph& shown, const Sink& sink) {
  constexpr std::size_t kFlushBytes = 1 << 20;
  const Graph& graph = shown.graph();
  NodeFields fields = shown.fields();
  const std::vector<Column> columns = columns_of(shown, fields);
  std::string out;
  for (const Column& column : columns) {
    append_cell(column.name, false, out);
    out += ',';
  }
  out += "covers\n";
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    for (const auto& [name, field] : columns) {
      const bool is_data = field.kind == FieldRef::Kind::kData;
      if (field.kind == FieldRef::Kind::kGroup) {
        append_cell(group_path(graph, graph.group[v]), false, out);
      } else if (is_data && !std::isnan(fields.number(field, v))) {
        out += fmt::format("{:.15g}", fields.number(field, v));
      } else {
        const std::string_view text = fields.text(field, v);
        append_cell(text, field.kind == FieldRef::Kind::kAttr && !std::isnan(parse_number(text)), out);
      }
      out += ',';
    }
    out += fmt::format("{}\n", shown.before ? shown.totals[v].covers : 1);
    if (out.size() > kFlushBytes) sink(std::exchange(out, {}));
  }
  sink(out);
}

}  // namespace opweave
