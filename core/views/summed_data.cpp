#include "core/views/summed_data.h"

#include <fmt/core.h>

#include <cmath>

#include "core/costs/measures.h"

namespace opweave {
namespace {

constexpr NodeId kSeveral = -2;

// What one node of the view has been given.
struct Gathered {
  void add(StringId more_text, double more, Combine how) {
    if (more_text == kEmptyString) return;
    texts_differ |= text != kEmptyString && text != more_text;
    if (numbers == 0) text = more_text;
    if (std::isnan(more)) return;
    total = combined(how, total, more);
    ++numbers;
  }

  double total = std::nan("");
  std::int32_t numbers = 0;
  StringId text = kEmptyString;
  bool texts_differ = false;
};

// Per group of the source: the collapsed node that holds all of its ops that are left, or a negative number.
std::vector<NodeId> holders_of_groups(const Graph& source, const DataRoutes& routes) {
  std::vector<NodeId> holder(source.group_count(), kNone);
  const auto note = [&](GroupId g, NodeId v) {
    if (g != kNone && v != kNone) holder[g] = holder[g] == kNone || holder[g] == v ? v : kSeveral;
  };
  for (NodeId s = 0; s < source.node_count(); ++s)
    if (const NodeId v = routes.node_of[s]; v != kNone && source.kind[s] == NodeKind::kOp)
      note(source.group[s], routes.is_collapsed[v] != 0 ? v : kSeveral);
  for (GroupId g = source.group_count(); g-- > 0;) note(source.group_parent[g], holder[g]);
  return holder;
}

std::vector<Gathered> gather(const DataColumn& column, const DataRoutes& routes, const Graph* source) {
  std::vector<Gathered> gathered(routes.origin.size());
  const Combine how = combine_for(column.name);
  std::vector<NodeId> counted_in;  // Per group: the node that has its number, or that of a group around it.
  if (source != nullptr && !column.group_text.empty()) {
    const std::vector<NodeId> holder = holders_of_groups(*source, routes);
    for (GroupId g = 0; g < source->group_count(); ++g) {
      const GroupId parent = source->group_parent[g];
      counted_in.push_back(parent == kNone ? kNone : counted_in[parent]);
      if (counted_in[g] != kNone || holder[g] < 0 || column.group_text[g] == kEmptyString) continue;
      gathered[holder[g]].add(column.group_text[g], column.group_number[g], how);
      counted_in[g] = holder[g];
    }
  }
  for (std::size_t s = 0; s < routes.node_of.size(); ++s) {
    const NodeId v = routes.node_of[s];
    const bool is_counted =
        !counted_in.empty() && source->group[s] != kNone && counted_in[source->group[s]] == v;
    if (v != kNone && !is_counted) gathered[v].add(column.text[s], column.number[s], how);
  }
  return gathered;
}

}  // namespace

DataTable summed_data(const DataTable& data, const DataRoutes& routes, const Graph* source) {
  DataTable shown{data.strings, {}};
  for (const DataColumn& column : data.columns) {
    DataColumn& copy = shown.columns.emplace_back(DataColumn{column.name, {}, {}});
    const std::vector<Gathered> gathered = gather(column, routes, source);
    // A copy of a node, such as its value beside it, must not add to the total of a cost.
    const bool is_cost = quantity_named(column.name).is_cost;
    for (std::size_t v = 0; v < gathered.size(); ++v) {
      const Gathered& all = gathered[v];
      if (all.numbers > 0) {
        copy.text.push_back(all.numbers == 1 ? all.text
                                             : shown.strings.intern(fmt::format("{:.12g}", all.total)));
        copy.number.push_back(all.total);
      } else if (routes.is_collapsed[v] != 0 || (is_cost && routes.node_of[routes.origin[v]] != kNone)) {
        copy.text.push_back(all.texts_differ ? kEmptyString : all.text);
        copy.number.push_back(std::nan(""));
      } else {
        copy.text.push_back(column.text[routes.origin[v]]);
        copy.number.push_back(column.number[routes.origin[v]]);
      }
    }
    if (column.group_text.empty()) continue;
    for (const GroupId g : routes.group_origin) {
      copy.group_text.push_back(g == kNone ? kEmptyString : column.group_text[g]);
      copy.group_number.push_back(g == kNone ? std::nan("") : column.group_number[g]);
    }
  }
  return shown;
}

}  // namespace opweave
