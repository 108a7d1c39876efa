#include "engine/cost_table.h"

#include <cmath>
#include <functional>

#include "core/analysis/flow.h"
#include "core/costs/measures.h"
#include "core/overview/architecture.h"
#include "core/query/short_names.h"
#include "core/style/numbers.h"

namespace opweave {
namespace {

// Adds the rows that the nodes fall into, and gives a node's, or kNone.
using RowOf = std::function<std::int32_t(NodeId)>;

std::int32_t add_row(std::vector<CostRow>& rows, std::string name, std::int32_t parent = kNone) {
  rows.push_back({.name = std::move(name), .value = std::nan(""), .parent = parent});
  return static_cast<std::int32_t>(rows.size() - 1);
}

// A stretch only keeps a list short, so its parts count as its parent's.
RowOf rows_of_parts(const Architecture& architecture, std::vector<CostRow>& rows) {
  const std::vector<Part>& parts = architecture.parts;
  std::vector<std::int32_t> row_of(parts.size(), kNone), children(parts.size());
  std::vector<PartId> holder(parts.size());
  for (PartId p = 1; p < std::ssize(parts); ++p) {
    const PartId outer = holder[parts[p].parent];
    const bool is_skipped = parts[p].kind == Part::Kind::kStretch && !parts[p].children.empty();
    holder[p] = is_skipped ? outer : p;
    const std::string number =
        parts[outer].kind == Part::Kind::kStack && !is_skipped ? " " + with_commas(++children[outer]) : "";
    row_of[p] = is_skipped ? row_of[outer] : add_row(rows, parts[p].title() + number, row_of[outer]);
  }
  return [&architecture, row_of](NodeId v) { return row_of[architecture.part_of_node[v]]; };
}

template <class KeyOf, class NameOf>
RowOf rows_by_key(std::size_t keys, KeyOf key_of, NameOf name_of, std::vector<CostRow>& rows) {
  return [=, &rows, row_of = std::vector<std::int32_t>(keys, kNone)](NodeId v) mutable {
    std::int32_t& row = row_of[static_cast<std::size_t>(key_of(v))];
    return row == kNone ? row = add_row(rows, std::string(name_of(v))) : row;
  };
}

RowOf rows_of(const ShownGraph& whole, NodeFields& fields, FieldRef field, CostRows by,
              std::vector<CostRow>& rows) {
  const Graph& graph = whole.graph();
  if (by == CostRows::kParts) return rows_of_parts(whole.analyses->architecture(), rows);
  if (by == CostRows::kOps)
    return rows_by_key(
        graph.strings.size(), [&](NodeId v) { return graph.op[v]; },
        [&](NodeId v) { return graph.strings[graph.op[v]]; }, rows);
  if (by == CostRows::kClasses)
    return rows_by_key(
        UINT8_MAX, [&](NodeId v) { return fields.classes()[v]; },
        [&](NodeId v) { return name_of(fields.classes()[v]); }, rows);
  if (by == CostRows::kGroups) {
    for (GroupId g = 0; g < graph.group_count(); ++g)
      add_row(rows, std::string(graph.strings[graph.group_name[g]]), graph.group_parent[g]);
    return [&graph](NodeId v) { return graph.group[v]; };
  }
  return [&, field](NodeId v) {
    if (!(std::abs(fields.number(field, v)) > 0)) return kNone;
    return add_row(rows,
                   std::string(short_op_name(graph, v)).append("  ").append(graph.strings[graph.name[v]]));
  };
}

}  // namespace

CostTable::CostTable(const ShownGraph& whole, const std::string& name, CostRows by) {
  const Graph& graph = whole.graph();
  NodeFields fields = whole.fields();
  const FieldRef field = fields.find(name);
  const Combine how = combine_for(name);
  unit = fields.unit(field);
  const auto include = [&](std::int32_t r, double value, std::int32_t ops, NodeId greatest) {
    if (r == kNone || greatest == kNone) return;
    CostRow& row = rows[r];
    row.value = combined(how, row.value, value);
    row.ops += ops;
    if (row.greatest == kNone ||
        fields.number(field, greatest) > std::fmax(fields.number(field, row.greatest), -HUGE_VAL))
      row.greatest = greatest;
  };
  const RowOf row_of = rows_of(whole, fields, field, by, rows);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    // A tuple or a call only passes on values that others have made.
    const bool is_doubled = name == "bytes" && field.kind == FieldRef::Kind::kMeasure &&
                            whole.analyses->flow().is_plumbing[v] != 0;
    if (is_doubled) continue;
    const double value = fields.number(field, v);
    total = combined(how, total, value);
    uncounted += unit == Unit::kFlops && std::isnan(value);
    include(row_of(v), value, graph.kind[v] == NodeKind::kOp, v);
  }
  for (auto row = rows.rbegin(); row != rows.rend(); ++row)
    include(row->parent, row->value, row->ops, row->greatest);
}

}  // namespace opweave
