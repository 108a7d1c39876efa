#include "core/views/bridges.h"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "core/layout/indexing.h"

namespace opweave {
namespace {

// Both methods below give up beyond this, which keeps them linear.
constexpr std::int64_t kStepsPerEdge = 64;

// Per edge at a hidden node: the first such edge that carries the same value. A hidden node has one value.
std::vector<EdgeId> name_values(const Graph& graph, const Selection& hidden) {
  std::vector<EdgeId> value(graph.edge_count(), kNone);
  std::map<std::int32_t, EdgeId> of_result;
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    of_result.clear();
    for (const EdgeId e : graph.uses_of(v))
      if (hidden[v] != 0 || hidden[graph.head[e]] != 0)
        value[e] = of_result.try_emplace(hidden[v] != 0 ? 0 : graph.result[e], e).first->second;
  }
  return value;
}

// Per hidden node that is the first of its region: the edges at the region's nodes.
Buckets edges_of_regions(const Graph& graph, const Selection& hidden) {
  DisjointSets regions(graph.node_count());
  for (EdgeId e = 0; e < graph.edge_count(); ++e)
    if (hidden[graph.tail[e]] != 0 && hidden[graph.head[e]] != 0) regions.join(graph.tail[e], graph.head[e]);
  std::vector<NodeId> region(graph.node_count(), kNone);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (hidden[v] != 0) region[v] = regions.find(v);
  return {graph.node_count(), graph.edge_count(),
          [&](EdgeId e) { return std::max(region[graph.tail[e]], region[graph.head[e]]); }};
}

// Bridges whole regions, by a search back from each edge that leaves one.
class RegionSearch {
 public:
  RegionSearch(const Graph& graph, const Selection& hidden, const std::vector<EdgeId>& value)
      : graph_(graph),
        hidden_(hidden),
        value_(value),
        node_seen_(graph.node_count(), kNone),
        value_seen_(graph.edge_count(), kNone) {}

  // Returns how many different bridges it has added. Adds none and returns kNone if they are more than
  // `most`, or take too long to find.
  std::int64_t bridge(std::span<const EdgeId> region, std::int64_t most, std::vector<Bridge>& bridges) {
    const std::size_t before = bridges.size();
    steps_left_ = kStepsPerEdge * std::ssize(region);
    different_ = 0;
    NodeId user = kNone;
    for (const EdgeId last : region) {
      if (hidden_[graph_.head[last]] != 0) continue;
      if (std::exchange(user, graph_.head[last]) != user) first_search_of_user_ = search_ + 1;
      search_from(last, bridges);
      if (different_ > most || steps_left_ < 0) {
        bridges.resize(before);
        return kNone;
      }
    }
    return different_;
  }

 private:
  void search_from(EdgeId last, std::vector<Bridge>& bridges) {
    node_seen_[graph_.tail[last]] = ++search_;
    for (open_.assign(1, graph_.tail[last]); !open_.empty();) {
      const NodeId v = open_.back();
      open_.pop_back();
      for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e, --steps_left_) {
        if (const NodeId tail = graph_.tail[e]; hidden_[tail] != 0) {
          if (std::exchange(node_seen_[tail], search_) != search_) open_.push_back(tail);
        } else if (const int seen = std::exchange(value_seen_[value_[e]], search_); seen != search_) {
          bridges.push_back({e, last});
          different_ += seen < first_search_of_user_ ? 1 : 0;
        }
      }
    }
  }

  const Graph& graph_;
  const Selection& hidden_;
  const std::vector<EdgeId>& value_;
  std::vector<int> node_seen_, value_seen_;  // The last search that met it.
  std::vector<NodeId> open_;
  int search_ = 0, first_search_of_user_ = 0;
  std::int64_t steps_left_ = 0, different_ = 0;
};

// Bridges single nodes, as Gaussian elimination does in a sparse matrix. Those with the least product of
// operands and users go first (Markowitz's rule), so that a long chain shrinks evenly and cheaply.
class Elimination {
 public:
  Elimination(const Graph& graph, const Selection& hidden, const std::vector<EdgeId>& value)
      : graph_(graph), hidden_(hidden), value_(value), nodes_(graph.node_count()) {}

  // `edges` are those of whole regions.
  void run(std::span<const EdgeId> edges, std::int64_t spare, Bridges& result) {
    known_.reserve(2 * edges.size());
    spare_ = std::min<std::int64_t>(spare, std::ssize(edges)) + std::ssize(edges);
    for (const EdgeId e : edges) add({e, e});
    for (NodeId v = 0; v < graph_.node_count(); ++v)
      if (nodes_[v].operands + nodes_[v].users > 0) enqueue(v);
    for (std::int64_t steps_left = kStepsPerEdge * std::ssize(edges); steps_left > 0;) {
      const NodeId v = dequeue();
      if (v == kNone) break;
      const std::int64_t removed = nodes_[v].operands + nodes_[v].users, added = nodes_[v].product();
      if (added > removed + std::min(removed, spare_)) continue;
      steps_left -= added;
      eliminate(v);
    }
    result.list.insert(result.list.end(), finished_.begin(), finished_.end());
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      Node& node = nodes_[v];
      if (node.is_gone || node.operands + node.users == 0) continue;
      result.junctions[v] = 1;
      for (const Bridge bridge : node.in)
        if (is_live(bridge)) result.list.push_back(bridge);
      for (const Bridge bridge : node.out)
        if (hidden_[head_of(bridge)] == 0) result.list.push_back(bridge);
    }
  }

 private:
  // Only those of hidden nodes are filled in.
  struct Node {
    std::vector<Bridge> in, out;           // Also those whose other end is gone.
    std::int32_t operands = 0, users = 0;  // Without those.
    int queue = kNone;
    bool is_gone = false;

    [[nodiscard]] std::int64_t product() const { return std::int64_t{operands} * users; }
  };

  [[nodiscard]] NodeId tail_of(Bridge bridge) const { return graph_.tail[bridge.first]; }
  [[nodiscard]] NodeId head_of(Bridge bridge) const { return graph_.head[bridge.last]; }
  [[nodiscard]] bool is_live(Bridge bridge) const {
    return !nodes_[tail_of(bridge)].is_gone && !nodes_[head_of(bridge)].is_gone;
  }

  void add(Bridge bridge) {
    const NodeId tail = tail_of(bridge), head = head_of(bridge);
    if (tail == head && hidden_[tail] != 0) return;
    if (!known_.insert(std::int64_t{value_[bridge.first]} * graph_.node_count() + head).second) return;
    --spare_;
    if (hidden_[tail] != 0) {
      nodes_[tail].out.push_back(bridge);
      ++nodes_[tail].users;
    }
    if (hidden_[head] != 0) {
      nodes_[head].in.push_back(bridge);
      ++nodes_[head].operands;
    }
    if (hidden_[tail] == 0 && hidden_[head] == 0) finished_.push_back(bridge);
  }

  void eliminate(NodeId v) {
    std::vector<Bridge> in = std::move(nodes_[v].in), out = std::move(nodes_[v].out);
    for (std::vector<Bridge>* side : {&in, &out})
      std::erase_if(*side, [&](Bridge bridge) { return !is_live(bridge); });
    nodes_[v].is_gone = true;
    spare_ += std::ssize(in) + std::ssize(out);
    for (const Bridge from : in)
      for (const Bridge to : out) add({from.first, to.last});
    for (const Bridge from : in) {
      if (hidden_[tail_of(from)] == 0) continue;
      --nodes_[tail_of(from)].users;
      enqueue(tail_of(from));
    }
    for (const Bridge to : out) {
      if (hidden_[head_of(to)] == 0) continue;
      --nodes_[head_of(to)].operands;
      enqueue(head_of(to));
    }
  }

  // There is a queue for each power of two. An entry counts only if the node still names that queue.
  void enqueue(NodeId v) {
    const auto queue = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(nodes_[v].product())));
    if (std::exchange(nodes_[v].queue, queue) != queue) queues_[queue].push_back(v);
  }

  NodeId dequeue() {
    for (int queue = 0; queue < std::ssize(queues_); ++queue) {
      while (!queues_[queue].empty()) {
        const NodeId v = queues_[queue].front();
        queues_[queue].pop_front();
        if (nodes_[v].queue != queue) continue;
        nodes_[v].queue = kNone;
        return v;
      }
    }
    return kNone;
  }

  const Graph& graph_;
  const Selection& hidden_;
  const std::vector<EdgeId>& value_;
  std::vector<Node> nodes_;
  std::vector<Bridge> finished_;            // Between kept nodes.
  std::unordered_set<std::int64_t> known_;  // The value and the head of every bridge so far.
  std::array<std::deque<NodeId>, 64> queues_;
  std::int64_t spare_ = 0;
};

}  // namespace

Bridges find_bridges(const Graph& graph, const Selection& hidden, std::int64_t spare) {
  const std::vector<EdgeId> value = name_values(graph, hidden);
  const Buckets regions = edges_of_regions(graph, hidden);
  Bridges bridges{{}, Selection(graph.node_count())};
  std::vector<EdgeId> left_over;
  RegionSearch search(graph, hidden, value);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const std::int64_t edges = std::ssize(regions[v]);
    const std::int64_t added = search.bridge(regions[v], edges + std::min(edges, spare), bridges.list);
    if (added == kNone)
      left_over.insert(left_over.end(), regions[v].begin(), regions[v].end());
    else
      spare -= added - edges;
  }
  if (!left_over.empty()) Elimination(graph, hidden, value).run(left_over, spare, bridges);
  std::ranges::sort(bridges.list, {}, [&](Bridge bridge) {
    return std::tuple(bridge.last, graph.tail[bridge.first], graph.result[bridge.first]);
  });
  return bridges;
}

}  // namespace opweave
