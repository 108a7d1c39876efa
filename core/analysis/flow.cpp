#include "core/analysis/flow.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "core/analysis/trips.h"
#include "core/hash.h"
#include "core/query/fields.h"

namespace opweave {
namespace {

// Source order where that will do. Otherwise a depth-first search, which leaves out the edges that close a
// cycle.
std::vector<NodeId> operands_first(const Graph& graph) {
  std::vector<NodeId> order;
  order.reserve(graph.node_count());
  std::vector<std::uint8_t> seen(graph.node_count());
  std::vector<std::pair<NodeId, EdgeId>> path;
  for (NodeId start = 0; start < graph.node_count(); ++start) {
    if (std::exchange(seen[start], 1) != 0) continue;
    for (path.emplace_back(start, graph.first_operand[start]); !path.empty();) {
      const auto [v, e] = path.back();
      if (e == graph.first_operand[v + 1]) {
        order.push_back(v);
        path.pop_back();
        continue;
      }
      ++path.back().second;
      if (const NodeId tail = graph.tail[e]; std::exchange(seen[tail], 1) == 0)
        path.emplace_back(tail, graph.first_operand[tail]);
    }
  }
  return order;
}

std::vector<Verb> verbs_of(const Graph& graph) {
  constexpr auto kUnknown = Verb::kTaken;
  std::vector<Verb> of_op(graph.strings.size(), kUnknown), verbs(graph.node_count(), Verb::kLeaf);
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    if (graph.first_operand[v] == graph.first_operand[v + 1] || graph.kind[v] == NodeKind::kConstant)
      continue;
    Verb& known = of_op[graph.op[v]];
    if (known == kUnknown) known = verb_of(graph.strings[graph.op[v]]);
    verbs[v] = graph.kind[v] == NodeKind::kOutput ? Verb::kOther : known;
    if (known != Verb::kOther) continue;
    for (const std::string_view key : {"custom_call_target", "call_target_name"})
      if (const std::string_view target = graph.attr(graph.node_attrs[v], key); !target.empty())
        verbs[v] = verb_of_target(target);
  }
  return verbs;
}

}  // namespace

class FlowTracer {
 public:
  explicit FlowTracer(Flow& flow)
      : flow_(flow),
        graph_(flow.graph),
        value_of_edge_(graph_.edge_count()),
        passed_(graph_.node_count()),
        first_passed_(graph_.node_count(), kNone),
        is_traced_(graph_.node_count()),
        has_copies_(graph_.format == "hlo" && graph_.strings.find("fusion") != kEmptyString) {}

  void trace() {
    find_bodies();
    for (const NodeId v : flow_.order) trace(v);
    list_users();
    for (Loop& loop : flow_.loops)
      loop.trips = count_trips(flow_, loop, flow_.holder[loop.group], body_results(loop));
  }

 private:
  struct Value {
    NodeId node = kNone;
    std::int32_t result = 0;
  };

  // The op that holds a body comes last in the body's group.
  void find_bodies() {
    flow_.holder.assign(graph_.group_count(), kNone);
    for (NodeId v = 0; v < graph_.node_count(); ++v)
      if (graph_.group[v] != kNone && graph_.kind[v] == NodeKind::kOp) flow_.holder[graph_.group[v]] = v;
    for (GroupId g = 0; g < graph_.group_count(); ++g) {
      NodeId& v = flow_.holder[g];
      if (v != kNone && graph_.attr(graph_.group_attrs[g], "body_of") != graph_.strings[graph_.op[v]])
        v = kNone;
      const GroupId parent = graph_.group_parent[g];
      flow_.loop_of_group_.push_back(parent == kNone ? kNone : flow_.loop_of_group_[parent]);
      if ((v == kNone || flow_.verb[v] != Verb::kLoop) && graph_.attr(graph_.group_attrs[g], "times").empty())
        continue;
      flow_.loops.push_back({g, flow_.loop_of_group_[g]});
      flow_.loop_of_group_[g] = static_cast<std::int32_t>(flow_.loops.size() - 1);
    }
  }

  [[nodiscard]] std::vector<NodeId> body_results(const Loop& loop) const {
    std::vector<NodeId> results;
    if (const NodeId v = flow_.holder[loop.group]; v != kNone)
      for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e)
        if (value_of_edge_[e].node != kNone) results.push_back(value_of_edge_[e].node);
    return results;
  }

  // What an edge really carries. Nothing, if it closes a cycle.
  [[nodiscard]] Value follow(EdgeId e) const {
    const NodeId tail = graph_.tail[e];
    if (is_traced_[tail] == 0) return {};
    if (passed_[tail].node != kNone)
      return {passed_[tail].node, graph_.result[e] == 0 ? passed_[tail].result : graph_.result[e]};
    if (first_passed_[tail] == kNone) return {tail, graph_.result[e]};
    const EdgeId operand = first_passed_[tail] + std::max(graph_.result[e], 0);
    return value_of_edge_[std::min(operand, graph_.first_operand[tail + 1] - 1)];
  }

  [[nodiscard]] Value member_of(Value tuple, NodeId v) const {
    const double index = parse_number(graph_.attr(graph_.node_attrs[v], "index"));
    if (tuple.node == kNone || !(index >= 0 && index < 1e9)) return tuple;
    const auto place = static_cast<std::int32_t>(index);
    const bool lists_them = flow_.verb[tuple.node] == Verb::kTuple;
    if (!lists_them) return {tuple.node, place};
    const EdgeId e = graph_.first_operand[tuple.node] + place;
    return e < graph_.first_operand[tuple.node + 1] ? value_of_edge_[e] : Value{};
  }

  // Returns whether the node only passes values on.
  bool pass_on(NodeId v) {
    const EdgeId first = graph_.first_operand[v], count = graph_.first_operand[v + 1] - first;
    Verb& verb = flow_.verb[v];
    if (count == 0 || graph_.kind[v] == NodeKind::kOutput) return false;
    // HLO passes several values through a barrier as one tuple.
    if (verb == Verb::kBarrier && count > 1 && graph_.format == "hlo") verb = Verb::kTuple;
    if (verb == Verb::kTuple) return true;
    // Where a graph has lost its groups, a call's operands are still its body's results.
    const bool holds_body =
        graph_.group_count() == 0 ? verb == Verb::kCall || verb == Verb::kLoop : flow_.holds_body(v);
    if (verb == Verb::kBarrier) {
      first_passed_[v] = first;
    } else if (holds_body && (verb == Verb::kCall || verb == Verb::kLoop || verb == Verb::kOther) &&
               !chooses(v)) {
      first_passed_[v] = flow_.first_body_result(v);
    } else if (verb == Verb::kMember) {
      passed_[v] = member_of(value_of_edge_[first], v);
    } else if (graph_.kind[v] == NodeKind::kValue && count == 1 && is_argument(v)) {
      passed_[v] = value_of_edge_[first];
    }
    return passed_[v].node != kNone || first_passed_[v] != kNone;
  }

  [[nodiscard]] bool is_argument(NodeId v) const {
    const std::string_view op = graph_.strings[graph_.op[v]];
    return op == "input" || op == "argument" || op == "parameter" || op == "value" || op == "placeholder";
  }

  // A conditional, a custom call or the like, whose bodies' results are not simply its own.
  [[nodiscard]] bool chooses(NodeId v) const {
    return flow_.verb[v] == Verb::kOther && classify_op(graph_.strings[graph_.op[v]]) == OpClass::kControl;
  }

  // Tuples are taken apart. One that is nested in itself many times over is cut short.
  void add_operands(NodeId v) {
    const EdgeId first = graph_.first_operand[v], last = graph_.first_operand[v + 1];
    for (EdgeId e = last; e-- > first;) pending_.push_back(value_of_edge_[e]);
    for (; !pending_.empty();) {
      const Value value = pending_.back();
      pending_.pop_back();
      if (value.node == kNone) continue;
      if (flow_.verb[value.node] != Verb::kTuple) {
        flow_.operands_.push_back(value.node);
        flow_.taken_.push_back(value.result);
        continue;
      }
      for (EdgeId e = graph_.first_operand[value.node + 1];
           e-- > graph_.first_operand[value.node] && --spare_ > 0;)
        pending_.push_back(value_of_edge_[e]);
    }
  }

  // XLA copies a cheap op into each fusion that needs it. Returns the first op with the same value.
  NodeId first_of_copies(NodeId v) {
    const bool is_constant = graph_.kind[v] == NodeKind::kConstant;
    if (!has_copies_ || !(is_constant || is_pointwise(flow_.verb[v]))) return v;
    const std::string_view detail = graph_.attr(graph_.node_attrs[v], is_constant ? "value" : "direction");
    if (is_constant && std::isnan(parse_number(detail))) return v;
    std::uint64_t key = hash_pair(hash_pair(graph_.op[v], graph_.strings.find(detail)), flow_.loop_of(v));
    key = hash_pair(key, static_cast<std::uint64_t>(std::fmin(std::fmax(flow_.elements(v), 0), 1e18)));
    for (std::size_t i = 0; i < flow_.operands(v).size(); ++i)
      key = hash_pair(hash_pair(key, flow_.root[flow_.operands(v)[i]]), flow_.taken_results(v)[i]);
    return first_with_key_.try_emplace(key, v).first->second;
  }

  // An einsum of a tensor and a vector that sums over nothing.
  [[nodiscard]] bool only_scales(NodeId v) const {
    const std::span<const NodeId> operands = flow_.operands(v);
    const auto scales = [&](NodeId vector, NodeId tensor) {
      return flow_.types.rank(vector) <= 1 && flow_.types.rank(tensor) == flow_.types.rank(v) &&
             flow_.types.rank(v) > 1 && flow_.elements(tensor) == flow_.elements(v);
    };
    return operands.size() == 2 && (scales(operands[0], operands[1]) || scales(operands[1], operands[0]));
  }

  void trace(NodeId v) {
    for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e)
      value_of_edge_[e] = follow(e);
    is_traced_[v] = 1;
    const auto start = flow_.first_operand_[v] = flow_.last_operand_[v] =
        static_cast<EdgeId>(flow_.operands_.size());
    if (pass_on(v)) {
      flow_.is_plumbing[v] = 1;
      const bool passes_one =
          first_passed_[v] + 1 == graph_.first_operand[v + 1] && first_passed_[v] != kNone;
      const NodeId made = passes_one ? value_of_edge_[first_passed_[v]].node : passed_[v].node;
      if (made != kNone && flow_.is_plumbing[made] == 0) flow_.original[v] = made;
      return;
    }
    if (flow_.verb[v] != Verb::kLeaf) add_operands(v);
    flow_.last_operand_[v] = static_cast<EdgeId>(flow_.operands_.size());
    if (const NodeId first = first_of_copies(v); first != v) {
      flow_.operands_.resize(flow_.last_operand_[v] = start);
      flow_.taken_.resize(start);
      flow_.is_plumbing[v] = 1;
      passed_[v] = {flow_.original[v] = first};
      return;
    }
    if (flow_.verb[v] == Verb::kProduct && only_scales(v)) flow_.verb[v] = Verb::kMultiply;
    const std::span<const NodeId> operands = flow_.operands(v);
    for (const NodeId operand : operands) {
      flow_.depth[v] = std::max(flow_.depth[v], flow_.depth[operand] + 1);
      if (graph_.kind[v] == NodeKind::kOutput) flow_.results.push_back({operand, v});
    }
    if (flow_.verb[v] == Verb::kMove && !operands.empty() && flow_.taken_results(v)[0] == 0)
      flow_.root[v] = flow_.root[operands[0]];
  }

  void list_users() {
    std::vector<EdgeId>& first = flow_.first_user_;
    first.assign(graph_.node_count() + 1, 0);
    for (const NodeId operand : flow_.operands_) ++first[operand + 1];
    std::partial_sum(first.begin(), first.end(), first.begin());
    std::vector<EdgeId> next = first;
    flow_.users_.resize(flow_.operands_.size());
    for (const NodeId v : flow_.order)
      for (const NodeId operand : flow_.operands(v)) flow_.users_[next[operand]++] = v;
  }

  Flow& flow_;
  const Graph& graph_;
  std::vector<Value> value_of_edge_;
  std::vector<Value> passed_;         // Per node that stands for one value.
  std::vector<EdgeId> first_passed_;  // Per node whose results are its operands from this one on.
  std::vector<std::uint8_t> is_traced_;
  bool has_copies_;
  std::unordered_map<std::uint64_t, NodeId> first_with_key_;
  std::vector<Value> pending_;
  std::int64_t spare_ = 8 * std::int64_t{graph_.edge_count()};
};

Flow::Flow(const Graph& graph)
    : graph(graph),
      types(graph),
      verb(verbs_of(graph)),
      order(operands_first(graph)),
      is_plumbing(graph.node_count()),
      original(graph.node_count()),
      depth(graph.node_count()),
      first_operand_(graph.node_count()),
      last_operand_(graph.node_count()),
      elements_(graph.node_count()) {
  std::iota(original.begin(), original.end(), 0);
  root = original;
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const ValueType& type = types.of_all(v);
    elements_[v] = type.members.empty() ? types.elements(v) : type.members[0].elements();
  }
  operands_.reserve(graph.edge_count());
  taken_.reserve(graph.edge_count());
  FlowTracer(*this).trace();
}

EdgeId Flow::first_body_result(NodeId v) const {
  // A jaxpr's `while` lists its condition last.
  const bool ends_in_condition = graph.format == "jaxpr" && graph.strings[graph.op[v]] == "while";
  return std::max(graph.first_operand[v],
                  graph.first_operand[v + 1] - types.result_count(v) - (ends_in_condition ? 1 : 0));
}

double Flow::runs(NodeId v) const {
  double runs = 1;
  for (std::int32_t loop = loop_of(v); loop != kNone; loop = loops[loop].parent)
    runs *= static_cast<double>(std::max<std::int64_t>(loops[loop].trips, 1));
  return runs;
}

double Flow::constant_value(NodeId v) const {
  if (graph.kind[root[v]] != NodeKind::kConstant) return std::nan("");
  std::string_view text = graph.attr(graph.node_attrs[root[v]], "value");
  if (text.starts_with("dense<") && text.ends_with('>')) text = text.substr(6, text.size() - 7);
  return parse_number(text);
}

}  // namespace opweave
