#include "importers/profile/placement.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/costs/costs.h"
#include "core/error.h"

namespace opweave::profile {

void fail_other_model(const Trace& trace, const std::string& evidence) {
  throw InputError(trace.file + ": this is a trace of another model: " + evidence);
}

Events events_of(const Trace& trace, Event::Kind kind) {
  Events events;
  for (const Event& event : trace.events)
    if (event.kind == kind) events.push_back(&event);
  std::ranges::stable_sort(events, {}, [](const Event* event) {
    return std::pair{event->start, -event->duration};
  });
  return events;
}

std::vector<std::int32_t> find_parents(const Events& events) {
  std::vector<std::int32_t> parent(events.size());
  std::unordered_map<StringId, std::int32_t> latest;  // Per thread.
  for (std::int32_t i = 0; i < std::ssize(events); ++i) {
    const Event& event = *events[i];
    std::int32_t around = std::exchange(latest.try_emplace(event.thread, kNone).first->second, i);
    // Ends are rounded, so the middle decides.
    while (around != kNone && event.start + event.duration / 2 >= events[around]->end())
      around = parent[around];
    parent[i] = around;
  }
  return parent;
}

std::vector<double> own_times(const Events& events, const std::vector<std::int32_t>& parent) {
  std::vector<double> times(events.size());
  for (std::size_t i = 0; i < events.size(); ++i) {
    times[i] = events[i]->duration;
    if (parent[i] != kNone) times[parent[i]] = std::max(times[parent[i]] - times[i], 0.0);
  }
  return times;
}

std::vector<NodeId> ops_by_name(const Trace& trace, const Graph& graph) {
  std::vector<NodeId> nodes(trace.strings.size(), kNone);
  for (NodeId v = graph.node_count(); v-- > 0;)
    if (graph.kind[v] == NodeKind::kOp) nodes[trace.strings.find(graph.strings[graph.name[v]])] = v;
  nodes[kEmptyString] = kNone;
  return nodes;
}

std::vector<std::int32_t> count_off_runs(std::span<const Event* const> events) {
  // An op may launch several kernels in a row.
  const auto is_new = [&](std::size_t i) { return i == 0 || events[i]->name != events[i - 1]->name; };
  std::unordered_map<StringId, std::int32_t> visits;
  for (std::size_t i = 0; i < events.size(); ++i) visits[events[i]->name] += is_new(i);
  std::map<std::int32_t, std::int32_t> ops_with;
  for (const auto& entry : visits) ++ops_with[entry.second];
  // Those in loops run more often, and a few in branches less.
  const auto usual = std::ranges::find_if(
      ops_with, [&](const auto& entry) { return 20 * entry.second >= std::ssize(visits); });
  const auto first = std::ranges::find_if(events, [&](const Event* event) {
    return usual == ops_with.end() || visits[event->name] == usual->first;
  });
  std::vector<std::int32_t> runs(events.size());
  for (std::int32_t i = 0, begun = 0; i < std::ssize(events); ++i) {
    begun += usual != ops_with.end() && events[i]->name == (*first)->name && is_new(i);
    runs[i] = std::max(begun - 1, 0);
  }
  return runs;
}

std::vector<double> shares_of(std::span<const NodeId> nodes, const Analyses& graph) {
  // Moving an element takes about as long as a few operations on it.
  constexpr double kFlopsPerElement = 4;
  const Flow& flow = graph.flow();
  const Costs& costs = graph.costs();
  std::vector<double> shares;
  double total = 0;
  for (const NodeId v : nodes) {
    const double elements =
        flow.is_plumbing[v] != 0 && flow.original[v] == v ? 0 : std::fmax(flow.elements(v), 0);
    total +=
        shares.emplace_back(1 + std::fmax(costs.flops[v], 0) + kFlopsPerElement * std::fmin(elements, 1e18));
  }
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace opweave::profile
