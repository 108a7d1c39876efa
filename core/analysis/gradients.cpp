#include "core/analysis/gradients.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "core/hash.h"

namespace opweave {
namespace {

bool is_product(Verb verb) { return verb == Verb::kProduct || verb == Verb::kConvolution; }

// The value that an operand was cut from or saved from, as when a loop stacks its activations.
std::vector<NodeId> lineage_of(const Flow& flow) {
  std::vector<NodeId> lineage(flow.graph.node_count());
  for (const NodeId v : flow.order) {
    const std::size_t from = flow.verb[v] == Verb::kStore ? 1 : 0;
    const bool follows =
        flow.verb[v] == Verb::kMove || flow.verb[v] == Verb::kSlice || flow.verb[v] == Verb::kStore;
    lineage[v] = follows && from < flow.operands(v).size() ? lineage[flow.operands(v)[from]] : v;
  }
  return lineage;
}

NodeId weight_operand(const Flow& flow, const Roles& roles, NodeId v) {
  for (const NodeId operand : flow.operands(v))
    if (roles.role[operand] == Role::kWeight) return operand;
  return kNone;
}

std::uint64_t with_size(NodeId v, double elements) {
  return hash_pair(v, static_cast<std::uint64_t>(std::fmin(std::fmax(elements, 0), 1e18)));
}

// Of a weight's gradient: the operand that is computed later.
NodeId cotangent_of(const Flow& flow, NodeId product) {
  const std::span<const NodeId> operands = flow.operands(product);
  return flow.root[flow.depth[flow.root[operands[0]]] > flow.depth[flow.root[operands[1]]] ? operands[0]
                                                                                           : operands[1]];
}

bool has_shape_of(const Flow& flow, NodeId a, NodeId b) {
  return flow.types.of(a, 0).dimensions == flow.types.of(b, 0).dimensions;
}

// What a pointwise value of a weight's size is made from.
struct Blend {
  NodeId weight = kNone, gradient = kNone;
  bool is_direct = false;  // The weight is in it unscaled, as a decay term's is not.
  bool has_state = false;
};

}  // namespace

BackwardPass find_backward_pass(const Flow& flow, const Roles& roles) {
  BackwardPass pass;
  std::vector<std::uint8_t> feeds_layer(flow.graph.node_count());
  for (auto v = flow.order.rbegin(); v != flow.order.rend(); ++v)
    for (const NodeId operand : flow.operands(*v))
      feeds_layer[operand] |= feeds_layer[*v] | is_linear(flow.verb[*v]);

  std::vector<NodeId> last_products;
  for (const NodeId v : flow.order)
    if (is_product(flow.verb[v]) && feeds_layer[v] == 0 && flow.operands(v).size() >= 2 && roles.is_data(v) &&
        weight_operand(flow, roles, v) == kNone)
      last_products.push_back(v);
  if (last_products.empty()) return pass;

  const std::vector<NodeId> lineage = lineage_of(flow);
  std::unordered_set<std::uint64_t> taken_by_layers;
  for (const NodeId v : flow.order)
    if (const NodeId weight = is_product(flow.verb[v]) ? weight_operand(flow, roles, v) : kNone;
        weight != kNone)
      for (const NodeId operand : flow.operands(v))
        if (roles.is_data(operand))
          taken_by_layers.insert(with_size(lineage[operand], flow.elements(weight)));
  const auto is_gradient = [&](NodeId v) {
    return flow.elements(v) > 0 && std::ranges::any_of(flow.operands(v), [&](NodeId operand) {
             return taken_by_layers.contains(with_size(lineage[operand], flow.elements(v)));
           });
  };
  if (std::ranges::none_of(last_products, is_gradient)) return pass;

  pass.is_after.resize(flow.graph.node_count());
  for (const NodeId v : last_products) {
    pass.is_after[v] = 1;
    // Under a linear loss the cotangent is a constant, and the later operand is an activation.
    if (std::ranges::all_of(flow.operands(v).first(2),
                            [&](NodeId operand) { return roles.is_data(operand); }))
      pass.is_after[cotangent_of(flow, v)] = 1;
  }
  for (const NodeId v : flow.order) {
    const bool follows =
        std::ranges::any_of(flow.operands(v), [&](NodeId operand) { return pass.is_after[operand]; });
    if (pass.is_after[v] != 0 && !follows) pass.first_cotangents.push_back(v);
    pass.is_after[v] |= follows;
  }
  pass.feeds_layer = std::move(feeds_layer);
  return pass;
}

Update find_update(const Flow& flow, const BackwardPass& backward,
                   const std::vector<std::uint8_t>& is_forward) {
  std::vector<Blend> blends(flow.graph.node_count());
  for (const NodeId v : flow.order) {
    const Verb verb = flow.verb[v];
    Blend& blend = blends[v];
    if (flow.graph.kind[v] == NodeKind::kInput || flow.graph.kind[v] == NodeKind::kParameter)
      blend = is_forward[v] != 0 ? Blend{v, kNone, true} : Blend{.has_state = true};
    if (backward.is_after[v] != 0) blend.gradient = v;
    if (verb == Verb::kMove && !flow.operands(v).empty()) {
      const NodeId operand = flow.operands(v)[0];
      if (blends[operand].gradient != operand && flow.elements(operand) == flow.elements(v))
        blend = blends[operand];
    }
    if (!is_pointwise(verb) || is_forward[v] != 0 || backward.feeds_layer[v] != 0) continue;
    Blend mixed;
    bool has_several = false;
    for (const NodeId operand : flow.operands(v)) {
      if (flow.elements(flow.root[operand]) < flow.elements(v)) continue;
      const Blend& from = blends[operand];
      has_several |= from.gradient != kNone && mixed.gradient != kNone && from.gradient != mixed.gradient;
      if (mixed.gradient == kNone) mixed.gradient = from.gradient;
      if (mixed.weight == kNone) mixed.weight = from.weight;
      mixed.is_direct |=
          from.is_direct && (verb == Verb::kAdd || verb == Verb::kSubtract || verb == Verb::kSelect);
      mixed.has_state |= from.has_state;
    }
    // Partial gradients are still being summed.
    if (has_several && !mixed.has_state && mixed.weight == kNone) mixed.gradient = v;
    blend = mixed;
  }
  Update update;
  for (const Flow::Result& result : flow.results) {
    const Blend& blend = blends[result.producer];
    if (blend.gradient == kNone || blend.gradient == result.producer) continue;
    if (blend.weight != kNone && (blend.is_direct || blend.has_state))
      update.gradients.push_back({blend.weight, blend.gradient});
    if (blend.weight != kNone || blend.has_state) update.taken.push_back(blend.gradient);
  }
  return update.gradients.empty() ? Update{} : update;
}

std::vector<Gradient> match_gradients(const Flow& flow, const Roles& roles, const BackwardPass& backward) {
  // A cotangent gives both the weight's gradient and, with that very weight, the next cotangent.
  std::unordered_map<std::uint64_t, NodeId> weight_met;
  std::vector<NodeId> inputs;
  for (const NodeId v : flow.order) {
    if (flow.graph.kind[v] == NodeKind::kInput || flow.graph.kind[v] == NodeKind::kParameter)
      inputs.push_back(v);
    const NodeId weight =
        is_product(flow.verb[v]) && backward.is_after[v] ? weight_operand(flow, roles, v) : kNone;
    if (weight == kNone) continue;
    for (const NodeId operand : flow.operands(v))
      weight_met[with_size(flow.root[operand], flow.elements(weight))] = roles.weight[weight];
  }
  std::vector<Gradient> gradients;
  for (const Flow::Result& result : flow.results) {
    if (backward.is_after[result.producer] == 0) continue;
    NodeId v = flow.root[result.producer];
    while (flow.verb[v] == Verb::kAdd && !flow.operands(v).empty()) v = flow.root[flow.operands(v).back()];
    const auto met = is_product(flow.verb[v]) && flow.operands(v).size() >= 2
                         ? weight_met.find(with_size(cotangent_of(flow, v), flow.elements(v)))
                         : weight_met.end();
    const bool is_own_node = flow.operands(result.output).size() == 1;
    gradients.push_back(
        {met == weight_met.end() ? kNone : met->second, is_own_node ? result.output : result.producer});
  }
  // Frameworks return gradients in the order of the weights, which tells the rest unless that evidence speaks
  // against it.
  constexpr std::size_t kMostOffsets = 256;
  for (std::size_t offset = 0; offset + gradients.size() <= inputs.size() && offset < kMostOffsets;
       ++offset) {
    const auto fits = [&](const Gradient& known, NodeId input) {
      return has_shape_of(flow, known.gradient, input) && (known.weight == kNone || known.weight == input);
    };
    if (!std::ranges::equal(gradients, std::span(inputs).subspan(offset, gradients.size()), fits)) continue;
    for (std::size_t i = 0; i < gradients.size(); ++i) gradients[i].weight = inputs[offset + i];
    break;
  }
  std::erase_if(gradients, [](const Gradient& pair) { return pair.weight == kNone; });
  return gradients;
}

}  // namespace opweave
