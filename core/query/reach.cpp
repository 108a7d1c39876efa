#include "core/query/reach.h"

namespace opweave {

Selection reach(const Graph& graph, Selection from, Along along, int steps) {
  std::vector<NodeId> queue = nodes_of(from);
  const auto add = [&](NodeId v) {
    if (!from[v]) queue.push_back(v);
    from[v] = 1;
  };
  for (std::size_t next = 0; steps > 0 && next < queue.size(); --steps) {
    for (const std::size_t end = queue.size(); next < end; ++next) {
      const NodeId v = queue[next];
      if (along != Along::kDownstream)
        for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e) add(graph.tail[e]);
      if (along != Along::kUpstream)
        for (const EdgeId e : graph.uses_of(v)) add(graph.head[e]);
    }
  }
  return from;
}

Selection between(const Graph& graph, const Selection& one, const Selection& other) {
  Selection result = reach(graph, one, Along::kDownstream);
  const Selection before_other = reach(graph, other, Along::kUpstream);
  const Selection after_other = reach(graph, other, Along::kDownstream);
  const Selection before_one = reach(graph, one, Along::kUpstream);
  for (std::size_t v = 0; v < result.size(); ++v)
    result[v] = (result[v] & before_other[v]) | (after_other[v] & before_one[v]);
  return result;
}

std::vector<NodeId> nodes_of(const Selection& selection) {
  std::vector<NodeId> nodes;
  for (std::size_t v = 0; v < selection.size(); ++v)
    if (selection[v]) nodes.push_back(static_cast<NodeId>(v));
  return nodes;
}

}  // namespace opweave
