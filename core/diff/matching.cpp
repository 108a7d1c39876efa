// Matching starts at nodes whose surroundings are unique in both graphs, and spreads along edges. It sweeps
// from the inputs down, and a doubtful candidate waits until the sweep is some layers past it, so that the
// nodes round an edit are paired before those in it. That matters in an unrolled network, where one wrong
// pair would shift everything after it by a step. When no candidate is left it tries, in turn: to pair like
// neighbours in order, to start anew, and to pair unlike nodes that have the same neighbours.
#include "core/diff/matching.h"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <limits>
#include <queue>
#include <span>
#include <tuple>

#include "core/hash.h"

namespace opweave {
namespace {

struct Pair {
  NodeId old_node = kNone, new_node = kNone;
};

struct Neighbour {
  NodeId node;
  std::int32_t slot;  // Of the edge among its head's operands; in a search, the distance.
  std::uint64_t key = 0;
};
using Neighbours = std::vector<Neighbour>;

enum class Key : std::uint8_t { kSlotAndSurroundings, kSlotAndLabel, kLabel, kSlotAndOp };
constexpr std::array kKeys{Key::kSlotAndSurroundings, Key::kSlotAndLabel, Key::kLabel, Key::kSlotAndOp};

// In layers of the sweep.
constexpr int kWaitPerDoubt = 4, kWaitOnConflict = 32, kWaitToStepOver = 64;
constexpr std::size_t kHubDegree = 48;

enum class Task : std::uint8_t { kPair, kPairAnyway, kStepOver };

struct Candidate {
  std::int32_t turn;
  Pair pair;
  Task task;

  bool operator<(const Candidate& other) const {
    return std::tie(other.turn, other.pair.old_node, other.pair.new_node, other.task) <
           std::tie(turn, pair.old_node, pair.new_node, task);
  }
};

// The longest path to each node. Where there are cycles, the first node that still waits is let through.
std::vector<std::int32_t> depths_of(const Graph& graph) {
  std::vector<std::int32_t> depth(graph.node_count()), waiting(graph.node_count());
  std::vector<NodeId> ready;
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if ((waiting[v] = graph.first_operand[v + 1] - graph.first_operand[v]) == 0) ready.push_back(v);
  for (NodeId unfinished = 0; true; ready.push_back(unfinished), waiting[unfinished] = 0) {
    while (!ready.empty()) {
      const NodeId v = ready.back();
      ready.pop_back();
      for (const EdgeId e : graph.uses_of(v)) {
        const NodeId head = graph.head[e];
        if (waiting[head] == 0) continue;
        depth[head] = std::max(depth[head], depth[v] + 1);
        if (--waiting[head] == 0) ready.push_back(head);
      }
    }
    while (unfinished < graph.node_count() && waiting[unfinished] == 0) ++unfinished;
    if (unfinished == graph.node_count()) return depth;
  }
}

std::uint64_t surroundings(const Signature& s) { return hash_pair(s.above, s.below); }

class Matcher {
 public:
  Matcher(DiffSide& old_side, DiffSide& new_side, bool ordered)
      : old_(old_side), new_(new_side), ordered_(ordered), depth_(depths_of(old_side.graph)) {}

  void match() {
    for (NodeId v = 0; v < old_.graph.node_count(); ++v)
      if (old_.partner[v] != kNone) spread({v, old_.partner[v]}, false);
    seed_with_unique_nodes();
    settle();
    restart([](const DiffSide& side, NodeId v) { return surroundings(side.signature[v]); });
    restart(
        [](const DiffSide& side, NodeId v) { return is_interface(side, v) ? side.signature[v].label : 0; });
    restart([](const DiffSide& side, NodeId v) { return is_interface(side, v) ? side.signature[v].op : 0; });
    // In a small graph, edits can reach every node's surroundings.
    if (std::ranges::all_of(old_.partner, [](NodeId partner) { return partner == kNone; }))
      restart([](const DiffSide& side, NodeId v) { return side.signature[v].label; });
    for (NodeId v = 0; v < old_.graph.node_count(); ++v) {
      if (old_.partner[v] != kNone) continue;
      if (const NodeId partner = partner_by_neighbours(v); partner != kNone && is_open({v, partner}))
        accept({v, partner});
      settle();
    }
  }

 private:
  static std::uint64_t zone_of(const DiffSide& side, NodeId v) {
    return side.zone.empty() ? 0 : side.zone[v];
  }

  static bool is_interface(const DiffSide& side, NodeId v) {
    const NodeKind kind = side.graph.kind[v];
    return kind == NodeKind::kInput || kind == NodeKind::kOutput || kind == NodeKind::kParameter;
  }

  void seed_with_unique_nodes() {
    constexpr NodeId kMany = -2;
    struct Entry {
      std::uint32_t check = 0;
      Pair pair;
    };
    std::vector<Entry> table(std::bit_ceil(3 * static_cast<std::size_t>(old_.graph.node_count()) / 2 + 2));
    const auto entry_of = [&](const Signature& signature) -> Entry& {
      const std::uint64_t hash = surroundings(signature);
      const auto check = static_cast<std::uint32_t>(hash >> 32);
      std::size_t at = hash & (table.size() - 1);
      while (table[at].pair.old_node != kNone && table[at].check != check) at = (at + 1) & (table.size() - 1);
      table[at].check = check;
      return table[at];
    };
    for (NodeId v = 0; v < old_.graph.node_count(); ++v) {
      NodeId& node = entry_of(old_.signature[v]).pair.old_node;
      node = node == kNone ? v : kMany;
    }
    for (NodeId v = 0; v < new_.graph.node_count(); ++v) {
      Pair& pair = entry_of(new_.signature[v]).pair;
      if (pair.old_node != kNone) pair.new_node = pair.new_node == kNone ? v : kMany;
    }
    for (const Entry& entry : table)
      if (entry.pair.old_node >= 0 && entry.pair.new_node >= 0) propose(entry.pair, 1);
  }

  // Pairs the unmatched nodes with equal keys in order, one at a time. Key 0 takes no part.
  template <typename KeyOf>
  void restart(KeyOf key_of) {
    const auto unmatched = [&](const DiffSide& side) {
      Neighbours nodes;
      for (NodeId v = 0; v < side.graph.node_count(); ++v)
        if (side.partner[v] == kNone && key_of(side, v) != 0)
          nodes.push_back({v, 0, key_of(side, v) + zone_of(side, v)});
      return nodes;
    };
    Neighbours olds = unmatched(old_), news = unmatched(new_);
    for_equal_keys(olds, news, [&](std::span<Neighbour> a, std::span<Neighbour> b) {
      for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
        if (old_.partner[i->node] != kNone) {
          ++i;
        } else if (new_.partner[j->node] != kNone) {
          ++j;
        } else {
          accept({i->node, j->node});
          settle();
        }
      }
    });
  }

  void propose(Pair pair, int wait, Task task = Task::kPair) {
    if (wait == 0 && operands_agree(pair, true)) return certain_.push_back(pair);
    queue_.push({depth_[pair.old_node] + wait, pair, task});
  }

  [[nodiscard]] bool is_open(Pair pair) const {
    return old_.partner[pair.old_node] == kNone && new_.partner[pair.new_node] == kNone &&
           zone_of(old_, pair.old_node) == zone_of(new_, pair.new_node);
  }

  // Whether each matched operand of the old node has its partner among those of the new one. With
  // `all_matched`, only operands that are sources may be unmatched.
  [[nodiscard]] bool operands_agree(Pair pair, bool all_matched) const {
    const auto operands = [](const Graph& graph, NodeId v) {
      return std::span(graph.tail)
          .subspan(graph.first_operand[v], graph.first_operand[v + 1] - graph.first_operand[v]);
    };
    const std::span<const NodeId> olds = operands(old_.graph, pair.old_node),
                                  news = operands(new_.graph, pair.new_node);
    if (std::max(olds.size(), news.size()) > kHubDegree) return !all_matched;
    return std::ranges::all_of(olds, [&](NodeId tail) {
      if (old_.partner[tail] == kNone) return !all_matched || depth_[tail] == 0;
      return std::ranges::find(news, old_.partner[tail]) != news.end();
    });
  }

  void run(const Candidate& candidate) {
    const Pair pair = candidate.pair;
    if (candidate.task == Task::kStepOver) {
      const bool stepped = step_over_edit(pair, true) || step_over_edit(pair, false);
      return stepped ? queue_.push(candidate) : ambiguous_.push_back(pair);
    }
    if (!is_open(pair)) return;
    if (candidate.task == Task::kPairAnyway || operands_agree(pair, false)) return accept(pair);
    queue_.push({candidate.turn + kWaitOnConflict, pair, Task::kPairAnyway});
  }

  void settle() {
    while (true) {
      if (!certain_.empty()) {
        if (const Pair pair = pop(certain_); is_open(pair)) accept(pair);
      } else if (!queue_.empty()) {
        const Candidate candidate = queue_.top();
        queue_.pop();
        run(candidate);
      } else if (!guesses_.empty()) {
        if (const Pair pair = pop(guesses_); is_open(pair)) accept(pair);
      } else if (!ambiguous_.empty()) {
        spread(pop(ambiguous_), true);
      } else {
        return;
      }
    }
  }

  static Pair pop(std::deque<Pair>& queue) {
    const Pair pair = queue.front();
    queue.pop_front();
    return pair;
  }

  void accept(Pair pair) {
    old_.partner[pair.old_node] = pair.new_node;
    new_.partner[pair.new_node] = pair.old_node;
    spread(pair, false);
  }

  void append_unmatched(const DiffSide& side, NodeId v, bool upstream, Neighbours& found) const {
    const Graph& graph = side.graph;
    const auto add = [&](NodeId node, EdgeId e) {
      if (side.partner[node] == kNone)
        found.push_back({node, ordered_ ? e - graph.first_operand[graph.head[e]] : 0});
    };
    if (upstream) {
      for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e) add(graph.tail[e], e);
    } else {
      for (const EdgeId e : graph.uses_of(v)) add(graph.head[e], e);
    }
  }

  template <typename Visit>
  static void for_equal_keys(Neighbours& olds, Neighbours& news, Visit visit) {
    const auto order = [](const Neighbour& n) { return std::pair(n.key, n.node); };
    if (olds.size() > 1) std::ranges::sort(olds, {}, order);
    if (news.size() > 1) std::ranges::sort(news, {}, order);
    for (auto a = olds.begin(), b = news.begin(); a != olds.end() && b != news.end();) {
      const std::uint64_t key = std::min(a->key, b->key);
      const auto differs = [&](const Neighbour& n) { return n.key != key; };
      const auto a_end = std::find_if(a, olds.end(), differs), b_end = std::find_if(b, news.end(), differs);
      if (a != a_end && b != b_end) visit(std::span(a, a_end), std::span(b, b_end));
      a = a_end;
      b = b_end;
    }
  }

  static void set_keys(const DiffSide& side, Neighbours& neighbours, Key key) {
    for (Neighbour& n : neighbours) {
      const Signature& s = side.signature[n.node];
      const std::uint64_t content = key == Key::kSlotAndSurroundings ? s.above + 3 * s.below
                                    : key == Key::kSlotAndOp         ? s.op
                                                                     : s.label;
      n.key = content + zone_of(side, n.node) + (key == Key::kLabel ? 0 : n.slot);
    }
  }

  // Proposes the neighbours of a pair that have a key to themselves or, if `guess`, that share one.
  void spread(Pair from, bool guess) {
    bool stuck = false;
    for (const bool upstream : {true, false}) {
      olds_.clear();
      news_.clear();
      append_unmatched(old_, from.old_node, upstream, olds_);
      if (!olds_.empty()) append_unmatched(new_, from.new_node, upstream, news_);
      for (const Key key : kKeys) {
        if (olds_.empty() || news_.empty()) break;
        set_keys(old_, olds_, key);
        set_keys(new_, news_, key);
        for_equal_keys(olds_, news_, [&](std::span<Neighbour> a, std::span<Neighbour> b) {
          const bool alone = a.size() == 1 && b.size() == 1;
          // Like nodes in unlike numbers are left for a coarser key, under which the edited ones rejoin them.
          if (!alone && (!guess || (a.size() != b.size() && key != kKeys.back()))) return;
          for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
            const Pair pair{a[i].node, b[i].node};
            alone ? propose(pair, kWaitPerDoubt * doubt(pair, from)) : guesses_.push_back(pair);
            stuck = stuck || doubt(pair, from) > 1;
            a[i].node = b[i].node = kNone;
          }
        });
        for (Neighbours* side : {&olds_, &news_})
          std::erase_if(*side, [](const Neighbour& n) { return n.node == kNone; });
      }
      stuck = stuck || (!olds_.empty() && !news_.empty());
    }
    if (stuck && !guess) propose(from, kWaitToStepOver, Task::kStepOver);
  }

  // 0 to 7: more where the surroundings differ, and where the pair breaks the order of the one it came from.
  [[nodiscard]] int doubt(Pair pair, Pair from) const {
    constexpr NodeId kSlack = 64;
    const Signature &a = old_.signature[pair.old_node], &b = new_.signature[pair.new_node];
    const int unlike =
        (a.above != b.above ? 1 : 0) + (a.below != b.below ? 1 : 0) + (a.label != b.label ? 1 : 0);
    const bool out_of_order =
        std::abs((pair.new_node - pair.old_node) - (from.new_node - from.old_node)) > kSlack;
    return 2 * unlike + (out_of_order ? 1 : 0);
  }

  // The unmatched nodes a few edges from `v` through unmatched ones. None at a hub.
  [[nodiscard]] Neighbours nearby(const DiffSide& side, NodeId v, bool upstream) const {
    constexpr std::int32_t kFarthest = 4;
    Neighbours found;
    for (std::size_t next = 0, known = 0; true; v = found[next++].node, known = found.size()) {
      const std::int32_t distance = next == 0 ? 1 : found[next - 1].slot + 1;
      const std::size_t degree = upstream ? side.graph.first_operand[v + 1] - side.graph.first_operand[v]
                                          : side.graph.uses_of(v).size();
      if (distance <= kFarthest && known + degree <= kHubDegree) append_unmatched(side, v, upstream, found);
      for (std::size_t i = known; i < found.size(); ++i) found[i].slot = distance;
      if (next == found.size()) return found;
    }
  }

  // Looks past nodes that were added, removed or changed for the nearest pair that goes on alike.
  bool step_over_edit(Pair from, bool upstream) {
    const Neighbours olds = nearby(old_, from.old_node, upstream);
    if (olds.empty()) return false;
    const auto onward = upstream ? &Signature::above : &Signature::below;
    Pair best;
    bool tied = false;
    std::int32_t least_cost = std::numeric_limits<std::int32_t>::max();
    for (const Neighbour& b : nearby(new_, from.new_node, upstream)) {
      for (const Neighbour& a : olds) {
        const Signature &s = old_.signature[a.node], &t = new_.signature[b.node];
        const std::int32_t cost = a.slot + b.slot + (s.*onward == t.*onward ? 0 : 8);
        if (s.label != t.label || cost > least_cost || !is_open({a.node, b.node}) ||
            !operands_agree({a.node, b.node}, false))
          continue;
        if (cost < least_cost) tied = false, best = {a.node, b.node}, least_cost = cost;
        tied = tied || (a.node == best.old_node) != (b.node == best.new_node);
      }
    }
    if (best.old_node == kNone || tied) return false;
    accept(best);
    return true;
  }

  // The unmatched new node that has most of the neighbours of `v`, if it has more than half of them.
  NodeId partner_by_neighbours(NodeId v) {
    const Graph& graph = old_.graph;
    Neighbours votes;
    std::size_t voters = 0;
    const auto ask = [&](NodeId neighbour, bool upstream) {
      const NodeId partner = old_.partner[neighbour];
      const Graph& other = new_.graph;
      if (partner != kNone && (upstream ? other.first_operand[partner + 1] - other.first_operand[partner]
                                        : other.uses_of(partner).size()) > kHubDegree)
        return;
      ++voters;
      if (partner != kNone) append_unmatched(new_, partner, upstream, votes);
    };
    for (EdgeId e = graph.first_operand[v]; e < graph.first_operand[v + 1]; ++e) ask(graph.tail[e], false);
    for (const EdgeId e : graph.uses_of(v)) ask(graph.head[e], true);
    std::ranges::sort(votes, {}, &Neighbour::node);
    NodeId best = kNone;
    std::size_t most = voters / 2;
    for (std::size_t first = 0, last = 0; first < votes.size(); first = last) {
      while (last < votes.size() && votes[last].node == votes[first].node) ++last;
      if (last - first > most && new_.graph.kind[votes[first].node] == graph.kind[v])
        best = votes[first].node, most = last - first;
    }
    return best;
  }

  DiffSide& old_;
  DiffSide& new_;
  bool ordered_;
  std::vector<std::int32_t> depth_;  // Per old node.
  std::priority_queue<Candidate> queue_;
  std::deque<Pair> certain_;
  std::deque<Pair> guesses_;    // Only order speaks for these.
  std::deque<Pair> ambiguous_;  // Matched, with unmatched neighbours on both sides.
  Neighbours olds_, news_;
};

}  // namespace

void match_nodes(DiffSide& old_side, DiffSide& new_side, bool ordered_operands) {
  old_side.partner.assign(old_side.graph.node_count(), kNone);
  new_side.partner.assign(new_side.graph.node_count(), kNone);
  match_more_nodes(old_side, new_side, ordered_operands);
}

void match_more_nodes(DiffSide& old_side, DiffSide& new_side, bool ordered_operands) {
  Matcher(old_side, new_side, ordered_operands).match();
}

}  // namespace opweave
