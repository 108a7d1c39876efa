#include "core/query/loop_trips.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "core/analysis/analyses.h"
#include "core/analysis/flow.h"

namespace opweave {
namespace {

// Per group: the innermost group around it, itself included, that is the body of a loop.
std::vector<GroupId> innermost_loops(const Graph& graph) {
  std::unordered_map<AttrListId, bool> is_loop{{0, false}};
  std::vector<GroupId> loop(graph.group_count());
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    const AttrListId attrs = graph.group_attrs[g];
    const auto [known, is_new] = is_loop.try_emplace(attrs);
    if (is_new) known->second = verb_of(graph.attr(attrs, "body_of")) == Verb::kLoop;
    loop[g] = known->second ? g : graph.group_parent[g] == kNone ? kNone : loop[graph.group_parent[g]];
  }
  return loop;
}

}  // namespace

std::vector<std::int64_t> trips_of_groups(const Graph& graph, Provenance provenance) {
  std::vector<std::int64_t> trips(graph.group_count());
  const std::vector<GroupId> loop_around = innermost_loops(graph);
  if (std::ranges::count(loop_around, kNone) == graph.group_count()) return trips;
  std::optional<Flow> own;
  const Flow& flow = provenance.source != nullptr ? provenance.source->flow() : own.emplace(graph);
  std::vector<bool> is_known(graph.group_count());
  const auto around = [&](GroupId g) { return g == kNone ? kNone : loop_around[g]; };
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    GroupId g = around(graph.group[v]);
    // A collapsed group's origin may lie in further loops.
    if (g == kNone || is_known[g] || graph.attr(graph.node_attrs[v], "collapsed") == "true") continue;
    for (std::int32_t loop = flow.loop_of(provenance.origin.empty() ? v : provenance.origin[v]);
         loop != kNone && g != kNone && !is_known[g]; loop = flow.loops[loop].parent) {
      const StringId name = flow.graph.group_name[flow.loops[loop].group];
      if (flow.graph.strings[name] != graph.strings[graph.group_name[g]]) continue;
      trips[g] = flow.loops[loop].trips;
      is_known[g] = true;
      g = around(graph.group_parent[g]);
    }
  }
  return trips;
}

}  // namespace opweave
