#include "app/bench/edits.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <utility>

#include "core/graph_builder.h"

namespace opweave {
namespace {

enum class Edit : std::uint8_t { kNothing, kChangeOp, kInsert, kRemove, kMoveEdge };

std::vector<Edit> choose_edits(const Graph& graph, int count, std::mt19937& random) {
  std::vector<Edit> edits(graph.node_count());
  while (count > 0) {
    const auto v = static_cast<NodeId>(random() % graph.node_count());
    const bool has_operands = graph.first_operand[v] < graph.first_operand[v + 1];
    if (graph.kind[v] != NodeKind::kOp || !has_operands || edits[v] != Edit::kNothing) continue;
    edits[v] = static_cast<Edit>(1 + random() % 4);
    --count;
  }
  return edits;
}

Graph shuffled(const Graph& graph, std::mt19937& random) {
  std::vector<NodeId> order(graph.node_count()), place(graph.node_count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  GraphBuilder builder(graph);
  for (const NodeId v : order)
    place[v] = builder.add_node(
        {graph.op[v], graph.name[v], graph.type[v], graph.kind[v], kNone, graph.node_attrs[v]});
  for (EdgeId e = 0; e < graph.edge_count(); ++e)
    builder.add_edge(place[graph.tail[e]], place[graph.head[e]], graph.result[e]);
  return std::move(builder).finish();
}

}  // namespace

Graph edit_graph(const Graph& graph, const EditOptions& options) {
  std::mt19937 random(options.seed);
  const std::vector<Edit> edits = choose_edits(graph, options.edits, random);
  GraphBuilder builder(graph);
  const auto new_name = [&] { return builder.intern("v" + std::to_string(random())); };
  std::vector<NodeId> copy(graph.node_count());
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const EdgeId first = graph.first_operand[v];
    NodeId first_source = first < graph.first_operand[v + 1] ? copy[graph.tail[first]] : kNone;
    if (edits[v] == Edit::kRemove) {
      copy[v] = first_source;
      continue;
    }
    if (edits[v] == Edit::kInsert) {
      const NodeId inserted = builder.add_node({builder.intern("inserted"), new_name()});
      builder.add_edge(std::exchange(first_source, inserted), inserted);
    }
    if (const NodeId earlier = builder.graph().node_count(); edits[v] == Edit::kMoveEdge && earlier > 1)
      first_source = static_cast<NodeId>((first_source + 1 + random() % (earlier - 1)) % earlier);
    const StringId op = edits[v] == Edit::kChangeOp ? builder.intern("changed") : graph.op[v];
    copy[v] = builder.add_node({op, new_name(), graph.type[v], graph.kind[v], kNone, graph.node_attrs[v]});
    for (EdgeId e = first; e < graph.first_operand[v + 1]; ++e)
      builder.add_edge(e == first ? first_source : copy[graph.tail[e]], copy[v], graph.result[e]);
  }
  Graph edited = std::move(builder).finish();
  return options.shuffle ? shuffled(edited, random) : std::move(edited);
}

}  // namespace opweave
