#include "core/diff/cycles.h"

#include <array>
#include <utility>

#include "core/buckets.h"

namespace opweave {
namespace {

using Arc = std::array<NodeId, 2>;

// Per node: whether it lies on a cycle. Kosaraju's method.
std::vector<std::uint8_t> find_cyclic(NodeId nodes, const std::vector<Arc>& arcs) {
  const auto count = static_cast<int>(arcs.size());
  const Buckets out(nodes, count, [&](int a) { return arcs[a][0]; }),
      in(nodes, count, [&](int a) { return arcs[a][1]; });
  std::vector<std::uint8_t> is_open(nodes), is_cyclic(nodes);
  std::vector<NodeId> finished, component;
  std::vector<std::pair<NodeId, std::size_t>> path;
  for (NodeId start = 0; start < nodes; ++start) {
    if (std::exchange(is_open[start], 1) == 0) path.emplace_back(start, 0);
    while (!path.empty()) {
      auto& [v, done] = path.back();
      if (done == out[v].size()) {
        finished.push_back(v);
        path.pop_back();
      } else if (const NodeId next = arcs[out[v][done++]][1]; std::exchange(is_open[next], 1) == 0) {
        path.emplace_back(next, 0);
      }
    }
  }
  for (auto root = finished.rbegin(); root != finished.rend(); ++root) {
    component.assign(std::exchange(is_open[*root], 0), *root);
    for (std::size_t i = 0; i < component.size(); ++i)
      for (const int a : in[component[i]])
        if (std::exchange(is_open[arcs[a][0]], 0) != 0) component.push_back(arcs[a][0]);
    for (const NodeId v : component) is_cyclic[v] = component.size() > 1;
  }
  return is_cyclic;
}

// All edges but those that close a cycle of the graph's own.
template <class Number>
void add_arcs(const Flow& flow, Number number, std::vector<Arc>& arcs) {
  const Graph& graph = flow.graph;
  std::vector<std::uint8_t> is_passed(graph.node_count());
  for (const NodeId v : flow.order) {
    for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e)
      if (is_passed[graph.tail[e]] != 0) arcs.push_back({number(graph.tail[e]), number(v)});
    is_passed[v] = 1;
  }
}

}  // namespace

void part_cycles(const Flow& old_flow, const Flow& new_flow, DiffSide& old_side, DiffSide& new_side) {
  const NodeId news = new_side.graph.node_count();
  for (const bool parts_products : {false, true}) {
    std::vector<Arc> arcs;
    add_arcs(
        new_flow, [](NodeId v) { return v; }, arcs);
    add_arcs(
        old_flow, [&](NodeId v) { return old_side.partner[v] == kNone ? news + v : old_side.partner[v]; },
        arcs);
    const std::vector<std::uint8_t> is_cyclic = find_cyclic(news + old_side.graph.node_count(), arcs);
    for (NodeId v = 0; v < news; ++v)
      if (is_cyclic[v] != 0 && new_side.partner[v] != kNone &&
          (parts_products || !is_linear(new_flow.verb[v])))
        old_side.partner[std::exchange(new_side.partner[v], kNone)] = kNone;
  }
}

}  // namespace opweave
