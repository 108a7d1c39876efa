#include "core/views/totals.h"

#include <algorithm>
#include <cmath>

#include "core/query/fields.h"
#include "core/views/junction.h"

namespace opweave {
namespace {

// Attributes may hold anything, so counts stop at a bound that no sum of two can overflow.
constexpr std::int32_t kMostCounted = 1'000'000'000;

std::int32_t bounded(double count) {
  return static_cast<std::int32_t>(std::fmin(std::fmax(count, 0), kMostCounted));
}

}  // namespace

Totals& Totals::operator+=(const Totals& more) {
  is_plain = covers == 0 && more.is_plain;
  covers = std::min(covers + more.covers, kMostCounted);
  ops = std::min(ops + more.ops, kMostCounted);
  parameters += more.parameters;
  return *this;
}

std::string Totals::parameters_text() const {
  return std::to_string(static_cast<std::int64_t>(std::min(parameters, 1e18)));
}

std::vector<Totals> node_totals(const Graph& graph) {
  const bool may_be_folded =
      graph.strings.find("collapsed") != kEmptyString || graph.strings.find("covers") != kEmptyString;
  std::vector<Totals> totals(graph.node_count());
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (is_junction(graph, v)) continue;
    Totals& own = totals[v] = {1, graph.kind[v] == NodeKind::kOp ? 1 : 0};
    if (graph.kind[v] == NodeKind::kParameter)
      own.parameters = std::fmax(element_count(graph.strings[graph.type[v]]), 0);
    if (!may_be_folded) continue;
    const auto number = [&](std::string_view key) {
      return parse_number(graph.attr(graph.node_attrs[v], key));
    };
    if (number("covers") >= 1 || graph.attr(graph.node_attrs[v], "collapsed") == "true")
      own = {bounded(std::fmax(number("covers"), 1)),
             std::isnan(number("ops")) ? own.ops : bounded(number("ops")),
             std::fmax(number("parameters"), own.parameters), false};
  }
  return totals;
}

std::vector<Totals> group_totals(const Graph& graph, std::span<const Totals> of_node) {
  std::vector<Totals> totals(graph.group_count() + 1);
  const auto of_group = [&](GroupId g) -> Totals& { return g == kNone ? totals.back() : totals[g]; };
  for (NodeId v = 0; v < graph.node_count(); ++v) of_group(graph.group[v]) += of_node[v];
  for (GroupId g = graph.group_count(); g-- > 0;) of_group(graph.group_parent[g]) += totals[g];
  return totals;
}

std::vector<Totals> summed_totals(std::span<const Totals> of_source, std::span<const NodeId> node_of,
                                  NodeId node_count) {
  std::vector<Totals> totals(node_count);
  for (std::size_t s = 0; s < node_of.size(); ++s)
    if (node_of[s] != kNone) totals[node_of[s]] += of_source[s];
  return totals;
}

}  // namespace opweave
