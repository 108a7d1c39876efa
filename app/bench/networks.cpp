#include "app/bench/networks.h"

#include <algorithm>
#include <random>
#include <string>

#include "core/error.h"
#include "core/graph_builder.h"

namespace opweave {
namespace {

class Network {
 public:
  NodeId source(NodeKind kind) {
    return builder_.add_node(
        {.op = builder_.intern(kind == NodeKind::kInput ? "input" : "parameter"), .kind = kind});
  }

  NodeId op(std::string_view name, const std::vector<NodeId>& operands) {
    const NodeId v = builder_.add_node({.op = builder_.intern(name)});
    for (const NodeId operand : operands) builder_.add_edge(operand, v);
    return v;
  }

  NodeId dense(NodeId x) { return op("dot_general", {x, source(NodeKind::kParameter)}); }

  // Reverse-mode differentiation of everything so far, for the last node.
  void add_gradient() {
    const Graph& graph = builder_.graph();
    std::vector<NodeId> gradient(graph.node_count(), kNone);
    gradient.back() = op("broadcast_in_dim", {graph.node_count() - 1});
    for (EdgeId e = graph.edge_count() - 1; e-- > 0;) {
      const NodeId tail = graph.tail[e], head = graph.head[e];
      if (gradient[head] == kNone || graph.kind[tail] == NodeKind::kInput) continue;
      const std::string name(graph.strings[graph.op[head]]);
      const NodeId other = graph.tail[graph.head[e + 1] == head            ? e + 1
                                      : e > 0 && graph.head[e - 1] == head ? e - 1
                                                                           : e];
      const NodeId part =
          name == "add" ? gradient[head] : op(name == "dot_general" ? name : "mul", {gradient[head], other});
      gradient[tail] = gradient[tail] == kNone ? part : op("add_any", {gradient[tail], part});
    }
  }

  Graph finish() && {
    Graph graph = std::move(builder_).finish();
    graph.format = "generated";
    graph.ops_top_level = graph.ops_total = std::ranges::count(graph.kind, NodeKind::kOp);
    return graph;
  }

 private:
  GraphBuilder builder_;
};

void add_recurrent(Network& net, std::int64_t steps) {
  std::array<NodeId, 4> weights{};
  for (NodeId& weight : weights) weight = net.source(NodeKind::kParameter);
  const NodeId sequence = net.source(NodeKind::kInput);
  NodeId hidden = net.op("broadcast_in_dim", {}), cell = net.op("broadcast_in_dim", {});
  for (std::int64_t step = 0; step < steps; ++step) {
    const NodeId joined = net.op("concatenate", {net.op("slice", {sequence}), hidden});
    const auto gate = [&](int i) {
      return net.op(i == 0 ? "tanh" : "logistic", {net.op("dot_general", {joined, weights[i]})});
    };
    cell = net.op("add", {net.op("mul", {gate(0), gate(1)}), net.op("mul", {gate(2), cell})});
    hidden = net.op("mul", {gate(3), net.op("tanh", {cell})});
  }
  net.op("reduce_sum", {hidden});
  net.add_gradient();
}

void add_transformer(Network& net, std::int64_t blocks) {
  constexpr int kHeads = 4;
  const auto normalise = [&](NodeId x) {
    return net.op("mul", {x, net.op("rsqrt", {net.op("reduce_sum", {x})})});
  };
  NodeId x = net.dense(net.source(NodeKind::kInput));
  for (std::int64_t block = 0; block < blocks; ++block) {
    const NodeId normal = normalise(x);
    std::vector<NodeId> heads;
    for (int head = 0; head < kHeads; ++head) {
      const NodeId scores = net.op("dot_general", {net.dense(normal), net.dense(normal)});
      heads.push_back(net.op("dot_general", {net.op("softmax", {scores}), net.dense(normal)}));
    }
    x = net.op("add", {x, net.dense(net.op("concatenate", heads))});
    x = net.op("add", {x, net.dense(net.op("gelu", {net.dense(normalise(x))}))});
  }
  net.op("reduce_sum", {x});
  net.add_gradient();
}

void add_residual(Network& net, std::int64_t blocks) {
  const auto convolve = [&](NodeId x) {
    return net.op("batch_norm", {net.op("conv", {x, net.source(NodeKind::kParameter)})});
  };
  NodeId x = net.source(NodeKind::kInput);
  for (std::int64_t block = 0; block < blocks; ++block)
    x = net.op("relu", {net.op("add", {x, convolve(net.op("relu", {convolve(x)}))})});
}

// Cells of 8 to 40 ops, each op on one or two earlier values of its cell.
void add_irregular(Network& net, std::int64_t ops) {
  constexpr std::array<std::string_view, 5> kOps{"conv", "relu", "max_pool", "batch_norm", "tanh"};
  std::minstd_rand random(1);
  std::vector<NodeId> values{net.source(NodeKind::kInput)};
  for (std::int64_t left_in_cell = 0; ops > 0; --ops, --left_in_cell) {
    if (left_in_cell == 0) {
      values = {values.back()};
      left_in_cell = 8 + static_cast<std::int64_t>(random() % 33);
    }
    const auto any_value = [&] { return values[random() % values.size()]; };
    // Every value is used, because each op takes the latest one.
    const std::size_t kind = random() % (kOps.size() + 3);
    values.push_back(kind >= kOps.size() ? net.op(kind % 2 == 0 ? "add" : "mul", {any_value(), values.back()})
                     : kind == 0         ? net.op("conv", {values.back(), net.source(NodeKind::kParameter)})
                                         : net.op(kOps[kind], {values.back()}));
  }
}

// Layers in which each op takes its own branch and one from anywhere in the layer before. There are eight,
// until a layer would be too wide for a drawing's coordinates; then the network grows in depth.
void add_wide(Network& net, std::int64_t blocks) {
  constexpr std::int64_t kFewestLayers = 8, kMostBranches = 125'000;
  const std::int64_t branches = std::min(blocks, kMostBranches);
  const std::int64_t layers = kFewestLayers * blocks / branches;
  std::minstd_rand random(1);
  std::vector<NodeId> layer(branches), next(branches);
  for (NodeId& v : layer) v = net.source(NodeKind::kInput);
  for (std::int64_t l = 0; l < layers; ++l, layer.swap(next))
    for (std::size_t b = 0; b < layer.size(); ++b)
      next[b] = net.op("add", {layer[b], layer[random() % layer.size()]});
}

}  // namespace

Graph generate_network(std::string_view name, std::int64_t ops) {
  constexpr std::array kRecipes{add_recurrent, add_transformer, add_residual, add_irregular, add_wide};
  const std::size_t index = std::ranges::find(kNetworkNames, name) - kNetworkNames.begin();
  if (index == kRecipes.size()) throw UsageError("no network is called '" + std::string(name) + "'");
  const auto generate = [&](std::int64_t blocks) {
    Network net;
    kRecipes[index](net, blocks);
    return std::move(net).finish();
  };
  const std::int64_t ops_per_block = generate(3).ops_total - generate(2).ops_total;
  return generate(std::max<std::int64_t>(1, (ops + ops_per_block / 2) / ops_per_block));
}

}  // namespace opweave
