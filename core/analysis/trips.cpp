#include "core/analysis/trips.h"

#include <algorithm>
#include <cmath>

#include "core/query/fields.h"

namespace opweave {
namespace {

// XLA writes `"known_trip_count":{"n":"32"}`.
double known_trip_count(std::string_view config) {
  const std::size_t key = config.find("known_trip_count");
  const std::size_t start = key == config.npos ? key : config.find_first_of("0123456789", key);
  if (start == config.npos) return std::nan("");
  return parse_number(config.substr(start, config.find_first_not_of("0123456789", start) - start));
}

// In the flow a counter is its first value, so the condition compares two constants, and the body adds one to
// the first.
double counted_trips(const Flow& flow, NodeId condition) {
  const Graph& graph = flow.graph;
  const std::span<const NodeId> sides = flow.operands(condition);
  const std::string_view op = graph.strings[graph.op[condition]];
  const auto is_less = [&](const Attr& attr) {
    return graph.strings[attr.value].find("LT") != std::string_view::npos;
  };
  if (sides.size() != 2 ||
      !(op == "lt" ||
        (op.ends_with("compare") && std::ranges::any_of(graph.attrs(graph.node_attrs[condition]), is_less))))
    return std::nan("");
  constexpr std::size_t kMostUsers = 4096;
  const std::span<const NodeId> users = flow.users(sides[0]);
  const auto is_inside = [&](NodeId v) { return flow.loop_of(v) == flow.loop_of(condition); };
  for (const NodeId user : users.first(std::min(users.size(), kMostUsers))) {
    if (flow.verb[user] != Verb::kAdd || !is_inside(user) || flow.operands(user).size() != 2 ||
        std::ranges::any_of(flow.users(user), is_inside))
      continue;
    const double step = flow.constant_value(flow.operands(user)[flow.operands(user)[0] == sides[0] ? 1 : 0]);
    if (step > 0) return std::ceil((flow.constant_value(sides[1]) - flow.constant_value(sides[0])) / step);
  }
  return std::nan("");
}

double trips_of(const Flow& flow, const Loop& loop, NodeId holder, std::span<const NodeId> results) {
  const Graph& graph = flow.graph;
  if (holder == kNone) return parse_number(graph.attr(graph.group_attrs[loop.group], "times"));
  const AttrListId attrs = graph.node_attrs[holder];
  const std::string_view op = graph.strings[graph.op[holder]];
  double trips = std::fmax(parse_number(graph.attr(attrs, "length")),
                           known_trip_count(graph.attr(attrs, "backend_config")));
  if (op == "Loop" && !results.empty()) trips = flow.constant_value(results.front());
  if (const ValueType& last = flow.types.of(holder, flow.types.result_count(holder) - 1);
      op == "Scan" && !last.dimensions.empty() && !results.empty() &&
      last.rank() > flow.types.rank(results.back()))
    trips = static_cast<double>(last.dimensions[0].size.value_or(0));
  for (const NodeId result : results)
    if (std::isnan(trips)) trips = counted_trips(flow, result);
  return trips;
}

}  // namespace

std::int64_t count_trips(const Flow& flow, const Loop& loop, NodeId holder, std::span<const NodeId> results) {
  const double trips = trips_of(flow, loop, holder, results);
  return trips >= 1 && trips < 1e15 ? static_cast<std::int64_t>(trips) : 0;
}

}  // namespace opweave
