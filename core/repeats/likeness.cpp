#include "core/repeats/likeness.h"

#include <algorithm>
#include <optional>

#include "core/analysis/verbs.h"
#include "core/hash.h"
#include "core/types/value_types.h"

namespace opweave {
namespace {

constexpr int kMostStepsOfALeaf = 6;
constexpr std::size_t kFewestUsesOfAHub = 8;
// The slices that one concatenation takes by the thousand must repeat by themselves.
constexpr EdgeId kMostOperandsOfALeafsUser = 8;

EdgeId operand_count(const Graph& graph, NodeId v) {
  return graph.first_operand[v + 1] - graph.first_operand[v];
}

std::vector<NodeId> holders_of(const Graph& graph) {
  std::vector<NodeId> of_group(graph.group_count(), kNone), of_node(graph.node_count(), kNone);
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (graph.group[v] != kNone && graph.kind[v] == NodeKind::kOp) of_group[graph.group[v]] = v;
  for (GroupId g = 0; g < graph.group_count(); ++g)
    if (of_group[g] == kNone || graph.attr(graph.group_attrs[g], "body_of").empty())
      of_group[g] = graph.group_parent[g] == kNone ? kNone : of_group[graph.group_parent[g]];
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (graph.group[v] != kNone) of_node[v] = of_group[graph.group[v]];
  return of_node;
}

// Some exporters give types only to the ops that make outputs, which must not set those apart.
bool types_most_ops(const Graph& graph) {
  std::int64_t lead = 0;
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (graph.kind[v] == NodeKind::kOp) lead += graph.type[v] == kEmptyString ? -1 : 1;
  return lead > 0;
}

class Describer {
 public:
  Describer(const Graph& graph, Likeness& likeness)
      : graph_(graph),
        likeness_(likeness),
        types_(graph),
        compares_types_of_ops_(types_most_ops(graph)),
        verb_of_op_(graph.strings.size()),
        elements_of_type_(graph.strings.size()),
        steps_(graph.node_count()) {}

  void describe() {
    for (const bool has_operands : {false, true}) {
      for (NodeId v = 0; v < graph_.node_count(); ++v) {
        if ((operand_count(graph_, v) > 0) != has_operands) continue;
        make_tokens(v);
        likeness_.base[v] = v;
        if (graph_.kind[v] == NodeKind::kOutput)
          likeness_.part[v] = Likeness::Part::kOutput;
        else if (!has_operands && (graph_.kind[v] != NodeKind::kOp || has_plain_users(v)))
          make_leaf(v, graph_.kind[v] == NodeKind::kConstant ? kNone : v);
        else if (has_operands && (graph_.kind[v] == NodeKind::kOp || graph_.kind[v] == NodeKind::kConstant))
          try_as_leaf(v);
      }
    }
  }

 private:
  Verb verb(NodeId v) {
    std::optional<Verb>& known = verb_of_op_[graph_.op[v]];
    if (!known) known = verb_of(graph_.strings[graph_.op[v]]);
    return *known;
  }

  void make_tokens(NodeId v) {
    const StringId type =
        compares_types_of_ops_ || graph_.kind[v] != NodeKind::kOp ? graph_.type[v] : kEmptyString;
    std::uint64_t& elements = elements_of_type_[type];
    if (elements == 0 && type != kEmptyString) {
      elements = 1;
      for (const std::string& name : types_.element_names(v))
        for (const char c : name) elements = hash_pair(elements, static_cast<unsigned char>(c));
    }
    const EdgeId operands = operand_count(graph_, v);
    const bool is_variadic = operands > 0 && (Verb::kConcat | Verb::kSlice | Verb::kStore).has(verb(v));
    const std::uint64_t op = std::uint64_t{static_cast<std::uint8_t>(graph_.kind[v])} << 32 | graph_.op[v];
    likeness_.exact[v] = hash_pair(op, std::uint64_t{type} << 32 | operands);
    likeness_.loose[v] = hash_pair(op, elements + (is_variadic ? 0 : operands));
  }

  [[nodiscard]] bool has_plain_users(NodeId v) const {
    if (graph_.uses_of(v).empty()) return false;
    const NodeId user = graph_.head[graph_.uses_of(v).front()];
    return user > v && graph_.kind[user] != NodeKind::kOutput &&
           operand_count(graph_, user) <= kMostOperandsOfALeafsUser;
  }

  void try_as_leaf(NodeId v) {
    NodeId base = kNone;
    int steps = 0;
    for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e) {
      const NodeId tail = graph_.tail[e];
      const bool is_leaf = likeness_.part[tail] == Likeness::Part::kLeaf;
      if (!is_leaf && (tail >= v || graph_.uses_of(tail).size() < kFewestUsesOfAHub)) return;
      steps = std::max(steps, steps_[tail] + 1);
      if (likeness_.base[tail] == kNone) continue;
      if (base != kNone) return;
      base = likeness_.base[tail];
    }
    const bool moves = (Verb::kMove | Verb::kSlice | Verb::kMember).has(verb(v));
    const bool may_compute = base == kNone || graph_.kind[base] == NodeKind::kParameter;
    if (steps > kMostStepsOfALeaf || !(moves || may_compute) || likeness_.holder[v] == v ||
        !has_plain_users(v))
      return;
    steps_[v] = static_cast<std::uint8_t>(steps);
    make_leaf(v, base);
  }

  void make_leaf(NodeId v, NodeId base) {
    likeness_.part[v] = Likeness::Part::kLeaf;
    likeness_.base[v] = base;
    for (EdgeId e = graph_.first_operand[v]; e < graph_.first_operand[v + 1]; ++e) {
      const NodeId tail = graph_.tail[e];
      if (likeness_.part[tail] != Likeness::Part::kLeaf) continue;
      likeness_.exact[v] = hash_pair(likeness_.exact[v], likeness_.exact[tail]);
      if (e == graph_.first_operand[v])
        likeness_.loose[v] = hash_pair(likeness_.loose[v], likeness_.loose[tail]);
    }
  }

  const Graph& graph_;
  Likeness& likeness_;
  const ValueTypes types_;
  const bool compares_types_of_ops_;
  std::vector<std::optional<Verb>> verb_of_op_;  // By StringId.
  std::vector<std::uint64_t> elements_of_type_;  // By StringId: stands for the element types. 0 until known.
  std::vector<std::uint8_t> steps_;              // Per leaf: the ops on the longest path to it.
};

}  // namespace

Likeness::Likeness(const Graph& graph)
    : part(graph.node_count(), Part::kText),
      exact(graph.node_count()),
      loose(graph.node_count()),
      base(graph.node_count()),
      holder(holders_of(graph)) {
  Describer(graph, *this).describe();
}

}  // namespace opweave
