#include "core/repeats/confirm.h"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "core/group_tree.h"
#include "core/parallel.h"

namespace opweave {
namespace {

// What an operand does from one block to the next: a stride in positions, or one of these.
constexpr std::int32_t kUnlike = std::numeric_limits<std::int32_t>::max();
constexpr std::int32_t kCrossesBorder = kUnlike - 1;
constexpr std::int32_t kSameNode = kUnlike - 2;

class EdgeComparer {
 public:
  EdgeComparer(const Graph& graph, const OpSequence& sequence, const Stretch& stretch)
      : graph_(graph), sequence_(sequence), stretch_(stretch) {}

  // The operands of a block.
  [[nodiscard]] int count_slots() const {
    int slots = 0;
    for (std::int32_t at = stretch_.start; at < stretch_.start + stretch_.period; ++at)
      slots += graph_.first_operand[sequence_.nodes[at] + 1] - graph_.first_operand[sequence_.nodes[at]];
    return slots;
  }

  // Writes what each operand of a block, which is not the last, does on the way to the next.
  void find_moves(std::int32_t block, std::int32_t* moves) const {
    for (std::int32_t at = stretch_.start + block * stretch_.period, end = at + stretch_.period; at < end;
         ++at) {
      const NodeId v = sequence_.nodes[at];
      EdgeId next = graph_.first_operand[sequence_.nodes[at + stretch_.period]];
      for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e)
        *moves++ = move(e, next++);
    }
  }

 private:
  [[nodiscard]] bool inside(std::int32_t position) const {
    return position >= stretch_.start && position < stretch_.end;
  }
  [[nodiscard]] bool is_op_inside(NodeId v) const {
    return inside(sequence_.position[v]) && sequence_.holds(v);
  }

  [[nodiscard]] std::int32_t move(EdgeId e, EdgeId next) const {
    const NodeId from = graph_.tail[e], to = graph_.tail[next];
    const std::int32_t here = sequence_.position[from], there = sequence_.position[to];
    const bool from_inside = is_op_inside(from), to_inside = is_op_inside(to);
    if (from == to && !from_inside)
      return graph_.result[e] == graph_.result[next] ? kSameNode : result_stride(e, next);
    if (from_inside != to_inside)
      return inside(to_inside ? there - stretch_.period : here + stretch_.period) ? kUnlike : kCrossesBorder;
    if (sequence_.token[from] != sequence_.token[to] || graph_.result[e] != graph_.result[next])
      return kUnlike;
    if (from_inside && there - here != stretch_.period) return kUnlike;
    // A leaf must be first used in the same way, or two of one op's leaves could be swapped.
    if (!sequence_.holds(from) && slot_of_first_use(from) != slot_of_first_use(to)) return kUnlike;
    return there - here;
  }

  // Each block takes the next result of one op, such as a split.
  [[nodiscard]] std::int32_t result_stride(EdgeId e, EdgeId next) const {
    return std::numeric_limits<std::int32_t>::min() / 2 +
           std::clamp(graph_.result[next] - graph_.result[e], -1'000'000, 1'000'000);
  }

  [[nodiscard]] EdgeId slot_of_first_use(NodeId leaf) const {
    const EdgeId e = sequence_.first_use_of_leaf[leaf];
    return e == kNone ? kNone : e - graph_.first_operand[graph_.head[e]];
  }

  const Graph& graph_;
  const OpSequence& sequence_;
  Stretch stretch_;
};

// Boyer and Moore's majority vote.
struct Vote {
  void cast(std::int32_t move) {
    if (lead == 0) winner = move;
    lead += move == winner ? 1 : -1;
  }
  std::int32_t winner = kUnlike;
  std::int32_t lead = 0;
};

std::int32_t slack_of(const Stretch& stretch) { return (stretch.end - stretch.start) % stretch.period; }
// Shifts are judged at this border.
std::int32_t middle_border(const Stretch& stretch) {
  return stretch.start + stretch.count() / 2 * stretch.period;
}

// The shift that cuts the fewest groups, and then values. A value is cut if it is used within one period.
template <class GroupsCut>
Stretch best_shift(const Graph& graph, const OpSequence& sequence, const Stretch& stretch,
                   const GroupsCut& groups_cut) {
  const std::int32_t border = middle_border(stretch), slack = slack_of(stretch);
  std::vector<std::int32_t> crossing(slack + 2);
  for (std::int32_t at = border - stretch.period; at < border + slack; ++at) {
    std::int32_t last_use = at;
    for (const EdgeId e : graph.uses_of(sequence.nodes[at]))
      if (const std::int32_t user = sequence.position[graph.head[e]]; user <= at + stretch.period)
        last_use = std::max(last_use, user);
    ++crossing[std::clamp(at + 1 - border, 0, slack + 1)];
    --crossing[std::clamp(last_use + 1 - border, 0, slack + 1)];
  }
  std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
  const auto cost = [&](std::int32_t shift) { return std::pair(groups_cut(shift), crossing[shift]); };
  std::int32_t best = 0;
  for (std::int32_t shift = 1; shift <= slack; ++shift)
    if (cost(shift) < cost(best)) best = shift;
  return {stretch.start + best, stretch.end - slack + best, stretch.period};
}

}  // namespace

std::vector<Stretch> confirm_by_edges(const Graph& graph, const OpSequence& sequence,
                                      const Stretch& stretch) {
  const EdgeComparer comparer(graph, sequence, stretch);
  const int steps = std::max(stretch.count() - 1, 0);
  std::vector<Vote> usual(comparer.count_slots());
  Array<std::int32_t> moves(steps * usual.size());
  for_each_index(
      steps, [&](int block) { comparer.find_moves(block, moves.data() + block * usual.size()); },
      kGrain / stretch.period + 1);
  for (auto move = moves.begin(); move != moves.end();)
    for (Vote& vote : usual)
      if (const std::int32_t next = *move++; next != kUnlike && next != kCrossesBorder) vote.cast(next);
  std::vector<Stretch> runs;
  for (std::int32_t block = 0, at = stretch.start; block + 1 < stretch.count();
       ++block, at += stretch.period) {
    const bool like_next =
        std::ranges::equal(usual, std::span(moves).subspan(block * usual.size(), usual.size()),
                           [](const Vote& vote, std::int32_t move) {
                             return move == kCrossesBorder || (move != kUnlike && move == vote.winner);
                           });
    if (!like_next) continue;
    if (runs.empty() || runs.back().end != at + stretch.period) runs.push_back({at, at, stretch.period});
    runs.back().end = at + 2 * stretch.period;
  }
  return runs;
}

Stretch align_blocks(const Graph& graph, const OpSequence& sequence, const Stretch& stretch) {
  const std::int32_t border = middle_border(stretch);
  return best_shift(graph, sequence, stretch, [&](std::int32_t shift) {
    return group_depth(graph, common_group(graph, graph.group[sequence.nodes[border + shift - 1]],
                                           graph.group[sequence.nodes[border + shift]]));
  });
}

Stretch align_mingled_blocks(const Graph& graph, const OpSequence& sequence, const Stretch& stretch) {
  const std::int32_t border = middle_border(stretch), slack = slack_of(stretch);
  if (slack == 0) return stretch;
  // The first and the last position of each group near the border. Children come before their parents.
  std::map<GroupId, std::pair<std::int32_t, std::int32_t>, std::greater<>> extents;
  const auto extend = [&](GroupId g, std::int32_t first, std::int32_t last) {
    if (g == kNone) return;
    auto& extent = extents.try_emplace(g, first, last).first->second;
    extent = {std::min(extent.first, first), std::max(extent.second, last)};
  };
  for (std::int32_t at = border - stretch.period; at < border + slack + stretch.period; ++at)
    extend(graph.group[sequence.nodes[at]], at, at);
  std::vector<std::int32_t> cut(slack + 2);
  for (const auto& [g, extent] : extents) {
    ++cut[std::clamp(extent.first + 1 - border, 0, slack + 1)];
    --cut[std::clamp(extent.second + 1 - border, 0, slack + 1)];
    extend(graph.group_parent[g], extent.first, extent.second);
  }
  std::partial_sum(cut.begin(), cut.end(), cut.begin());
  return best_shift(graph, sequence, stretch, [&](std::int32_t shift) { return cut[shift]; });
}

}  // namespace opweave
