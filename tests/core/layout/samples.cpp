#include "tests/core/layout/samples.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

namespace opweave::test {
namespace {

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}
  int below(int end) { return static_cast<int>(engine_() % end); }
  bool one_in(int count) { return below(count) == 0; }

 private:
  std::mt19937 engine_;
};

void add_edge(LayoutInput& input, NodeId tail, NodeId head) {
  input.tail.push_back(tail);
  input.head.push_back(head);
}

Port random_port(Size size, Dice& dice) {
  const Length x = size.width / 2, y = size.height / 2;
  if (dice.one_in(2)) return {true, {{dice.one_in(2) ? -x : 0, -y}, {dice.one_in(2) ? 0 : x, y}}};
  const Point compass{(dice.below(3) - 1) * x, (dice.below(3) - 1) * y};
  return {compass != Point{}, {compass, compass}};
}

void add_edge_attributes(LayoutInput& input, Dice& dice) {
  const bool labels = dice.one_in(3), ports = dice.one_in(3), weights = dice.one_in(3);
  for (std::size_t e = 0; e < input.tail.size(); ++e) {
    input.trunk_class.push_back(dice.one_in(8));
    if (labels) input.label_size.push_back(dice.one_in(3) ? Size{200 + dice.below(900), 200} : Size{});
    if (ports) {
      input.tail_port.push_back(dice.one_in(4) ? random_port(input.size[input.tail[e]], dice) : Port{});
      input.head_port.push_back(dice.one_in(4) ? random_port(input.size[input.head[e]], dice) : Port{});
    }
    if (weights) {
      input.weight.push_back(dice.below(4) * dice.below(4));
      input.min_length.push_back(dice.one_in(6) ? dice.below(4) : 1);
      input.constraint.push_back(!dice.one_in(10));
    }
  }
}

}  // namespace

NodeId add_node(LayoutInput& input, std::initializer_list<NodeId> operands) {
  const auto v = static_cast<NodeId>(input.size.size());
  input.size.push_back(kNodeSize);
  for (const NodeId operand : operands) add_edge(input, operand, v);
  return v;
}

LayoutInput graph_of(int nodes, std::initializer_list<std::pair<NodeId, NodeId>> edges) {
  LayoutInput input;
  input.size.assign(nodes, kNodeSize);
  for (const auto& [tail, head] : edges) add_edge(input, tail, head);
  return input;
}

LayoutInput chain(int nodes) {
  LayoutInput input = graph_of(1, {});
  for (NodeId v = 1; v < nodes; ++v) add_node(input, {v - 1});
  return input;
}

LayoutInput star(int leaves) {
  LayoutInput input = graph_of(1, {});
  for (int i = 0; i < leaves; ++i) add_node(input, {0});
  return input;
}

LayoutInput mesh(int side) {
  LayoutInput input;
  for (NodeId v = 0; v < side * side; ++v) {
    add_node(input);
    if (v % side > 0) add_edge(input, v - 1, v);
    if (v >= side) add_edge(input, v - side, v);
  }
  return input;
}

LayoutInput placed_clusters(int clusters, int edges) {
  constexpr int kSide = 7, kMembers = kSide * kSide;
  Dice dice(1);
  LayoutInput input;
  for (NodeId v = 0; v < clusters * kMembers; ++v) {
    const double angle = 2 * std::numbers::pi * (v / kMembers) / clusters;
    add_node(input);
    input.position.push_back(
        {static_cast<Length>(100 * kInch * std::cos(angle)) + v % kSide * 3 * kInch,
         static_cast<Length>(100 * kInch * std::sin(angle)) + v / kSide % kSide * 3 * kInch});
  }
  for (int e = 0; e < edges; ++e) {
    const NodeId tail = dice.below(clusters * kMembers);
    add_edge(input, tail, dice.below(clusters * kMembers));
  }
  return input;
}

LayoutInput residual_network(int blocks) {
  LayoutInput input;
  NodeId x = add_node(input);
  for (int b = 0; b < blocks; ++b) {
    NodeId y = x;
    for (int i = 0; i < 3; ++i) y = add_node(input, {y, add_node(input)});
    x = add_node(input, {y, x});
  }
  return input;
}

LayoutInput training_step(int steps, bool optimiser) {
  LayoutInput input;
  const NodeId shared = add_node(input);
  NodeId x = add_node(input);
  std::vector<NodeId> saved, weights, gradients;
  for (int t = 0; t < steps; ++t) {
    weights.push_back(add_node(input));
    saved.push_back(add_node(input, {x, weights.back()}));
    x = add_node(input, {add_node(input, {saved.back(), shared}), x});
  }
  for (int t = steps - 1; t >= 0; --t) {
    const NodeId inner = add_node(input, {add_node(input, {x, shared}), saved[t]});
    gradients.push_back(add_node(input, {inner, saved[t]}));
    x = add_node(input, {add_node(input, {inner, weights[t]}), x});
  }
  if (!optimiser) return input;
  const NodeId norm = add_node(input, {x});
  for (const NodeId gradient : gradients) add_edge(input, gradient, norm);
  for (int t = 0; t < steps; ++t)
    add_node(input, {weights[t],
                     add_node(input, {add_node(input, {gradients[steps - 1 - t], norm}), add_node(input)})});
  return input;
}

LayoutInput random_dag(int nodes, std::uint32_t seed) {
  Dice dice(seed);
  LayoutInput input;
  const int reach = 2 + dice.below(20);
  for (NodeId v = 0; v < nodes; ++v) {
    add_node(input);
    for (int operands = v == 0 ? 0 : dice.below(4); operands > 0; --operands) {
      const NodeId near = v - 1 - dice.below(std::min(v, reach));
      add_edge(input,
               dice.one_in(30)   ? dice.below(v)
               : dice.one_in(15) ? dice.below(std::min(v, 3))
                                 : near,
               v);
    }
  }
  return input;
}

void add_scopes(LayoutInput& input, int depth, int typical_size, std::uint32_t seed) {
  Dice dice(seed);
  std::vector<GroupId> open{kNone};
  for (std::size_t v = 0; v < input.size.size(); ++v) {
    while (open.size() > 1 &&
           dice.one_in(typical_size * (1 + 4 * (depth + 1 - static_cast<int>(open.size())))))
      open.pop_back();
    while (static_cast<int>(open.size()) <= depth && dice.one_in(2)) {
      input.group_parent.push_back(open.back());
      input.group_title.push_back({dice.below(2500), 200});
      open.push_back(static_cast<GroupId>(input.group_parent.size()) - 1);
    }
    input.group.push_back(open.back());
  }
}

LayoutInput wide_layers(int layers, int width, int reach, std::uint32_t seed) {
  Dice dice(seed);
  LayoutInput input = graph_of(width, {});
  for (NodeId v = width; v < layers * width; ++v) {
    const int layer = v / width, far = layer - 1 - dice.below(std::min(reach, layer));
    add_node(input, {(layer - 1) * width + dice.below(width), far * width + dice.below(width)});
  }
  return input;
}

LayoutInput random_tree(int nodes, std::uint32_t seed) {
  Dice dice(seed);
  LayoutInput input = graph_of(1, {});
  for (NodeId v = 1; v < nodes; ++v) add_node(input, {dice.below(v)});
  return input;
}

LayoutInput random_mixture(int nodes, std::uint32_t seed) {
  Dice dice(~seed);
  LayoutInput input = random_dag(nodes, seed);
  for (Size& size : input.size) {
    if (dice.one_in(3)) size = {2 * dice.below(1200), 2 * dice.below(600)};
    input.outline.push_back(static_cast<Outline>(dice.below(3)));
    input.ordering.push_back(dice.one_in(10) ? dice.below(4) : 0);
  }
  for (int extra = dice.below(nodes / 6 + 2); extra > 0; --extra) {
    const NodeId v = dice.below(nodes);
    add_edge(input, v, std::max(v - dice.below(12), 0));
  }
  add_edge_attributes(input, dice);
  if (dice.one_in(2)) {
    add_scopes(input, 1 + dice.below(4), 2 + dice.below(12), seed);
    input.titles_on_left = input.stack_groups = dice.one_in(2);
    for (int strays = dice.below(4); strays > 0; --strays)
      input.group[dice.below(nodes)] = input.group[dice.below(nodes)];
  }
  for (int sets = dice.one_in(3) ? 1 + dice.below(4) : 0; sets > 0; --sets) {
    const NodeId v = dice.below(nodes);
    input.rank_sets.push_back({dice.one_in(4) ? static_cast<RankKind>(dice.below(5)) : RankKind::kSame,
                               {v, std::max(v - 1 - dice.below(4), 0), std::max(v - dice.below(8), 0)}});
  }
  input.direction = static_cast<Direction>(dice.below(4));
  input.edge_shape = static_cast<EdgeShape>(dice.one_in(4) ? dice.below(3) : 0);
  return input;
}

}  // namespace opweave::test
