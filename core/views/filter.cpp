#include "core/views/filter.h"

#include <algorithm>
#include <utility>

#include "core/views/view_builder.h"

namespace opweave {
namespace {

// For a hidden node, the kept values that reach it through hidden nodes alone, each as one of its edges.
// Sets are worked out in topological order and shared along chains, so a long hidden stretch is walked
// once. Only hidden cycles are searched again for each user.
class HiddenSources {
 public:
  HiddenSources(const Graph& graph, const Selection& hidden, std::int64_t most_edges)
      : graph_(graph),
        hidden_(hidden),
        most_edges_(most_edges),
        set_of_(graph.node_count(), kNone),
        seen_(graph.node_count(), kNone) {
    std::vector<EdgeId> waiting(graph.node_count());
    for (EdgeId e = 0; e < graph.edge_count(); ++e) waiting[graph.head[e]] += hidden[graph.tail[e]];
    std::vector<NodeId> ready;
    for (NodeId v = 0; v < graph.node_count(); ++v)
      if (hidden[v] != 0 && waiting[v] == 0) ready.push_back(v);
    while (!ready.empty()) {
      const NodeId v = ready.back();
      ready.pop_back();
      of(v);
      for (const EdgeId e : graph.uses_of(v))
        if (--waiting[graph.head[e]] == 0 && hidden[graph.head[e]] != 0) ready.push_back(graph.head[e]);
    }
  }

  // Valid until the next call.
  const std::vector<EdgeId>& of(NodeId v) {
    if (set_of_[v] == kNone) set_of_[v] = gather(v);
    return sets_[set_of_[v]];
  }

 private:
  std::int32_t gather(NodeId start) {
    std::vector<EdgeId> found;
    std::vector<std::int32_t> parts;
    seen_[start] = start;
    for (std::vector<NodeId> open{start}; !open.empty();) {
      const NodeId v = open.back();
      open.pop_back();
      for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e) {
        const NodeId tail = graph_.tail[e];
        spend(1);
        if (hidden_[tail] == 0) {
          found.push_back(e);
        } else if (set_of_[tail] != kNone) {
          if (set_of_[tail] != 0) parts.push_back(set_of_[tail]);
        } else if (std::exchange(seen_[tail], start) != start) {
          open.push_back(tail);
        }
      }
    }
    std::ranges::sort(parts);
    parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
    if (found.empty() && parts.size() <= 1) return parts.empty() ? 0 : parts[0];
    for (const std::int32_t part : parts) {
      spend(std::ssize(sets_[part]));
      found.insert(found.end(), sets_[part].begin(), sets_[part].end());
    }
    const auto value = [&](EdgeId e) { return std::pair(graph_.tail[e], graph_.result[e]); };
    std::ranges::stable_sort(found, {}, value);
    const auto same_value = [&](EdgeId a, EdgeId b) { return value(a) == value(b); };
    found.erase(std::unique(found.begin(), found.end(), same_value), found.end());
    sets_.push_back(std::move(found));
    return static_cast<std::int32_t>(sets_.size() - 1);
  }

  void spend(std::int64_t steps) {
    if ((steps_ += steps) > 2 * most_edges_)
      throw LimitError(
          "joining the edges through the hidden nodes passes the limit of 100,000,000 edges; hide fewer, or "
          "use --focus");
  }

  const Graph& graph_;
  const Selection& hidden_;
  std::int64_t most_edges_;
  std::vector<std::vector<EdgeId>> sets_{1};  // Set 0 is empty.
  std::vector<std::int32_t> set_of_;
  std::vector<NodeId> seen_;
  std::int64_t steps_ = 0;
};

}  // namespace

View keep_nodes(const Graph& graph, const Selection& kept) {
  ViewBuilder view(graph);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (kept[v] != 0) view.copy_node(v);
  for (EdgeId e = 0; e < graph.edge_count(); ++e)
    if (kept[graph.tail[e]] != 0 && kept[graph.head[e]] != 0) view.copy_edge(e);
  return std::move(view).finish();
}

View hide_nodes(const Graph& graph, const Selection& hidden, std::int64_t most_edges) {
  ViewBuilder view(graph);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (hidden[v] == 0) view.copy_node(v);
  HiddenSources sources(graph, hidden, most_edges);
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    if (hidden[graph.head[e]] != 0) continue;
    if (hidden[graph.tail[e]] == 0) {
      view.copy_edge(e);
      continue;
    }
    for (const EdgeId source : sources.of(graph.tail[e]))
      view.merge_edge(e, view.node_of(graph.tail[source]), view.node_of(graph.head[e]), graph.result[source],
                      graph.edge_attrs[e]);
  }
  return std::move(view).finish();
}

}  // namespace opweave
