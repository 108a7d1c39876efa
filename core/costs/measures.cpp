#include "core/costs/measures.h"

#include <algorithm>
#include <cmath>

#include "core/analysis/analyses.h"
#include "core/analysis/phases.h"
#include "core/costs/costs.h"
#include "core/costs/memory.h"

namespace opweave {
namespace {

std::vector<double> stated(Measure measure, const Graph& graph) {
  const std::string key = std::string(kStatedPrefix).append(kMeasureNames[static_cast<std::size_t>(measure)]);
  std::vector<double> values;
  values.reserve(graph.node_count());
  for (const AttrListId attrs : graph.node_attrs) values.push_back(parse_number(graph.attr(attrs, key)));
  return values;
}

std::vector<double> measure_source(Measure measure, const Analyses& source) {
  if (std::ranges::count(kStatedMeasures, measure) > 0 && states_costs(source.graph()))
    return stated(measure, source.graph());
  switch (measure) {
    case Measure::kFlops:
      return source.costs().flops;
    case Measure::kMatmulFlops:
      return source.costs().matmul_flops;
    case Measure::kParameters:
      return source.phases().parameters;
    case Measure::kLiveBytes:
      return source.memory().live_bytes;
    default:
      break;
  }
  std::vector<double> values(source.graph().node_count());
  if (measure == Measure::kUncounted) {
    std::ranges::transform(source.costs().flops, values.begin(),
                           [](double flops) { return std::isnan(flops) ? 1 : 0; });
  } else {
    const ValueTypes& types = source.flow().types;
    for (NodeId v = 0; v < std::ssize(values); ++v) values[v] = types.bytes(v);
  }
  return values;
}

}  // namespace

bool states_costs(const Graph& graph) {
  // A node has this one even where nothing can be counted.
  return graph.strings.find(std::string(kStatedPrefix) + "uncounted") != kEmptyString;
}

Quantity quantity_named(std::string_view name) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  if (is_profile_column(name)) return {.unit = Unit::kMicroseconds, .is_cost = true};
  if (is_one_of({"flops", "flops_change"}) || name.ends_with("_flops"))
    return {.unit = Unit::kFlops, .is_cost = true};
  if (is_one_of({"time", "uncounted", "old_ops", "new_ops", "ops_change"}) || name.ends_with("flops"))
    return {.is_cost = true};
  if (is_one_of({"live_bytes", "old_live_bytes"})) return {Unit::kBytes, Combine::kGreatest};
  if (name == "bytes" || name.ends_with("live_bytes")) return {Unit::kBytes};
  if (name == "value_min") return {.combine = Combine::kLeast};
  if (name == "value_max") return {.combine = Combine::kGreatest};
  return {};
}

double combined(Combine how, double a, double b) {
  if (how != Combine::kSum) return how == Combine::kLeast ? std::fmin(a, b) : std::fmax(a, b);
  return std::isnan(a) ? b : std::isnan(b) ? a : a + b;
}

std::vector<double> measure_nodes(Measure measure, const Graph& graph, const Provenance& provenance) {
  std::vector<double> of_source = measure_source(measure, *provenance.source);
  if (provenance.origin.empty()) return of_source;
  const Flow& flow = provenance.source->flow();
  const Combine how = combine_for(kMeasureNames[static_cast<std::size_t>(measure)]);
  std::vector<double> values(graph.node_count(), std::nan(""));
  std::vector<std::uint8_t> has_unknown(values.size()), has_members(values.size());
  for (NodeId s = 0; s < std::ssize(provenance.node_of); ++s) {
    const NodeId v = provenance.node_of[s];
    // A tuple or a call only passes on values that others have made.
    if (v == kNone || (measure == Measure::kBytes && flow.is_plumbing[s] != 0)) continue;
    has_members[v] = 1;
    has_unknown[v] |= std::isnan(of_source[s]);
    values[v] = combined(how, values[v], of_source[s]);
  }
  const ValueTypes types(graph);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (has_unknown[v] != 0 && values[v] == 0) values[v] = std::nan("");
    if (has_members[v] == 0 && measure == Measure::kBytes) values[v] = types.bytes(v);
  }
  return values;
}

}  // namespace opweave
