#include "core/views/tidy_plan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>

#include "core/analysis/phases.h"
#include "core/buckets.h"
#include "core/query/fields.h"
#include "core/query/short_names.h"

namespace opweave {
namespace {

using Fate = TidyPlan::Fate;
using What = Inlined::What;

// As many numbers as a shape has.
constexpr double kMostSmallElements = 8;

enum class Chore : std::uint8_t {
  kNoChore,
  kReadsShape,  // It takes only the shape of its operand, or checks something.
  kFills,       // It makes a constant of the shape that its operands give.
  kFillsLike,   // It makes a constant of its operand's shape.
  kChangesNothing,
  kCasts,     // It changes nothing if its result has its operand's type.
  kReshapes,  // The same, if all dimensions are known.
  kExpands,   // The same, but its result may be much larger.
  kDropsOut,
  kIsBarrier,
};

struct ChoreWords {
  Chore chore;
  std::string_view words;  // As `words_of_op` gives them, between spaces.
};

constexpr std::array kChores{
    ChoreWords{Chore::kReadsShape,
               " shape shapeof size symsize symnumel symstride getdimensionsize assert asserttensormetadata "
               "assertscalar assertasync symconstrainrange symconstrainrangeforsize "},
    ChoreWords{Chore::kFills, " constantofshape zeros ones full empty fill scalartensor "},
    ChoreWords{Chore::kFillsLike, " zeroslike oneslike fulllike emptylike newones newzeros newfull "},
    ChoreWords{Chore::kChangesNothing,
               " identity alias detach clone contiguous copy stopgradient name shardingconstraint "
               "liftfreshcopy readvariableop "},
    ChoreWords{Chore::kCasts, " to tocopy cast astype convert convertelementtype "},
    ChoreWords{Chore::kReshapes, " reshape view unsafeview flatten squeeze slice "},
    ChoreWords{Chore::kExpands, " expand broadcast broadcastindim broadcastto tile repeat "},
    ChoreWords{Chore::kDropsOut, " dropout "},
    ChoreWords{Chore::kIsBarrier, " optbarrier optimizationbarrier "},
};

Chore chore_of(std::string_view op) {
  for (const std::string& word : words_of_op(op))
    for (const ChoreWords& row : kChores)
      if (!word.empty() && row.words.find(" " + word + " ") != std::string_view::npos) return row.chore;
  return Chore::kNoChore;
}

}  // namespace

class TidyPlanner {
 public:
  TidyPlanner(TidyPlan& plan, const TidyInput& input, std::span<const Totals> totals)
      : plan_(plan),
        graph_(input.graph),
        origin_(input.origin),
        node_of_(input.node_of),
        totals_(totals),
        flow_(input.source.flow()),
        roles_(input.source.roles()),
        phases_(input.source.phases()),
        source_(flow_.graph),
        chore_of_op_(source_.strings.size()),
        is_planned_(graph_.node_count()) {}

  void plan() {
    order_nodes();
    for (const NodeId v : plan_.order) {
      for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e)
        plan_.route[e] = follow(e);
      if (is_as_in_source(v)) decide(v, origin_[v]);
      is_planned_[v] = 1;
    }
  }

 private:
  void order_nodes() {
    std::vector<std::int32_t> place(source_.node_count());
    for (std::int32_t at = 0; at < std::ssize(flow_.order); ++at) place[flow_.order[at]] = at;
    std::iota(plan_.order.begin(), plan_.order.end(), 0);
    const auto place_of = [&](NodeId v) { return place[origin_[v]]; };
    if (!std::ranges::is_sorted(plan_.order, {}, place_of))
      std::ranges::stable_sort(plan_.order, {}, place_of);
  }

  // A collapsed group is not, and neither is a value that a view has made a node.
  [[nodiscard]] bool is_as_in_source(NodeId v) const {
    return graph_.kind[v] == source_.kind[origin_[v]] && graph_.kind[v] != NodeKind::kOutput &&
           graph_.strings[graph_.op[v]] == source_.strings[source_.op[origin_[v]]] &&
           graph_.attr(graph_.node_attrs[v], "collapsed") != "true";
  }

  [[nodiscard]] static EdgeId operand_count(const Graph& graph, NodeId v) {
    return graph.first_operand[v + 1] - graph.first_operand[v];
  }
  // Whether its operands still have the places that they have in the source.
  [[nodiscard]] bool is_intact(NodeId v) const {
    return operand_count(graph_, v) == operand_count(source_, origin_[v]);
  }
  [[nodiscard]] NodeId maker(EdgeId e) const { return graph_.tail[plan_.route[e].edge]; }
  [[nodiscard]] bool is_inlined(EdgeId e) const { return plan_.fate[maker(e)] == Fate::kInlined; }
  template <class Test>
  [[nodiscard]] bool all_operands(NodeId v, EdgeId from, Test test) const {
    for (EdgeId e = graph_.first_operand[v] + from; e < graph_.first_operand[v + 1]; ++e)
      if (!is_inlined(e) || !test(plan_.inlined[maker(e)])) return false;
    return true;
  }
  static bool is_no_weight(const Inlined& value) { return value.what >= What::kConstant; }

  [[nodiscard]] TidyPlan::Route follow(EdgeId e) const {
    const NodeId tail = graph_.tail[e];
    const TidyPlan::Route direct{e, graph_.edge_attrs[e]};
    if (plan_.fate[tail] != Fate::kPassed || flow_.verb[origin_[tail]] == Verb::kTuple) return direct;
    const std::span<const EdgeId> passed = plan_.passed_edges(graph_, e);
    if (passed.size() != 1 || plan_.route[passed[0]].edge == kNone) return direct;
    const TidyPlan::Route& rest = plan_.route[passed[0]];
    return {rest.edge, joined_attrs(graph_, rest.attrs, direct.attrs)};
  }

  void inline_as(NodeId v, const Inlined& value) {
    plan_.fate[v] = Fate::kInlined;
    plan_.inlined[v] = value;
  }
  void pass(NodeId v, EdgeId first, EdgeId end, bool by_result = false) {
    plan_.fate[v] = Fate::kPassed;
    plan_.passing_[v] = {plan_.passed_edges_.size(), static_cast<std::size_t>(end - first), by_result};
    for (EdgeId e = first; e < end; ++e) plan_.passed_edges_.push_back(e);
  }
  void pass_all(NodeId v) { pass(v, graph_.first_operand[v], graph_.first_operand[v + 1]); }

  void decide(NodeId v, NodeId s) {
    std::optional<Chore>& chore = chore_of_op_[source_.op[s]];
    if (!chore) chore = chore_of(source_.strings[source_.op[s]]);
    const Verb verb = flow_.verb[s];
    const bool is_op = graph_.kind[v] == NodeKind::kOp;
    if (is_op && *chore == Chore::kReadsShape) return inline_as(v, {What::kIndex, true, false, v, v});
    if (is_op && (*chore == Chore::kFillsLike ||
                  (*chore == Chore::kFills && is_intact(v) && all_operands(v, 0, is_no_weight))))
      return inline_as(v, {What::kConstant, is_small(s) || fills_a_shape(s), false, v, v});
    if (graph_.kind[v] == NodeKind::kConstant || operand_count(source_, s) == 0) return decide_leaf(v, s);
    if (operand_count(graph_, v) == 0) return;
    if (verb == Verb::kTuple && flow_.is_plumbing[s] != 0) return pass_all(v);
    if (verb == Verb::kMember) return decide_member(v, s);
    if (flow_.is_plumbing[s] != 0 && !is_pointwise(verb)) return decide_plumbing(v, s, *chore);
    if (!is_op) return;
    if (is_intact(v) && try_inlining(v, s, *chore)) return;
    if (!is_no_op(s, *chore)) return;
    if (is_intact(v) && all_operands(v, 1, is_no_weight))
      pass_value(v, graph_.first_operand[v]);
    else if (operand_count(source_, s) == 1)
      pass_all(v);
  }

  [[nodiscard]] bool is_small(NodeId s) const {
    return flow_.elements(s) <= (may_be_real(flow_, s) ? 1 : kMostSmallElements);
  }

  // Without types, ONNX's `ConstantOfShape` is known to be small if its operand is one number, or the shape
  // of a shape.
  [[nodiscard]] bool fills_a_shape(NodeId s) const {
    if (!std::isnan(flow_.elements(s)) || operand_count(source_, s) != 1) return false;
    const NodeId shape = source_.tail[source_.first_operand[s]];
    if (operand_count(source_, shape) != 1) return flow_.elements(shape) <= 1;
    const Verb of = flow_.verb[flow_.root[source_.tail[source_.first_operand[shape]]]];
    return flow_.verb[shape] == Verb::kLeaf && (of == Verb::kLeaf || of == Verb::kConcat);
  }

  // An optimiser's moments, and the running means and counters that a training step only brings up to date.
  [[nodiscard]] bool is_state(NodeId s) const {
    if (phases_.phase[s] == Phase::kUpdate && flow_.elements(s) > 1) return true;
    return !phases_.gradients.empty() && phases_.is_essential[s] == 0 && flow_.users(s).size() == 1 &&
           is_pointwise(flow_.verb[flow_.users(s)[0]]);
  }

  void decide_leaf(NodeId v, NodeId s) {
    const NodeKind kind = graph_.kind[v];
    if (kind == NodeKind::kConstant) {
      if (all_operands(v, 0, is_no_weight))
        inline_as(v, {What::kConstant, is_small(s) || std::isnan(flow_.elements(s)), false, v, v});
    } else if (kind == NodeKind::kParameter || roles_.role[s] == Role::kWeight || phases_.parameters[s] > 0) {
      const bool is_updated = kind == NodeKind::kInput && phases_.phase[s] == Phase::kUpdate;
      inline_as(
          v, {is_updated ? What::kState : What::kWeight, !may_be_real(flow_, s) && is_small(s), false, v, v});
      if (plan_.inlined[v].is_small) plan_.inlined[v].what = What::kConstant;
    } else if (kind == NodeKind::kInput && is_state(s)) {
      inline_as(v, {What::kState, false, false, v, v});
    }
  }

  // An argument of a body, the op that holds a body, or a barrier.
  void decide_plumbing(NodeId v, NodeId s, Chore chore) {
    const EdgeId first = graph_.first_operand[v], count = operand_count(graph_, v);
    if (flow_.verb[s] == Verb::kBarrier && chore != Chore::kIsBarrier) return;
    if (operand_count(source_, s) == 1) return count == 1 ? pass_value(v, first) : pass_all(v);
    if (!is_intact(v)) return;
    // A jaxpr's `while` lists its condition last.
    const bool ends_in_condition = source_.format == "jaxpr" && source_.strings[source_.op[s]] == "while";
    const EdgeId results = flow_.verb[s] == Verb::kBarrier ? count : flow_.types.result_count(s);
    pass(v, first + std::max(count - results - (ends_in_condition ? 1 : 0), 0), first + count, true);
  }

  void decide_member(NodeId v, NodeId s) {
    const EdgeId first = graph_.first_operand[v];
    const NodeId tuple = maker(first);
    const bool is_plain = is_intact(v) && is_planned_[tuple] != 0;
    if (is_plain && plan_.fate[tuple] != Fate::kPassed) {
      // The members of an input are the real inputs.
      if (operand_count(graph_, tuple) > 0 && all_operands(v, 1, is_no_weight)) pass_value(v, first);
      return;
    }
    const double index = parse_number(source_.attr(source_.node_attrs[s], "index"));
    if (is_plain && flow_.verb[origin_[tuple]] == Verb::kTuple && is_intact(tuple) && index >= 0 &&
        index < operand_count(graph_, tuple) && totals_[v].covers <= totals_[tuple].covers)
      return pass_value(v, graph_.first_operand[tuple] + static_cast<EdgeId>(index));
    pass_as_in_source(v);
  }

  // Where a view has merged members or their makers, an index tells nothing, but the source still does.
  void pass_as_in_source(NodeId v) {
    if (!members_)
      members_.emplace(graph_.node_count(), source_.node_count(), [&](NodeId s) { return node_of_[s]; });
    std::vector<EdgeId> edges;
    NodeId inlined = kNone;
    for (const NodeId s : (*members_)[v]) {
      if (flow_.verb[s] != Verb::kMember) continue;
      const NodeId made_by = node_of_[flow_.original[s]];
      if (made_by == kNone || made_by == v || graph_.uses_of(made_by).empty()) return;
      if (plan_.fate[made_by] != Fate::kInlined)
        edges.push_back(graph_.uses_of(made_by).front());
      else if (inlined == kNone)
        inlined = made_by;
    }
    if (edges.empty() && inlined != kNone) return take_inlined(v, inlined);
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    plan_.fate[v] = Fate::kPassed;
    plan_.passing_[v] = {plan_.passed_edges_.size(), edges.size()};
    plan_.passed_edges_.insert(plan_.passed_edges_.end(), edges.begin(), edges.end());
  }

  // `v` has the value of the edge `e`, or a slice of it.
  void pass_value(NodeId v, EdgeId e) {
    if (!is_inlined(e)) return pass(v, e, e + 1);
    take_inlined(v, maker(e));
  }

  void take_inlined(NodeId v, NodeId from) {
    const NodeId s = origin_[v];
    const bool is_argument = graph_.kind[v] == NodeKind::kValue ||
                             (flow_.verb[s] == Verb::kMember &&
                              graph_.kind[graph_.tail[graph_.first_operand[v]]] == NodeKind::kValue);
    // A constant that enters a loop may be only the first of its values.
    if (is_argument && flow_.loop_of(s) != kNone && plan_.inlined[from].what == What::kConstant) {
      const bool counts = !may_be_real(flow_, s) && is_small(s);
      return inline_as(v, {counts ? What::kIndex : What::kState, counts, false, v, v});
    }
    inline_as(v, moved(plan_.inlined[from], v));
  }

  // A layer's slice of stacked weights shows its own shape, without the dimension of 1 that is left over.
  [[nodiscard]] Inlined moved(Inlined value, NodeId v) const {
    const NodeId s = origin_[v], before = origin_[value.shaped];
    if (flow_.elements(s) < flow_.elements(before) ||
        (value.is_slice && flow_.elements(s) == flow_.elements(before) &&
         flow_.types.rank(s) < flow_.types.rank(before))) {
      value.is_slice = true;
      value.shaped = v;
    }
    return value;
  }

  bool try_inlining(NodeId v, NodeId s, Chore chore) {
    const Verb verb = flow_.verb[s];
    const EdgeId first = graph_.first_operand[v];
    if (!is_inlined(first) || verb == Verb::kOther || verb == Verb::kLeaf) return false;
    const bool is_unknown = std::isnan(flow_.elements(s));
    if ((verb == Verb::kMove || verb == Verb::kSlice) && all_operands(v, 1, is_no_weight) &&
        (chore != Chore::kDropsOut || is_no_op(s, chore))) {
      Inlined value = moved(plan_.inlined[maker(first)], v);
      value.is_small &= is_unknown ? chore != Chore::kExpands : is_small(s);
      inline_as(v, value);
      return true;
    }
    const auto is_small_number = [](const Inlined& value) { return is_no_weight(value) && value.is_small; };
    if (!all_operands(v, 0, is_small_number) || !(is_unknown || is_small(s))) return false;
    inline_as(v, {What::kIndex, true, false, v, v});
    return true;
  }

  [[nodiscard]] bool is_no_op(NodeId s, Chore chore) const {
    const ValueType& type = flow_.types.of_all(s);
    const auto keeps_type = [&] {
      return type.form == ValueType::Form::kTensor && type == flow_.types.of_edge(source_.first_operand[s]);
    };
    const auto attr = [&](std::string_view key) { return source_.attr(source_.node_attrs[s], key); };
    switch (chore) {
      case Chore::kChangesNothing:
        return operand_count(source_, s) == 1;
      case Chore::kCasts:
        return keeps_type();
      case Chore::kReshapes:
      case Chore::kExpands:
        return keeps_type() && !std::isnan(flow_.elements(s));
      case Chore::kDropsOut:
        return attr("train") == "false" || parse_number(attr("p")) == 0 ||
               (source_.strings[source_.op[s]] == "Dropout" && source_.format == "onnx" &&
                operand_count(source_, s) < 3);
      default:
        return flow_.verb[s] == Verb::kMove && short_op_name(source_, s).ends_with("Sharding");
    }
  }

  TidyPlan& plan_;
  const Graph& graph_;
  std::span<const NodeId> origin_, node_of_;
  std::span<const Totals> totals_;
  const Flow& flow_;
  const Roles& roles_;
  const Phases& phases_;
  const Graph& source_;
  std::vector<std::optional<Chore>> chore_of_op_;  // By StringId.
  std::vector<std::uint8_t> is_planned_;
  std::optional<Buckets> members_;  // Per node: those of the source that it stands for.
};

TidyPlan::TidyPlan(const TidyInput& input, std::span<const Totals> totals)
    : order(input.graph.node_count()),
      route(input.graph.edge_count()),
      fate(input.graph.node_count(), Fate::kDrawn),
      inlined(input.graph.node_count()),
      passing_(input.graph.node_count()) {
  TidyPlanner(*this, input, totals).plan();
}

AttrListId joined_attrs(const Graph& graph, AttrListId earlier, AttrListId later) {
  return later == 0 || graph.attr(earlier, "carried") == "true" ? earlier : later;
}

std::span<const EdgeId> TidyPlan::passed_edges(const Graph& graph, EdgeId e) const {
  const Passing& passing = passing_[graph.tail[e]];
  const std::span<const EdgeId> all = std::span(passed_edges_).subspan(passing.first, passing.count);
  if (!passing.by_result) return all;
  return all.subspan(std::min<std::size_t>(std::max(graph.result[e], 0), all.size() - 1), 1);
}

}  // namespace opweave
