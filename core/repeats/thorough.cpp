#include "core/repeats/thorough.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <queue>
#include <tuple>

#include "core/hash.h"
#include "core/repeats/choice.h"
#include "core/repeats/confirm.h"
#include "core/repeats/folds.h"
#include "core/repeats/like_blocks.h"
#include "core/repeats/spine_order.h"

namespace opweave {
namespace {

// Each round finds the repeats directly within those of the round before.
constexpr int kMostRounds = 5;
// A round gives up after it has looked at each op this often, which no real graph comes near.
constexpr std::int64_t kMostVisitsPerOp = 400;

// One order of the ops, as a text of those in which repeats may still be found.
struct Order {
  Order(const Graph& graph, const Likeness& likeness, std::vector<NodeId> nodes)
      : all(std::move(nodes)), rank(graph.node_count()) {
    text.position.assign(graph.node_count(), kNone);
    for (auto at = static_cast<std::int32_t>(all.size()); at-- > 0;) {
      rank[all[at]] = at;
      for (EdgeId e = graph.first_operand[all[at]]; e < graph.first_operand[all[at] + 1]; ++e)
        if (const NodeId base = likeness.base[graph.tail[e]]; base != kNone && !likeness.in_text(base))
          rank[base] = at;
    }
  }

  // Lists the regions from `first_region` on, one after another.
  void write_text(const Folds& folds, std::int32_t first_region) {
    for (const NodeId v : text.nodes)
      if (v != kNone) text.position[v] = kNone;
    std::vector<std::vector<NodeId>> regions(folds.count() - first_region);
    for (const NodeId v : all) {
      if (folds.region(v) >= first_region) regions[folds.region(v) - first_region].push_back(v);
      // A fold that is already known parts the ops before it from those after it.
      if (first_region == kNone && folds.region(v) != kNone && !regions[0].empty() &&
          regions[0].back() != kNone)
        regions[0].push_back(kNone);
    }
    text.nodes.clear();
    for (const std::vector<NodeId>& region : regions) {
      text.nodes.insert(text.nodes.end(), region.begin(), region.end());
      text.nodes.push_back(kNone);
    }
    for (std::int32_t at = 0; at < text.size(); ++at)
      if (text.nodes[at] != kNone) text.position[text.nodes[at]] = at;
  }

  std::vector<NodeId> all;
  std::vector<std::int32_t> rank;
  OpSequence text{Graph{}};  // kNone parts its stretches, and is unlike everything.
};

std::vector<NodeId> source_order(const Graph& graph, const Likeness& likeness) {
  std::vector<NodeId> nodes;
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (likeness.in_text(v)) nodes.push_back(v);
  return nodes;
}

// Takes stretches greedily, the one that saves most first.
class Search {
 public:
  Search(const Graph& graph, const Repeats& plain)
      : graph_(graph),
        plain_(plain),
        likeness_(graph),
        folds_(graph.node_count()),
        orders_{Order(graph, likeness_, source_order(graph, likeness_)),
                Order(graph, likeness_, spine_order(graph, likeness_))} {}

  Repeats run() && {
    propose_plain_repeats();
    std::int32_t first_region = kNone;
    for (int round = 0; round < kMostRounds && first_region < folds_.count(); ++round) {
      known_folds_ = folds_.count();
      for (int order = 0; order < std::ssize(orders_); ++order) {
        orders_[order].write_text(folds_, first_region);
        for (const bool is_loose : {false, true}) propose_periodic(order, is_loose);
      }
      note_rivals();
      visits_left_ = kMostVisitsPerOp * orders_[0].text.size();
      while (!queue_.empty()) {
        const Proposal proposal = queue_.top();
        queue_.pop();
        examine(proposal);
      }
      first_region = known_folds_;
    }
    return std::move(folds_).as_repeats(graph_, likeness_);
  }

 private:
  static constexpr int kPlain = -1;

  struct Proposal {
    Stretch stretch;
    int order = kPlain;
    bool is_loose = false, try_multiples = false;
    double worth = 0;
    bool has_waited = false;

    bool operator<(const Proposal& other) const {
      return std::tuple(worth, other.is_loose, other.order, other.stretch.start, other.stretch.period) <
             std::tuple(other.worth, is_loose, order, stretch.start, stretch.period);
    }
  };

  // The ops that it saves, weighted. Equal shapes count for more, so that 12 layers are not taken for 24
  // halves. A few blocks of unequal shapes are often chance, as when two stages of ResNet-50 are cut to one
  // length. The file's order counts for more too: there a block holds what its author put in it.
  static double worth_of(std::int64_t period, std::int32_t count, int order, bool is_loose) {
    const double of_shapes = is_loose ? 0.8 * std::max(count - 2.0, 0.01) / count : 1;
    return static_cast<double>(period) * (count - 1) * of_shapes * (order > 0 ? 0.9 : 1);
  }

  void propose(Proposal proposal, const Stretch& stretch, bool try_multiples) {
    if (!is_worth_rolling(stretch, proposal.is_loose ? 2 : 1)) return;
    proposal.stretch = stretch;
    proposal.try_multiples = try_multiples;
    proposal.worth = worth_of(stretch.period, stretch.count(), proposal.order, proposal.is_loose);
    queue_.push(proposal);
  }

  // Whether its blocks have leaves of their own that are ops of the text here, and so would not follow them.
  [[nodiscard]] bool leaves_ops_behind(const Repeat& repeat) const {
    for (const NodeId v : plain_.block(repeat, repeat.count - 1))
      for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e)
        if (plain_.sequence.first_use_of_leaf[graph_.tail[e]] == e && likeness_.in_text(graph_.tail[e]))
          return true;
    return false;
  }

  // A long repeat that makes up much of the graph cannot be bettered, and taking it at once spares the
  // search.
  void propose_plain_repeats() {
    constexpr std::int32_t kLong = 64, kMuch = 8;
    for (const Repeat& repeat : plain_.list) {
      if (repeat.parent != kNone) continue;
      const Proposal proposal{{repeat.start, repeat.end(), repeat.period}};
      const std::int64_t in_text = std::ranges::count_if(plain_.block(repeat, repeat.count - 1),
                                                         [&](NodeId v) { return likeness_.in_text(v); });
      if (in_text == 0 || leaves_ops_behind(repeat)) continue;
      if (repeat.count >= kLong && repeat.end() - repeat.start >= plain_.sequence.size() / kMuch)
        folds_.add(nodes_of(proposal), repeat.period);
      else
        queue_.push({proposal.stretch, kPlain, false, false, worth_of(in_text, repeat.count, 0, false)});
    }
  }

  void propose_periodic(int order, bool is_loose) {
    const std::vector<NodeId>& nodes = orders_[order].text.nodes;
    const std::vector<std::uint64_t>& token = is_loose ? likeness_.loose : likeness_.exact;
    std::vector<std::uint64_t> text(nodes.size());
    for (std::size_t at = 0; at < nodes.size(); ++at)
      text[at] = nodes[at] == kNone ? hash_pair(at, at) : token[nodes[at]];
    for (const Stretch& stretch : find_periodic_stretches(text, kLeastSaving + 1))
      propose({{}, order, is_loose}, stretch, true);
  }

  [[nodiscard]] std::span<const NodeId> nodes_of(const Proposal& proposal) const {
    const OpSequence& text = proposal.order == kPlain ? plain_.sequence : orders_[proposal.order].text;
    return std::span(text.nodes)
        .subspan(proposal.stretch.start, proposal.stretch.end - proposal.stretch.start);
  }
  [[nodiscard]] bool is_taken(NodeId v) const { return folds_.fold_of(v) >= known_folds_; }

  // Proposes the parts of a stretch that this round has not taken yet.
  void propose_free_parts(const Proposal& proposal) {
    const Stretch& stretch = proposal.stretch;
    const std::vector<NodeId>& nodes = orders_[proposal.order].text.nodes;
    for (std::int32_t start = stretch.start, at = start; at <= stretch.end; ++at) {
      if (at < stretch.end && !is_taken(nodes[at])) continue;
      propose(proposal, {start, at, stretch.period}, proposal.try_multiples);
      start = at + 1;
    }
  }

  void note_rivals() {
    constexpr std::size_t kMostRivals = 256;
    rivals_.clear();
    for (auto queue = queue_; !queue.empty() && rivals_.size() < kMostRivals; queue.pop())
      if (queue.top().order != kPlain) rivals_.push_back(queue.top());
  }

  // Five blocks of a wider cut may save more than all six layers do, but six is the truth. So a proposal
  // waits, once, for a rival on the same ops with a block or two more and a period of at least half its own.
  void take(Proposal proposal) {
    constexpr std::int32_t kSamples = 8;
    const std::span<const NodeId> nodes = nodes_of(proposal);
    const std::int32_t count = proposal.stretch.count(), period = proposal.stretch.period;
    const auto overlaps = [&](const Proposal& rival) {
      for (std::int64_t sample = 0; sample < kSamples; ++sample) {
        const NodeId v = nodes[std::int64_t{count / 2} * period + sample * period / kSamples];
        const std::int32_t at = orders_[rival.order].text.position[v];
        if (at >= rival.stretch.start && at < rival.stretch.end) return true;
      }
      return false;
    };
    for (auto rival = rivals_.rbegin(); rival != rivals_.rend() && count > 2 && !proposal.has_waited;
         ++rival) {
      const std::int32_t more = rival->stretch.count() - count;
      if (rival->worth >= proposal.worth || more < 1 || more > 2 || 2 * rival->stretch.period < period ||
          rival->is_loose != proposal.is_loose || !overlaps(*rival))
        continue;
      proposal.worth = std::nextafter(rival->worth, 0);
      proposal.has_waited = true;
      return queue_.push(proposal);
    }
    folds_.add(nodes, period);
  }

  void examine(Proposal proposal) {
    const Stretch whole = proposal.stretch;
    if (proposal.order != kPlain && (visits_left_ -= whole.end - whole.start) < 0) return;
    if (std::ranges::any_of(nodes_of(proposal), [&](NodeId v) { return is_taken(v); })) {
      if (proposal.order != kPlain) propose_free_parts(proposal);
      return;
    }
    if (proposal.order == kPlain) return take(proposal);

    const Order& order = orders_[proposal.order];
    const auto confirm = [&](const Stretch& stretch) {
      return runs_of_like_blocks({graph_, likeness_, order.text, order.rank, proposal.is_loose}, stretch);
    };
    proposal.stretch = align_mingled_blocks(graph_, order.text, whole);
    const std::vector<Stretch> runs = confirm(proposal.stretch);
    if (runs.size() == 1 && runs[0].count() == whole.count()) return take(proposal);
    std::int32_t longest = 0;
    for (const Stretch& run : runs) {
      propose(proposal, run, false);
      longest = std::max(longest, run.count());
    }
    if (!proposal.try_multiples || 2 * longest >= whole.count()) return;
    visits_left_ -= std::int64_t{32} * (whole.end - whole.start);
    if (const auto multiple = with_multiple_period(whole, confirm)) propose(proposal, *multiple, false);
  }

  const Graph& graph_;
  const Repeats& plain_;
  const Likeness likeness_;
  Folds folds_;
  std::array<Order, 2> orders_;
  std::priority_queue<Proposal> queue_;
  std::vector<Proposal> rivals_;  // The best that the round began with.
  std::int32_t known_folds_ = 0;  // Those from before this round.
  std::int64_t visits_left_ = 0;
};

}  // namespace

Repeats find_repeats_thoroughly(const Graph& graph, const Repeats& plain) {
  return graph.format == "dot" ? plain : Search(graph, plain).run();
}

}  // namespace opweave
