#include "core/repeats/like_blocks.h"

#include <algorithm>
#include <utility>

namespace opweave {
namespace {

// A *step* leads from one block to the next, and a *column* is the same op in every block.
class StepChecker {
 public:
  StepChecker(const BlockComparison& comparison, const Stretch& stretch)
      : graph_(comparison.graph),
        likeness_(comparison.likeness),
        text_(comparison.text),
        rank_(comparison.rank),
        is_loose_(comparison.is_loose),
        stretch_(stretch),
        steps_(stretch.count() - 1),
        is_broken_(steps_),
        changes_shape_(steps_),
        is_chain_(last_block_is_fed()) {}

  std::vector<Stretch> runs() && {
    for (std::int32_t column = 0; column < stretch_.period; ++column) check_column(column);
    // Stages of equal blocks are repeats of their own.
    if (is_chain_ && 2 * std::ranges::count(changes_shape_, 1) <= steps_)
      for (std::int32_t step = 0; step < steps_; ++step) is_broken_[step] |= changes_shape_[step];
    std::vector<Stretch> runs;
    for (std::int32_t step = 0, at = stretch_.start; step < steps_; ++step, at += stretch_.period) {
      if (is_broken_[step] != 0) continue;
      if (step == 0 || is_broken_[step - 1] != 0) runs.push_back({at, at, stretch_.period});
      runs.back().end = at + 2 * stretch_.period;
    }
    return runs;
  }

 private:
  // An operand that comes from outside the stretch in two neighbouring blocks.
  struct Move {
    std::int32_t step;
    NodeId from, to;
    bool stays;
    std::int32_t stride;
  };

  [[nodiscard]] NodeId node_at(std::int32_t block, std::int32_t column) const {
    return text_.nodes[stretch_.start + block * stretch_.period + column];
  }
  [[nodiscard]] EdgeId operand_count(NodeId v) const {
    return graph_.first_operand[v + 1] - graph_.first_operand[v];
  }
  [[nodiscard]] bool inside(std::int32_t position) const {
    return position >= stretch_.start && position < stretch_.end;
  }
  [[nodiscard]] std::int32_t position_of(NodeId v) const { return v == kNone ? kNone : text_.position[v]; }

  [[nodiscard]] bool last_block_is_fed() const {
    for (std::int32_t column = 0; column < stretch_.period; ++column) {
      const NodeId v = node_at(steps_, column);
      for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e)
        if (const std::int32_t at = position_of(likeness_.base[graph_.tail[e]]);
            inside(at) && at < stretch_.end - stretch_.period)
          return true;
    }
    return false;
  }

  // Where the number of operands grows, as in a concatenation of all earlier blocks, the last one is
  // compared.
  void check_column(std::int32_t column) {
    EdgeId slots = operand_count(node_at(0, column));
    EdgeId fewest = slots;
    bool is_ragged = false;
    for (std::int32_t step = 0; step < steps_; ++step) {
      const NodeId v = node_at(step, column), next = node_at(step + 1, column);
      is_ragged |= operand_count(next) != slots;
      fewest = std::min(fewest, operand_count(next));
      changes_shape_[step] |= likeness_.exact[v] != likeness_.exact[next];
      if (const NodeId from = likeness_.holder[v], to = likeness_.holder[next]; from != to)
        is_broken_[step] |= !moves_on(position_of(from), position_of(to));
    }
    if (is_ragged) slots = std::min(fewest, 1);
    for (EdgeId back = 1; back <= slots; ++back) {
      moves_.clear();
      for (std::int32_t step = 0; step < steps_; ++step)
        check_operand(step, graph_.first_operand[node_at(step, column) + 1] - back,
                      graph_.first_operand[node_at(step + 1, column) + 1] - back);
      if (is_chain_ || !is_loose_) check_moves();
    }
  }

  // Whether the second is the first's twin in the next block. At either end, one of them lies outside.
  [[nodiscard]] bool moves_on(std::int32_t here, std::int32_t there) const {
    if (inside(here) && inside(there)) return there - here == stretch_.period;
    if (inside(here)) return !inside(here + stretch_.period);
    return inside(there) && !inside(there - stretch_.period);
  }

  void check_operand(std::int32_t step, EdgeId e, EdgeId next) {
    const NodeId tail = graph_.tail[e], next_tail = graph_.tail[next];
    const NodeId from = likeness_.base[tail], to = likeness_.base[next_tail];
    const std::vector<std::uint64_t>& token = is_loose_ ? likeness_.loose : likeness_.exact;
    const bool is_like = token[tail] == token[next_tail];
    const bool same_result = graph_.result[e] == graph_.result[next];
    const std::int32_t here = position_of(from), there = position_of(to);
    if (from == kNone && to == kNone) {
      is_broken_[step] |= !is_like && !is_loose_;
    } else if (from == to && inside(here)) {
      // The block that makes a value for all later ones is not like them.
      is_broken_[std::min((here - stretch_.start) / stretch_.period, step)] = 1;
    } else if (inside(here) || inside(there)) {
      is_broken_[step] |=
          !moves_on(here, there) || (inside(here) && inside(there) && !(is_like && same_result));
    } else {
      // What the first block of a forward pass took from elsewhere, the last of the backward pass does too.
      const bool is_end = step == 0 || step + 1 == steps_;
      const bool both_are_leaves = !likeness_.in_text(tail) && !likeness_.in_text(next_tail);
      const bool may_differ = is_loose_ ? !is_chain_ || !both_are_leaves
                                        : !both_are_leaves && (is_end || !is_chain_) &&
                                              graph_.type[tail] == graph_.type[next_tail];
      is_broken_[step] |= !is_like && !may_differ;
      if (from != kNone && to != kNone)
        moves_.push_back({step, from, to, from == to, rank_[to] - rank_[from]});
    }
  }

  void check_moves() {
    const bool usually_stays = 2 * std::ranges::count(moves_, true, &Move::stays) > std::ssize(moves_);
    for (const Move& move : moves_) is_broken_[move.step] |= move.stays != usually_stays;
    if (usually_stays || !is_chain_ || moves_.size() < 2) return;
    break_at_odd_strides();
    break_at_reuse();
  }

  // One odd operand makes two odd steps. More than that is just another order, such as that of names.
  void break_at_odd_strides() {
    constexpr std::ptrdiff_t kMostOdd = 2, kFewestUsual = 4;
    std::int32_t usual = 0, lead = 0;  // Boyer and Moore's majority vote.
    for (const Move& move : moves_) {
      if (lead == 0) usual = move.stride;
      lead += move.stride == usual ? 1 : -1;
    }
    const std::ptrdiff_t agreeing = std::ranges::count(moves_, usual, &Move::stride);
    if (agreeing < kFewestUsual || std::ssize(moves_) - agreeing > kMostOdd) return;
    for (const Move& move : moves_)
      is_broken_[move.step] |= move.stride != usual && move.step > 0 && move.step + 1 < steps_;
  }

  // Layers that take turns with their weights repeat only together. No run holds both uses of a node.
  void break_at_reuse() {
    uses_.assign({{moves_[0].from, moves_[0].step}});
    for (const Move& move : moves_) uses_.emplace_back(move.to, move.step + 1);
    std::ranges::sort(uses_);
    for (std::size_t i = 1; i < uses_.size(); ++i)
      if (uses_[i].first == uses_[i - 1].first) is_broken_[uses_[i].second - 1] = 1;
  }

  const Graph& graph_;
  const Likeness& likeness_;
  const OpSequence& text_;
  const std::vector<std::int32_t>& rank_;
  const bool is_loose_;
  const Stretch stretch_;
  const std::int32_t steps_;
  std::vector<std::uint8_t> is_broken_, changes_shape_;  // Per step.
  const bool is_chain_;
  std::vector<Move> moves_;
  std::vector<std::pair<NodeId, std::int32_t>> uses_;  // With the block.
};

}  // namespace

std::vector<Stretch> runs_of_like_blocks(const BlockComparison& comparison, const Stretch& stretch) {
  return stretch.count() < 2 ? std::vector<Stretch>{} : StepChecker(comparison, stretch).runs();
}

}  // namespace opweave
