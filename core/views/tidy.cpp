#include "core/views/tidy.h"

#include <string>
#include <utility>
#include <vector>

#include "core/limits.h"
#include "core/views/tidy_notes.h"
#include "core/views/view_builder.h"

namespace opweave {
namespace {

using Fate = TidyPlan::Fate;

class Tidier {
 public:
  Tidier(const TidyInput& input, std::span<const Totals> totals)
      : input_(input),
        graph_(input.graph),
        totals_(totals),
        plan_(input, totals),
        view_(graph_),
        home_(graph_.node_count(), kNone),
        attrs_(graph_.node_attrs),
        seen_for_(graph_.edge_count(), kNone) {}

  View tidy() && {
    for (NodeId v = 0; v < graph_.node_count(); ++v)
      if (plan_.fate[v] == Fate::kDrawn) gather_operands(v);
    find_homes();
    add_nodes();
    for (const Link& link : links_)
      view_.add_edge(link.drawn, view_.node_of(graph_.tail[link.value]),
                     view_.node_of(graph_.head[link.drawn]), graph_.result[link.value], link.attrs);
    view_.write_totals(totals_);
    return std::move(view_).finish();
  }

 private:
  // The edge `drawn` carries what the edge `value` does.
  struct Link {
    EdgeId drawn, value;
    AttrListId attrs;
  };

  void gather_operands(NodeId v) {
    home_[v] = v;
    inlined_.clear();
    for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e) unfold(e);
    // Only an op's label has a line for them, and an attribute of the user's stays.
    if (inlined_.empty() || graph_.kind[v] != NodeKind::kOp || !graph_.attr(attrs_[v], "inlined").empty() ||
        graph_.attr(attrs_[v], "collapsed") == "true")
      return;
    if (const std::string note = note_on(input_, v, inlined_); !note.empty())
      attrs_[v] = view_.with_attrs(attrs_[v], {{"inlined", note}});
  }

  // Takes tuples apart, and follows what the plan could not, because a cycle leads to it.
  void unfold(EdgeId e) {
    const NodeId user = graph_.head[e];
    for (pending_.assign({plan_.route[e]}); !pending_.empty();) {
      const TidyPlan::Route route = pending_.back();
      pending_.pop_back();
      const NodeId maker = graph_.tail[route.edge];
      if (plan_.fate[maker] == Fate::kDrawn) {
        links_.push_back({e, route.edge, route.attrs});
      } else if (plan_.fate[maker] == Fate::kInlined) {
        inlined_.push_back({plan_.inlined[maker], e == graph_.first_operand[user]});
        if (home_[maker] == kNone) home_[maker] = user;
      } else {
        const std::span<const EdgeId> passed = plan_.passed_edges(graph_, route.edge);
        for (auto next = passed.rbegin(); next != passed.rend(); ++next) follow(*next, route.attrs, e);
      }
    }
  }

  void follow(EdgeId next, AttrListId attrs, EdgeId drawn) {
    if (--steps_left_ < 0)
      throw LimitError("taking this graph's tuples apart makes too many edges; draw it without --tidy");
    if (std::exchange(seen_for_[next], drawn) != drawn)
      pending_.push_back({plan_.route[next].edge, joined_attrs(graph_, plan_.route[next].attrs, attrs)});
  }

  // What is inlined goes with its first user, and what is passed with the op that made its value. Whatever is
  // left goes with any neighbour.
  void find_homes() {
    const auto adopt = [&](NodeId v, NodeId neighbour) {
      if (home_[v] == kNone) home_[v] = home_[neighbour];
    };
    const auto maker = [&](EdgeId e) { return graph_.tail[plan_.route[e].edge]; };
    for (auto v = plan_.order.rbegin(); v != plan_.order.rend(); ++v)
      for (EdgeId e = graph_.first_operand[*v]; e < graph_.first_operand[*v + 1]; ++e)
        if (plan_.fate[*v] == Fate::kInlined && plan_.fate[maker(e)] == Fate::kInlined) adopt(maker(e), *v);
    for (int round = 0; round < 2; ++round) {
      for (const NodeId v : plan_.order) {
        if (plan_.fate[v] == Fate::kPassed && !graph_.uses_of(v).empty())
          adopt(v, maker(graph_.uses_of(v).front()));
        for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e)
          adopt(v, graph_.tail[e]);
      }
      for (auto v = plan_.order.rbegin(); v != plan_.order.rend(); ++v)
        for (const EdgeId e : graph_.uses_of(*v)) adopt(*v, graph_.head[e]);
    }
    gather_unused();
  }

  // Weights that nothing uses share one node. Other such nodes go with the one before them in the file.
  void gather_unused() {
    NodeId before = kNone;
    for (NodeId v = 0; v < graph_.node_count() && before == kNone; ++v) before = home_[v];
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      if (home_[v] != kNone) {
        before = home_[v];
      } else if (graph_.kind[v] == NodeKind::kParameter || graph_.kind[v] == NodeKind::kInput) {
        if (unused_count_++ == 0) first_unused_ = v;
        home_[v] = first_unused_;
      } else {
        home_[v] = before == kNone ? v : before;
      }
    }
  }

  void add_nodes() {
    for (NodeId v = 0; v < graph_.node_count(); ++v) {
      if (home_[v] != v) continue;
      NodeRecord record = view_.record_of(v);
      record.attrs = attrs_[v];
      if (v == first_unused_ && unused_count_ > 1) {
        record.name = view_.builder().intern(std::to_string(unused_count_) + " unused");
        record.type = kEmptyString;
      } else {
        record.group = view_.copy_group(graph_.group[v]);
      }
      view_.add_node(v, record);
    }
    for (NodeId v = 0; v < graph_.node_count(); ++v)
      if (home_[v] != v) view_.merge_node(v, view_.node_of(home_[v]));
  }

  const TidyInput& input_;
  const Graph& graph_;
  std::span<const Totals> totals_;
  const TidyPlan plan_;
  ViewBuilder view_;
  std::vector<NodeId> home_;       // Per node: the drawn node that stands for it.
  std::vector<AttrListId> attrs_;  // Per node.
  std::vector<Link> links_;
  std::vector<InlinedOperand> inlined_;
  std::vector<TidyPlan::Route> pending_;
  std::vector<EdgeId> seen_for_;  // Per edge: the drawn edge for which it was last followed.
  std::int64_t steps_left_ = 8 * std::int64_t{graph_.edge_count()} + 10'000'000;
  NodeId first_unused_ = kNone, unused_count_ = 0;
};

}  // namespace

View tidy(const TidyInput& input, std::span<const Totals> totals) { return Tidier(input, totals).tidy(); }

}  // namespace opweave
