// A graph as the values that really flow through it: from the op that makes each one to the ops that use it,
// past tuples, calls, fusions and the arguments of loops. It has the graph's node ids, and no cycles.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/verbs.h"
#include "core/graph.h"
#include "core/types/value_types.h"

namespace opweave {

// A loop that the file keeps rolled.
struct Loop {
  GroupId group = kNone;
  std::int32_t parent = kNone;  // The loop around it.
  std::int64_t trips = 0;       // 0 if the file does not tell.
};

struct Flow {
  // O(nodes + edges). Refers to the graph.
  explicit Flow(const Graph& graph);

  struct Result {
    NodeId producer = kNone, output = kNone;
  };

  const Graph& graph;
  ValueTypes types;
  std::vector<Verb> verb;
  std::vector<NodeId> order;  // Of all nodes, each after its operands, but for those that close a cycle.
  // Per node. Plumbing only passes values on, so here it has no operands and no users. Neither has a copy
  // that a compiler made of another op, which then is its `original`.
  std::vector<std::uint8_t> is_plumbing;
  std::vector<NodeId>
      original;  // The op whose value a node passes on, if that is just one; else the node itself.
  std::vector<NodeId> root;         // The op from which moves alone lead to this one; else the node itself.
  std::vector<std::int32_t> depth;  // The longest path to it.
  std::vector<Result> results;      // The graph's, in order, with tuples taken apart.
  std::vector<Loop> loops;          // Outer ones first.
  std::vector<NodeId> holder;       // Per group: the op whose body it is, or kNone.

  [[nodiscard]] std::span<const NodeId> operands(NodeId v) const {
    return {operands_.data() + first_operand_[v], operands_.data() + last_operand_[v]};
  }
  // Which result of each operand is taken.
  [[nodiscard]] std::span<const std::int32_t> taken_results(NodeId v) const {
    return {taken_.data() + first_operand_[v], taken_.data() + last_operand_[v]};
  }
  [[nodiscard]] std::span<const NodeId> users(NodeId v) const {
    return {users_.data() + first_user_[v], users_.data() + first_user_[v + 1]};
  }
  [[nodiscard]] bool holds_body(NodeId v) const {
    return graph.group[v] != kNone && holder[graph.group[v]] == v;
  }
  // Of an op that holds a body: the first of the operands that become its results.
  [[nodiscard]] EdgeId first_body_result(NodeId v) const;
  // The innermost loop around a node, or kNone.
  [[nodiscard]] std::int32_t loop_of(NodeId v) const {
    return graph.group[v] == kNone ? kNone : loop_of_group_[graph.group[v]];
  }
  // How often it runs. A loop whose trips are unknown counts once.
  [[nodiscard]] double runs(NodeId v) const;
  // Of its first result; NaN if unknown.
  [[nodiscard]] double elements(NodeId v) const { return elements_[v]; }
  // NaN unless moves lead to it from a constant whose number the file gives.
  [[nodiscard]] double constant_value(NodeId v) const;

 private:
  friend class FlowTracer;

  std::vector<EdgeId> first_operand_, last_operand_, first_user_;
  std::vector<NodeId> operands_, users_;
  std::vector<std::int32_t> taken_, loop_of_group_;
  std::vector<double> elements_;
};

}  // namespace opweave
