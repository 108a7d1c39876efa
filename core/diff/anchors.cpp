// An *anchor* is an input or a matrix product. Compilers keep those, though not their shapes, their order or
// the ops between them. So each node gets an identity that depends on none of these.
#include "core/diff/anchors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "core/costs/costs.h"
#include "core/hash.h"

namespace opweave {
namespace {

using Hash = std::uint64_t;

Hash hash_text(std::string_view text) { return std::hash<std::string_view>{}(text); }
Hash hash_number(double number) { return std::isnan(number) ? 0 : std::bit_cast<Hash>(number); }

bool is_input(const Graph& graph, NodeId v) {
  return graph.kind[v] == NodeKind::kInput || graph.kind[v] == NodeKind::kParameter;
}

Hash name_of_input(const Flow& flow, NodeId v) {
  return hash_pair(hash_text(flow.graph.strings[flow.graph.name[v]]), hash_number(flow.elements(v)));
}

// A compiler may reorder the inputs, but keeps their names. Another dialect keeps their order instead.
bool inputs_keep_their_names(const Flow& old_flow, const Flow& new_flow) {
  std::unordered_map<Hash, int> names;
  int inputs = 0, known = 0;
  for (NodeId v = 0; v < old_flow.graph.node_count(); ++v)
    if (is_input(old_flow.graph, v)) ++names[name_of_input(old_flow, v)];
  for (NodeId v = 0; v < new_flow.graph.node_count(); ++v) {
    if (!is_input(new_flow.graph, v)) continue;
    const auto found = names.find(name_of_input(new_flow, v));
    ++inputs;
    known += found != names.end() && found->second == 1;
  }
  return 4 * known > 3 * inputs;
}

// Stands for the anchors that a value is made from, of which only those behind the most products count.
// It does not depend on how often, or by which way, the value is reached from each.
struct Zone {
  std::int32_t stage = -1;  // 0 for inputs.
  Hash least = 0, greatest = 0;

  void join(const Zone& other) {
    if (other.stage > stage) *this = other;
    if (other.stage == stage)
      *this = {stage, std::min(least, other.least), std::max(greatest, other.greatest)};
  }
  [[nodiscard]] Hash hash() const { return stage < 0 ? 0 : hash_pair(least, greatest); }
};

class Identities {
 public:
  Identities(const Flow& flow, bool by_names)
      : of_node(flow.graph.node_count()),
        flow_(flow),
        graph_(flow.graph),
        costs_(flow),
        value_(of_node.size()),
        zone_(of_node.size()) {
    Hash inputs = 0;
    for (NodeId v = 0; v < graph_.node_count(); ++v)
      if (is_input(graph_, v)) anchor(v, 0, by_names ? name_of_input(flow, v) : hash_pair(++inputs, 0));
    // The products of a stage come first, and all at once.
    std::vector<std::int32_t> turn(of_node.size());
    for (const NodeId v : flow.order) {
      for (const NodeId operand : flow.operands(v)) turn[v] = std::max(turn[v], turn[operand]);
      turn[v] = is_product(v) ? (turn[v] + 1) / 2 * 2 + 1 : (turn[v] + 1) / 2 * 2;
    }
    std::vector<NodeId> order = flow.order;
    std::ranges::stable_sort(order, {}, [&](NodeId v) { return turn[v]; });
    for (auto first = order.begin(), end = first; first != order.end(); first = end) {
      end = std::find_if(first, order.end(), [&](NodeId v) { return turn[v] != turn[*first]; });
      if (turn[*first] % 2 == 1) identify_products({first, end}, turn[*first] / 2 + 1);
      for (auto v = first; v != end; ++v)
        if (of_node[*v] == 0) identify(*v);
    }
  }

  [[nodiscard]] bool is_product(NodeId v) const {
    return is_linear(flow_.verb[v]) && flow_.operands(v).size() > 1;
  }
  // What JAX notes on an op survives most passes.
  [[nodiscard]] Hash by_scope(NodeId v) const {
    const std::string_view scope = graph_.attr(graph_.node_attrs[v], "scope");
    return scope.empty() || !is_product(v) ? 0
                                           : hash_pair(hash_text(scope), hash_number(costs_.matmul_flops[v]));
  }

  // A node that is made from constants alone lies where it is first used.
  [[nodiscard]] std::vector<Hash> zones() const {
    std::vector<Hash> hashes(zone_.size());
    for (auto v = flow_.order.rbegin(); v != flow_.order.rend(); ++v) {
      hashes[*v] = zone_[flow_.original[*v]].hash();
      if (hashes[*v] == 0 && !graph_.uses_of(*v).empty())
        hashes[*v] = hashes[graph_.head[graph_.uses_of(*v)[0]]];
    }
    return hashes;
  }

  std::vector<Hash> of_node;  // 0 for none.

 private:
  void anchor(NodeId v, std::int32_t stage, Hash identity) {
    value_[v] = of_node[v] = identity;
    zone_[v] = {stage, identity, identity};
  }

  // A product with a weight is known by the weight, and by how often that has been used. So a change further
  // up does not reach it.
  void identify_products(std::span<const NodeId> products, std::int32_t stage) {
    const auto by_operands = [&](NodeId v, bool only_weights) {
      Hash sum = 0;
      for (const NodeId operand : flow_.operands(v).first(2))
        if (!only_weights || zone_[operand].stage == 0) sum += zone_[operand].hash();
      return sum == 0 ? 0 : hash_pair(sum, hash_number(costs_.matmul_flops[v]));
    };
    std::unordered_map<Hash, int> users;
    for (const NodeId v : products) ++users[by_operands(v, true)];
    for (const NodeId v : products) {
      const Hash weight = by_operands(v, true);
      anchor(v, stage,
             weight != 0 && users[weight] == 1 ? hash_pair(weight, uses_of_weight_[weight]++)
                                               : by_operands(v, false) + 1);
    }
  }

  void identify(NodeId v) {
    if (flow_.is_plumbing[v] != 0) return;
    Hash operands = 0;
    for (const NodeId operand : flow_.operands(v)) {
      zone_[v].join(zone_[operand]);
      operands += hash_pair(value_[operand], 0);
    }
    const std::string_view name = graph_.strings[graph_.op[v]];
    const Hash op = hash_text(name.starts_with("stablehlo.") ? name.substr(name.find('.') + 1) : name);
    const bool is_constant = graph_.kind[v] == NodeKind::kConstant;
    const Hash what = is_constant ? hash_number(flow_.constant_value(v)) : hash_pair(op, operands);
    of_node[v] = hash_pair(what, hash_number(flow_.elements(v)));
    value_[v] = flow_.root[v] == v ? of_node[v] : value_[flow_.root[v]];
  }

  const Flow& flow_;
  const Graph& graph_;
  Costs costs_;
  std::vector<Hash> value_;  // Per node: its identity, or that of the op whose value it only moves.
  std::vector<Zone> zone_;
  std::unordered_map<Hash, int> uses_of_weight_;
};

// Pairs the free nodes with equal keys, in their order. Key 0 takes no part.
template <class OldKey, class NewKey>
void pair_equal(DiffSide& old_side, DiffSide& new_side, OldKey old_key, NewKey new_key) {
  std::unordered_map<Hash, std::vector<NodeId>> waiting;
  for (NodeId v = new_side.graph.node_count(); v-- > 0;)
    if (new_side.partner[v] == kNone && new_key(v) != 0) waiting[new_key(v)].push_back(v);
  for (NodeId v = 0; v < old_side.graph.node_count(); ++v) {
    const auto found = old_side.partner[v] == kNone ? waiting.find(old_key(v)) : waiting.end();
    if (found == waiting.end() || found->second.empty()) continue;
    new_side.partner[old_side.partner[v] = found->second.back()] = v;
    found->second.pop_back();
  }
}

}  // namespace

void pair_by_anchors(const Flow& old_flow, const Flow& new_flow, DiffSide& old_side, DiffSide& new_side) {
  const bool by_names = inputs_keep_their_names(old_flow, new_flow);
  const Identities olds(old_flow, by_names), news(new_flow, by_names);
  old_side.partner.assign(olds.of_node.size(), kNone);
  new_side.partner.assign(news.of_node.size(), kNone);
  old_side.zone = olds.zones();
  new_side.zone = news.zones();
  const auto in_zone = [](const Identities& identities, const DiffSide& side) {
    return [&](NodeId v) {
      return identities.of_node[v] == 0 ? 0 : hash_pair(identities.of_node[v], side.zone[v]);
    };
  };
  pair_equal(old_side, new_side, in_zone(olds, old_side), in_zone(news, new_side));
  pair_equal(
      old_side, new_side, [&](NodeId v) { return olds.by_scope(v); },
      [&](NodeId v) { return news.by_scope(v); });
}

}  // namespace opweave
