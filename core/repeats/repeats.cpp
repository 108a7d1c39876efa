#include "core/repeats/repeats.h"

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>

#include "core/parallel.h"
#include "core/repeats/choice.h"
#include "core/repeats/confirm.h"

namespace opweave {
namespace {

// Takes stretches greedily, the one that saves most first. A later one must lie between the earlier ones
// or within the first block of one.
class Chooser {
 public:
  Chooser(const Graph& graph, const OpSequence& sequence) : graph_(graph), sequence_(sequence) {
    is_free_from_[0] = true;
    is_free_from_[sequence.size()] = false;
  }

  void propose(const Stretch& stretch, bool try_multiples) {
    if (is_worth_rolling(stretch)) queue_.push({stretch, try_multiples});
  }

  std::vector<Stretch> choose() && {
    while (!queue_.empty()) {
      const Proposal proposal = queue_.top();
      queue_.pop();
      if (!split_at_taken(proposal)) examine(proposal);
    }
    return std::move(chosen_);
  }

 private:
  struct Proposal {
    Stretch stretch;
    bool try_multiples = false;

    bool operator<(const Proposal& other) const {
      return std::tuple(stretch.saving(), other.stretch.start, other.stretch.period) <
             std::tuple(other.stretch.saving(), stretch.start, stretch.period);
    }
  };

  // Unless the stretch lies in one free segment, proposes its free parts in its place and returns true.
  bool split_at_taken(const Proposal& proposal) {
    const Stretch& stretch = proposal.stretch;
    auto segment = std::prev(is_free_from_.upper_bound(stretch.start));
    if (segment->second && std::next(segment)->first >= stretch.end) return false;
    for (; segment->first < stretch.end; ++segment)
      if (segment->second)
        propose({std::max(stretch.start, segment->first), std::min(stretch.end, std::next(segment)->first),
                 stretch.period},
                proposal.try_multiples);
    return true;
  }

  void examine(const Proposal& proposal) {
    const Stretch aligned = align_blocks(graph_, sequence_, proposal.stretch);
    const std::vector<Stretch> runs = confirm_by_edges(graph_, sequence_, aligned);
    if (runs.size() == 1 && runs[0].count() == aligned.count()) return take(aligned);
    std::int32_t longest = 0;
    for (const Stretch& run : runs) {
      propose(run, false);
      longest = std::max(longest, run.count());
    }
    if (!proposal.try_multiples || 2 * longest >= aligned.count()) return;
    const auto confirm = [&](const Stretch& sample) { return confirm_by_edges(graph_, sequence_, sample); };
    if (const auto multiple = with_multiple_period(proposal.stretch, confirm)) propose(*multiple, false);
  }

  void take(const Stretch& stretch) {
    is_free_from_.try_emplace(stretch.end, true);
    is_free_from_[stretch.start] = true;
    is_free_from_[stretch.start + stretch.period] = false;
    chosen_.push_back(stretch);
  }

  const Graph& graph_;
  const OpSequence& sequence_;
  std::priority_queue<Proposal> queue_;
  std::map<std::int32_t, bool> is_free_from_;  // The start of each segment.
  std::vector<Stretch> chosen_;
};

}  // namespace

Repeats find_repeats(const Graph& graph) {
  Repeats repeats{OpSequence(graph), {}};
  const OpSequence& sequence = repeats.sequence;
  const Array<std::uint64_t> text =
      tabulate(sequence.size(), [&](int at) { return sequence.token[sequence.nodes[at]]; });
  Chooser chooser(graph, sequence);
  for (const Stretch& stretch : find_periodic_stretches(text, kLeastSaving + 1))
    chooser.propose(stretch, true);
  std::vector<Stretch> chosen = std::move(chooser).choose();

  std::ranges::sort(chosen, {},
                    [](const Stretch& stretch) { return std::pair(stretch.start, -stretch.end); });
  std::int32_t parent = kNone;
  for (const Stretch& stretch : chosen) {
    while (parent != kNone && repeats.list[parent].end() <= stretch.start)
      parent = repeats.list[parent].parent;
    const auto ops =
        std::count(graph.kind.begin() + sequence.nodes[stretch.start],
                   graph.kind.begin() + sequence.nodes[stretch.start + stretch.period], NodeKind::kOp);
    repeats.list.push_back(
        {stretch.start, stretch.period, stretch.count(), parent, static_cast<std::int32_t>(ops)});
    parent = static_cast<std::int32_t>(repeats.list.size() - 1);
  }
  return repeats;
}

}  // namespace opweave
