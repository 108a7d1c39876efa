#include "core/analysis/roles.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace opweave {
namespace {

bool is_input(const Flow& flow, NodeId v) {
  return flow.graph.kind[v] == NodeKind::kInput && flow.operands(v).empty();
}

// Per node. Whole numbers are data, and so is the largest input behind the first operand of a product that
// has none.
std::vector<std::uint8_t> find_data(const Flow& flow) {
  std::vector<std::uint8_t> is_data(flow.graph.node_count()), seen(is_data);
  std::vector<NodeId> pending;
  const auto trace_back = [&](NodeId start) {
    NodeId largest = kNone;
    bool has_data = false;
    for (pending = {start}; !pending.empty();) {
      const NodeId v = pending.back();
      pending.pop_back();
      has_data |= is_data[v] != 0;
      if (std::exchange(seen[v], 1) != 0) continue;
      if (is_input(flow, v) && (largest == kNone || flow.elements(v) > flow.elements(largest))) largest = v;
      pending.insert(pending.end(), flow.operands(v).begin(), flow.operands(v).end());
    }
    if (largest != kNone && !has_data) is_data[largest] = 1;
    return is_data[start] = has_data || largest != kNone;
  };
  for (const NodeId v : flow.order) {
    const std::span<const NodeId> operands = flow.operands(v);
    if (is_input(flow, v)) is_data[v] |= !may_be_real(flow, v);
    if (operands.empty()) continue;
    is_data[v] = std::ranges::any_of(operands, [&](NodeId operand) { return is_data[operand] != 0; });
    if (is_linear(flow.verb[v]) && is_data[v] == 0) is_data[v] = trace_back(operands[0]);
  }
  return is_data;
}

// Per node. Any other input is a weight if a layer takes it, or if it is broadcast onto data.
std::vector<std::uint8_t> find_weights(const Flow& flow) {
  const std::vector<std::uint8_t> is_data = find_data(flow);
  std::vector<std::uint8_t> is_weight(flow.graph.node_count());
  struct Origin {
    NodeId input = kNone;
    double least = 0;  // The fewest elements on the way from it.
  };
  std::vector<Origin> origin(flow.graph.node_count());
  for (const NodeId v : flow.order) {
    if (is_input(flow, v) && is_data[v] == 0 && !(flow.elements(v) <= 1 && flow.types.rank(v) == 0))
      origin[v] = {v, flow.elements(v)};
    const Verb verb = flow.verb[v];
    for (const NodeId operand : flow.operands(v)) {
      const Origin from = origin[operand];
      if (from.input == kNone) continue;
      const bool is_layer =
          is_linear(verb) || verb == Verb::kNorm || (verb == Verb::kGather && operand == flow.operands(v)[0]);
      // Without a batch, a bias or a scale is as large as the data.
      const bool is_vector = flow.types.rank(v) == 1 && (verb == Verb::kAdd || verb == Verb::kMultiply);
      if (is_layer ||
          (is_data[v] != 0 && is_pointwise(verb) && (is_vector || !(from.least >= flow.elements(v)))))
        is_weight[from.input] = 1;
      else if (is_data[v] == 0 && origin[v].input == kNone)
        origin[v] = {from.input, std::min(from.least, flow.elements(v))};
      else if (is_data[v] == 0 && origin[v].input != from.input)
        is_weight[from.input] = 1;
    }
  }
  // A cache of keys and values looks like a weight, but is handed back. A training step hands back all of its
  // weights.
  std::unordered_set<StringId> returned;
  for (const Flow::Result& result : flow.results) returned.insert(flow.graph.type[result.producer]);
  std::vector<NodeId> caches;
  for (NodeId v = 0; v < flow.graph.node_count(); ++v)
    if (is_weight[v] != 0 && returned.contains(flow.graph.type[v])) caches.push_back(v);
  if (2 * std::ssize(caches) < std::ranges::count(is_weight, 1))
    for (const NodeId v : caches) is_weight[v] = !(flow.types.rank(v) >= 4);
  return is_weight;
}

}  // namespace

bool may_be_real(const Flow& flow, NodeId v) {
  using Kind = ElementType::Kind;
  const Kind kind = flow.types.of(v, 0).element.kind;
  return kind != Kind::kBool && kind != Kind::kSigned && kind != Kind::kUnsigned;
}

Roles::Roles(const Flow& flow)
    : role(flow.graph.node_count()), weight(flow.graph.node_count(), kNone), stage(flow.graph.node_count()) {
  const Graph& graph = flow.graph;
  const bool declares_weights = std::ranges::find(graph.kind, NodeKind::kParameter) != graph.kind.end();
  const std::vector<std::uint8_t> is_weight =
      declares_weights ? std::vector<std::uint8_t>{} : find_weights(flow);
  for (const NodeId v : flow.order) {
    const bool is_large = !(flow.elements(v) <= 64);
    const bool declared =
        graph.kind[v] == NodeKind::kParameter && flow.types.rank(v) != 0 &&
        (may_be_real(flow, v) || (is_large && flow.types.of(v, 0).element.bits.value_or(64) <= 8));
    if (is_input(flow, v)) role[v] = Role::kGiven;
    if (declared || (!declares_weights && is_weight[v] != 0)) {
      role[v] = Role::kWeight;
      weight[v] = v;
    }
    bool meets_weight = false;
    for (const NodeId operand : flow.operands(v)) {
      role[v] = std::max(role[v], role[operand]);
      stage[v] = std::max(stage[v], stage[operand]);
      if (role[operand] != Role::kWeight) continue;
      meets_weight = true;
      if (weight[v] == kNone || flow.elements(weight[operand]) > flow.elements(weight[v]))
        weight[v] = weight[operand];
    }
    if (role[v] != Role::kWeight) weight[v] = kNone;
    if (role[v] == Role::kGiven && (meets_weight || is_linear(flow.verb[v]))) role[v] = Role::kActivation;
    if (role[v] == Role::kActivation && is_linear(flow.verb[v])) ++stage[v];
  }
}

}  // namespace opweave
