#include "core/views/steps.h"

#include <algorithm>
#include <limits>

#include "core/views/collapse.h"
#include "core/views/filter.h"
#include "core/views/redraw.h"
#include "core/views/roll.h"

namespace opweave {
namespace {

using Warn = std::function<void(const std::string&)>;

bool any(const std::vector<std::uint8_t>& selection) {
  return std::ranges::count(selection, 0) < std::ssize(selection);
}

View apply(const Graph& graph, const DataTable& data, const ViewStep& step, const Warn& warn) {
  const auto complain = [&](const std::string& problem) {
    if (warn) warn(step.text + ": " + problem);
  };
  const auto select = [&] {
    NodeFields fields(graph, &data);
    Selection nodes = select_nodes(step.query, fields);
    if (any(nodes)) return nodes;
    const std::string missing = missing_field(step.query, fields);
    const std::string problem = missing.empty() ? "no node matches" : missing;
    if (step.kind == ViewStep::Kind::kFocus) throw InputError(step.text + ": " + problem);
    complain(problem);
    return nodes;
  };
  const auto collapse = [&](const GroupSelection& groups) {
    if (!any(groups)) complain("there is no such group to collapse");
    return collapse_groups(graph, groups);
  };
  switch (step.kind) {
    case ViewStep::Kind::kRollRepeats: {
      const Repeats repeats = find_repeats(graph);
      if (repeats.list.empty()) complain("nothing repeats in this graph");
      return roll_repeats(graph, repeats);
    }
    case ViewStep::Kind::kCollapseDepth:
      return collapse(groups_at_depth(graph, std::max(step.number, 1)));
    case ViewStep::Kind::kCollapseGroups:
      return collapse(groups_within(graph, select()));
    case ViewStep::Kind::kHide:
      return hide_nodes(graph, select());
    case ViewStep::Kind::kFocus:
      return keep_nodes(graph, reach(graph, select(), Along::kEitherWay, step.number));
    case ViewStep::Kind::kCopyPerUser:
      return copy_per_user(graph, select());
    case ViewStep::Kind::kValueNodes:
      return add_value_nodes(graph);
    case ViewStep::Kind::kOpsOnEdges:
      break;
  }
  return label_edges_with_ops(graph);
}

}  // namespace

View make_view(const Graph& graph, const DataTable& data, std::span<const ViewStep> steps, const Warn& warn) {
  View view = apply(graph, data, steps.front(), warn);
  for (const ViewStep& step : steps.subspan(1))
    view = compose(view, apply(view.graph, data_for_view(data, view), step, warn));
  return view;
}

DataTable data_for_view(const DataTable& data, const View& view) {
  DataTable shown{data.strings, {}};
  for (const DataColumn& column : data.columns) {
    DataColumn& copy = shown.columns.emplace_back(DataColumn{column.name, {}, {}});
    for (std::size_t v = 0; v < view.origin.size(); ++v) {
      const bool is_group = view.collapsed_group[v] != kNone;
      copy.text.push_back(is_group ? kEmptyString : column.text[view.origin[v]]);
      copy.number.push_back(is_group ? std::numeric_limits<double>::quiet_NaN()
                                     : column.number[view.origin[v]]);
    }
  }
  return shown;
}

}  // namespace opweave
