#include "core/views/roll.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "core/group_tree.h"
#include "core/views/view_builder.h"

namespace opweave {
namespace {

class Roller {
 public:
  Roller(const Graph& graph, const Repeats& repeats, std::span<const std::int32_t> shown)
      : graph_(graph),
        sequence_(repeats.sequence),
        view_(graph),
        shown_as_(graph.node_count()),
        roll_of_(graph.node_count(), kNone) {
    std::iota(shown_as_.begin(), shown_as_.end(), 0);
    place_rolls(repeats, shown);
  }

  View roll(std::span<const Totals> totals) && {
    // An inner roll comes after its outer one, so going backwards maps each block onto a finished one.
    for (auto r = static_cast<std::int32_t>(rolls_.size()); r-- > 0;) claim_shown_block(r);
    for (auto r = static_cast<std::int32_t>(rolls_.size()); r-- > 0;) map_other_blocks(r);
    map_leaves();
    map_outputs();
    add_nodes();
    add_edges();
    view_.write_totals(totals);
    return std::move(view_).finish();
  }

 private:
  // A repeat at one place: a nested one has a place in each block of its parent that is drawn.
  struct Roll {
    std::int32_t repeat, start, period, count, shown_start;
    std::int32_t parent;
    GroupId outer_group = kNone;  // Of the source: holds all of its blocks.
    GroupId box = kNone;
    bool shapes_vary = false;
  };

  void place_rolls(const Repeats& repeats, std::span<const std::int32_t> shown) {
    struct Place {
      std::int32_t shift, roll;
    };
    std::vector<std::vector<Place>> drawn_blocks(repeats.list.size());
    const std::vector<Place> top_level{{0, kNone}};
    for (std::int32_t r = 0; r < std::ssize(repeats.list); ++r) {
      const Repeat& repeat = repeats.list[r];
      const std::int32_t block = shown.empty() ? 0 : std::min(shown[r], repeat.count - 1);
      for (const Place& place : repeat.parent == kNone ? top_level : drawn_blocks[repeat.parent]) {
        if (block < 0) {
          for (std::int32_t i = 0; i < repeat.count; ++i)
            drawn_blocks[r].push_back({place.shift + i * repeat.period, place.roll});
          continue;
        }
        const std::int32_t start = repeat.start + place.shift;
        drawn_blocks[r].push_back(
            {place.shift + block * repeat.period, static_cast<std::int32_t>(rolls_.size())});
        rolls_.push_back({r, start, repeat.period, repeat.count, start + block * repeat.period, place.roll});
      }
    }
  }

  void claim_shown_block(std::int32_t r) {
    Roll& roll = rolls_[r];
    roll.outer_group = graph_.group[sequence_.nodes[roll.start]];
    for (std::int32_t at = roll.start; at < roll.start + roll.count * roll.period; ++at)
      roll.outer_group = common_group(graph_, roll.outer_group, graph_.group[sequence_.nodes[at]]);
    for (std::int32_t at = roll.shown_start; at < roll.shown_start + roll.period; ++at)
      if (roll_of_[sequence_.nodes[at]] == kNone) roll_of_[sequence_.nodes[at]] = r;
  }

  void map_other_blocks(std::int32_t r) {
    Roll& roll = rolls_[r];
    for (std::int32_t block = roll.start; block < roll.start + roll.count * roll.period;
         block += roll.period) {
      if (block == roll.shown_start) continue;
      for (std::int32_t i = 0; i < roll.period; ++i) {
        const NodeId v = sequence_.nodes[block + i];
        shown_as_[v] = shown_as_[sequence_.nodes[roll.shown_start + i]];
        roll_of_[v] = r;
        roll.shapes_vary = roll.shapes_vary || differ_in_shape(v, sequence_.nodes[roll.shown_start + i]);
      }
    }
  }

  // In a tidy view, the shapes of an op's weights are in an attribute.
  [[nodiscard]] bool differ_in_shape(NodeId a, NodeId b) const {
    if (graph_.type[a] != graph_.type[b])
      return graph_.type[a] != kEmptyString && graph_.type[b] != kEmptyString;
    if (!is_tidy_) return false;
    const std::string_view inlined = graph_.attr(graph_.node_attrs[a], "inlined");
    return inlined.starts_with("W ") && inlined != graph_.attr(graph_.node_attrs[b], "inlined");
  }

  [[nodiscard]] bool lies_in(std::int32_t position, std::int32_t r) const {
    return position >= rolls_[r].start && position < rolls_[r].start + rolls_[r].count * rolls_[r].period;
  }

  // A leaf follows its first user, if the block that is drawn has a leaf of its own in that place. Going
  // backwards, a leaf that uses another comes first.
  void map_leaves() {
    for (const bool has_operands : {true, false}) {
      for (NodeId leaf = graph_.node_count(); leaf-- > 0;) {
        const EdgeId use = sequence_.first_use_of_leaf[leaf];
        if (use == kNone || (operand_count(leaf) > 0) != has_operands) continue;
        const NodeId user = graph_.head[use], twin = graph_.tail[drawn_operand(use)];
        if (twin == leaf || sequence_.token[twin] != sequence_.token[leaf] ||
            sequence_.first_use_of_leaf[twin] == kNone)
          continue;
        shown_as_[leaf] = twin;
        roll_of_[leaf] = roll_of_[user];
        if (roll_of_[user] != kNone && differ_in_shape(leaf, twin)) rolls_[roll_of_[user]].shapes_vary = true;
        // An inner roll has the higher index.
        if (roll_of_[user] != kNone && lies_in(sequence_.position[twin], roll_of_[user]))
          roll_of_[twin] = std::max(roll_of_[twin], roll_of_[user]);
      }
      resolve_chains();
    }
  }

  [[nodiscard]] EdgeId operand_count(NodeId v) const {
    return graph_.first_operand[v + 1] - graph_.first_operand[v];
  }

  // The edge in the same place in the block that is drawn, which may have fewer operands there.
  [[nodiscard]] EdgeId drawn_operand(EdgeId e) const {
    const NodeId user = graph_.head[e], shown = shown_as_[user];
    if (operand_count(shown) == 0) return e;
    return graph_.first_operand[shown] + std::min(e - graph_.first_operand[user], operand_count(shown) - 1);
  }

  // The leaf of a drawn block may have been first used in one that is not drawn.
  void resolve_chains() {
    constexpr int kLongestChain = 64;
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      NodeId end = shown_as_[v];
      for (int step = 0; step < kLongestChain && shown_as_[end] != end; ++step) end = shown_as_[end];
      if (shown_as_[end] == end) shown_as_[v] = end;
    }
    for (NodeId v = 0; v < graph_.node_count(); ++v)
      if (shown_as_[shown_as_[v]] != shown_as_[v]) shown_as_[v] = v;
  }

  void map_outputs() {
    std::map<std::tuple<NodeId, std::int32_t, std::uint64_t>, NodeId> first_output;
    for (const bool of_drawn_nodes : {true, false}) {
      for (NodeId v = 0; v < graph_.node_count(); ++v) {
        const EdgeId e = graph_.first_operand[v];
        if (graph_.kind[v] != NodeKind::kOutput || graph_.first_operand[v + 1] != e + 1) continue;
        const NodeId source = graph_.tail[e], shown = shown_as_[source];
        if ((shown == source) != of_drawn_nodes || graph_.kind[source] == NodeKind::kOutput) continue;
        const NodeId first =
            first_output.try_emplace({shown, graph_.result[e], sequence_.token[v]}, v).first->second;
        if (of_drawn_nodes || first == v) continue;
        shown_as_[v] = first;
        roll_of_[first] = std::max(roll_of_[first], roll_of_[source]);
      }
    }
  }

  // The view's group for a node of `group` that is drawn in the roll `r`.
  GroupId group_in(std::int32_t r, GroupId group) {
    if (r == kNone) return view_.copy_group(group);
    const Roll& roll = rolls_[r];
    const bool inside = common_group(graph_, group, roll.outer_group) == roll.outer_group;
    return inside ? view_.copy_group(group, roll.outer_group, roll.box) : roll.box;
  }

  void add_nodes() {
    for (Roll& roll : rolls_) {
      const std::string title = times_text(roll.count);
      AttrListId attrs = view_.with_attrs(
          0,
          {{"repeat", std::to_string(roll.repeat)}, {"count", std::to_string(roll.count)}, {"label", title}});
      if (roll.shapes_vary) attrs = view_.with_attrs(attrs, {{"shapes_vary", "true"}});
      roll.box = view_.add_group(title, group_in(roll.parent, roll.outer_group), attrs);
    }
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      if (shown_as_[v] != v) continue;
      NodeRecord record = view_.record_of(v);
      record.group = group_in(roll_of_[v], graph_.group[v]);
      view_.add_node(v, record);
    }
    stands_for_many_.resize(graph_.node_count());
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      if (shown_as_[v] == v) continue;
      view_.merge_node(v, view_.node_of(shown_as_[v]));
      stands_for_many_[v] = stands_for_many_[shown_as_[v]] = true;
    }
  }

  // The edges into drawn nodes come first, so that operands keep their order.
  void add_edges() {
    for (const bool into_drawn : {true, false}) {
      for (EdgeId e = 0; e < graph_.edge_count(); ++e) {
        const NodeId tail = graph_.tail[e], head = graph_.head[e];
        if ((shown_as_[head] == head) != into_drawn) continue;
        if (!stands_for_many_[tail] && !stands_for_many_[head]) {
          view_.copy_edge(e);
          continue;
        }
        // Blocks that each take another result of one op share an edge too.
        const EdgeId drawn = drawn_operand(e);
        const bool same_op = graph_.tail[drawn] == tail;
        view_.merge_edge(e, view_.node_of(tail), view_.node_of(head), graph_.result[same_op ? drawn : e],
                         is_carried(tail, head) ? carried_attrs(graph_.edge_attrs[e]) : graph_.edge_attrs[e]);
      }
    }
  }

  // A value that is drawn against the order in which it was computed comes from an earlier block.
  [[nodiscard]] bool is_carried(NodeId tail, NodeId head) const {
    const std::vector<std::int32_t>& at = sequence_.position;
    if (tail == head || !sequence_.holds(tail) || at[head] == kNone) return false;
    return (at[tail] < at[head]) != (at[shown_as_[tail]] < at[shown_as_[head]]) ||
           shown_as_[tail] == shown_as_[head];
  }

  AttrListId carried_attrs(AttrListId base) {
    const auto [known, is_new] = carried_attrs_.try_emplace(base);
    if (is_new)
      known->second =
          view_.with_attrs(base, {{"carried", "true"}, {"constraint", "false"}, {"style", "dashed"}});
    return known->second;
  }

  const Graph& graph_;
  const OpSequence& sequence_;
  const bool is_tidy_ = graph_.strings.find("inlined") != kEmptyString;
  ViewBuilder view_;
  std::vector<Roll> rolls_;
  std::vector<NodeId> shown_as_;
  // For a node that is drawn, the innermost roll around it; for another, the outermost one that hides it.
  std::vector<std::int32_t> roll_of_;
  std::vector<bool> stands_for_many_;
  std::map<AttrListId, AttrListId> carried_attrs_;
};

}  // namespace

View roll_repeats(const Graph& graph, const Repeats& repeats, std::span<const std::int32_t> shown,
                  std::span<const Totals> totals) {
  if (totals.empty()) return Roller(graph, repeats, shown).roll(node_totals(graph));
  return Roller(graph, repeats, shown).roll(totals);
}

}  // namespace opweave
