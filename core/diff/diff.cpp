#include "core/diff/diff.h"

#include <algorithm>
#include <iterator>

#include "core/diff/anchors.h"
#include "core/diff/cycles.h"

namespace opweave {
namespace {

class OperandComparer {
 public:
  OperandComparer(const DiffSide& old_side, const DiffSide& new_side, bool ordered)
      : old_(old_side), new_(new_side), ordered_(ordered) {}

  bool differ(NodeId old_node, NodeId new_node) {
    list(old_, old_node, true, olds_);
    list(new_, new_node, false, news_);
    if (olds_ == news_) return false;
    if (ordered_ && olds_.size() == news_.size())
      return !std::ranges::equal(
          olds_, news_, [](Source a, Source b) { return a == b || a.first == kNone || b.first == kNone; });
    const std::size_t removed = std::erase_if(olds_, [](Source source) { return source.first == kNone; });
    const std::size_t added = std::erase_if(news_, [](Source source) { return source.first == kNone; });
    std::ranges::sort(olds_);
    std::ranges::sort(news_);
    common_.clear();
    std::ranges::set_intersection(olds_, news_, std::back_inserter(common_));
    return (olds_.size() > common_.size() && added == 0) || (news_.size() > common_.size() && removed == 0);
  }

 private:
  using Source = std::pair<NodeId, std::int32_t>;  // A node of the new graph, or kNone, and its result.

  static void list(const DiffSide& side, NodeId v, bool is_old, std::vector<Source>& sources) {
    sources.clear();
    for (EdgeId e = side.graph.first_operand[v]; e < side.graph.first_operand[v + 1]; ++e) {
      const NodeId tail = side.graph.tail[e];
      sources.emplace_back(is_old || side.partner[tail] == kNone ? side.partner[tail] : tail,
                           side.graph.result[e]);
    }
  }

  const DiffSide& old_;
  const DiffSide& new_;
  bool ordered_;
  std::vector<Source> olds_, news_, common_;
};

// Whether more than a tenth of the nodes have no partner like themselves.
bool is_far_apart(const DiffSide& old_side, const DiffSide& new_side) {
  std::size_t alike = 0;
  for (std::size_t v = 0; v < new_side.partner.size(); ++v)
    alike += new_side.partner[v] != kNone &&
             old_side.signature[new_side.partner[v]].label == new_side.signature[v].label;
  return 10 * alike < 9 * std::max(old_side.partner.size(), new_side.partner.size());
}

// Fusion and rescheduling leave few surroundings as they were. Matching from anchors then takes over, if it
// pairs more matrix products or else more nodes.
void match_through_passes(DiffSide& old_side, DiffSide& new_side) {
  const Flow old_flow(old_side.graph), new_flow(new_side.graph);
  DiffSide olds = old_side, news = new_side;
  const auto worth = [&] {
    part_cycles(old_flow, new_flow, olds, news);
    std::pair<int, int> paired;
    for (NodeId v = 0; v < news.graph.node_count(); ++v) {
      paired.first += news.partner[v] != kNone && is_linear(new_flow.verb[v]) &&
                      is_linear(old_flow.verb[news.partner[v]]);
      paired.second += news.partner[v] != kNone;
    }
    return paired;
  };
  const auto by_surroundings = worth();
  pair_by_anchors(old_flow, new_flow, olds, news);
  match_more_nodes(olds, news, true);
  if (worth() <= by_surroundings) return;
  old_side.partner = std::move(olds.partner);
  new_side.partner = std::move(news.partner);
}

}  // namespace

Diff diff_graphs(const Graph& old_graph, const Graph& new_graph) {
  const bool ordered = has_ordered_operands(old_graph) && has_ordered_operands(new_graph);
  DiffSide old_side{old_graph, signatures_of(old_graph, ordered), {}};
  DiffSide new_side{new_graph, signatures_of(new_graph, ordered), {}};
  match_nodes(old_side, new_side, ordered);
  if (ordered && is_far_apart(old_side, new_side)) match_through_passes(old_side, new_side);

  Diff diff;
  OperandComparer operands(old_side, new_side, ordered);
  for (NodeId v = 0; v < new_graph.node_count(); ++v) {
    const NodeId was = new_side.partner[v];
    const bool changed = was != kNone && (old_side.signature[was].label != new_side.signature[v].label ||
                                          operands.differ(was, v));
    diff.change_of_new.push_back(was == kNone ? Change::kAdded
                                 : changed    ? Change::kChanged
                                              : Change::kUnchanged);
    ++diff.counts[static_cast<std::size_t>(diff.change_of_new.back())];
  }
  diff.counts[static_cast<std::size_t>(Change::kRemoved)] = std::ranges::count(old_side.partner, kNone);
  diff.new_of_old = std::move(old_side.partner);
  diff.old_of_new = std::move(new_side.partner);
  return diff;
}

}  // namespace opweave
