#include "core/costs/measures.h"

#include <algorithm>
#include <cmath>

#include "core/analysis/analyses.h"
#include "core/analysis/phases.h"
#include "core/costs/costs.h"
#include "core/costs/memory.h"

namespace opweave {
namespace {

std::vector<double> measure_source(Measure measure, const Analyses& source) {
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

Combine combine_for(std::string_view name) {
  return name == "value_min"                                                       ? Combine::kLeast
         : name == "value_max" || name == "live_bytes" || name == "old_live_bytes" ? Combine::kGreatest
                                                                                   : Combine::kSum;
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
