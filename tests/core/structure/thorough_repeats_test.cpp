#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "core/graph_builder.h"
#include "core/views/structure.h"
#include "importers/load.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;

class Net {
 public:
  NodeId add(const std::string& op, const std::vector<NodeId>& operands = {}, int width = 8) {
    nodes_.push_back({op, operands, width});
    return static_cast<NodeId>(nodes_.size() - 1);
  }
  NodeId input(int width = 8) { return add("input", {}, width); }

  // With a seed, the ops are listed in a random order in which they could run.
  [[nodiscard]] Graph graph(unsigned seed = 0) const {
    std::mt19937 random(seed);
    std::vector<std::int64_t> time(nodes_.size());
    for (std::size_t v = 0; seed != 0 && v < nodes_.size(); ++v) {
      for (const NodeId operand : nodes_[v].operands) time[v] = std::max(time[v], time[operand]);
      time[v] += 1 + static_cast<std::int64_t>(random() % 8 == 0 ? random() % 400 : random() % 10);
    }
    std::vector<NodeId> order(nodes_.size()), place(nodes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](NodeId v) { return time[v]; });
    GraphBuilder builder;
    for (const NodeId v : order) {
      const Node& node = nodes_[v];
      place[v] = builder.add_node({.op = builder.intern(node.op),
                                   .type = builder.intern("f32[" + std::to_string(node.width) + "]"),
                                   .kind = node.op == "input" ? NodeKind::kInput : NodeKind::kOp});
      for (const NodeId operand : node.operands) builder.add_edge(place[operand], place[v]);
    }
    return std::move(builder).finish();
  }

 private:
  struct Node {
    std::string op;
    std::vector<NodeId> operands;
    int width;
  };
  std::vector<Node> nodes_;
};

// The count and the ops of a block.
std::vector<std::pair<int, int>> repeats_of(const Graph& graph) {
  const Analyses analyses(borrowed(graph));
  std::vector<std::pair<int, int>> found;
  for (const Repeat& repeat : analyses.repeats().list) found.emplace_back(repeat.count, repeat.ops_per_block);
  return found;
}

std::shared_ptr<const ShownGraph> rolled(Graph graph, std::map<BoxKey, bool> collapsed = {}) {
  return show_structure(
      show_whole(std::make_shared<const Analyses>(std::move(graph)), std::make_shared<const DataTable>()),
      {{{ViewStep::Kind::kRollRepeats}}, {}, std::move(collapsed)}, {});
}

// Each layer has parallel branches, and one that leads nowhere, as a weight's gradient does.
Net branching_layers(int layers, int odd_layer = kNone, bool odd_edge = false) {
  Net net;
  NodeId x = net.add("embed", {net.input()});
  for (int layer = 0; layer < layers; ++layer) {
    const bool is_odd = layer == odd_layer;
    const NodeId norm = net.add("norm", {x}, is_odd && !odd_edge ? 9 : 8);
    const NodeId gate = net.add("silu", {net.add("dot", {norm, net.input()})});
    const NodeId up = net.add("dot", {norm, net.input()});
    const NodeId product = net.add("mul", {gate, is_odd && odd_edge ? norm : up});
    net.add("reduce_sum", {net.add("square", {net.add("abs", {up})})});
    x = net.add("add", {x, net.add("dot", {product, net.input()})});
  }
  net.add("loss", {net.add("log", {net.add("exp", {x})})});
  return net;
}

TEST(ThoroughRepeats, DoNotDependOnTheSchedule) {
  for (unsigned seed = 0; seed < 30; ++seed)
    EXPECT_THAT(repeats_of(branching_layers(12).graph(seed)), ElementsAre(Pair(12, 10))) << "seed " << seed;
}

TEST(ThoroughRepeats, LeaveOutALayerThatAloneHasAnotherEdgeOrShape) {
  for (const bool odd_edge : {false, true})
    for (const unsigned seed : {0, 1, 2})
      for (const auto& [count, ops] : repeats_of(branching_layers(15, 7, odd_edge).graph(seed)))
        EXPECT_THAT(count, ::testing::AllOf(::testing::Ge(6), ::testing::Le(7))) << odd_edge << seed;
}

TEST(ThoroughRepeats, FollowShapesAndConcatenationsThatGrow) {
  Net net;
  std::vector<NodeId> features{net.add("pool", {net.input()})};
  for (int layer = 1; layer <= 12; ++layer) {
    const NodeId norm =
        net.add("norm", {net.add("concat", features, 8 * layer), net.input(8 * layer)}, 8 * layer);
    features.push_back(net.add("conv", {net.add("relu", {norm}, 8 * layer), net.input(64 * layer)}));
  }
  EXPECT_THAT(repeats_of(net.graph()), ElementsAre(Pair(12, 4)));
  const auto shown = rolled(net.graph());
  EXPECT_EQ(shown->graph().node_count(), 8);
  EXPECT_EQ(shown->graph().attr(shown->graph().group_attrs[0], "shapes_vary"), "true");
}

TEST(ThoroughRepeats, PreferWholeLayersToHalvesOfOtherShapes) {
  Net net;
  NodeId x = net.add("embed", {net.input()});
  for (int layer = 0; layer < 12; ++layer)
    for (const int width : {32, 8})
      x = net.add("relu", {net.add("add", {net.add("dot", {x, net.input()}, width), net.input()}, width)},
                  width);
  EXPECT_THAT(repeats_of(net.graph()), ElementsAre(Pair(12, 6)));
}

TEST(ThoroughRepeats, LayersThatTakeTurnsWithWeightsRepeatTogether) {
  Net net;
  const std::vector<NodeId> weights{net.input(), net.input(), net.input()};
  NodeId x = net.add("embed", {net.input()});
  for (int layer = 0; layer < 30; ++layer) x = net.add("tanh", {net.add("dot", {x, weights[layer % 3]})});
  EXPECT_THAT(repeats_of(net.graph()), ElementsAre(Pair(10, 6)));
}

TEST(ThoroughRepeats, TakeAlongTheSourcesOfAnOpWithManyOperands) {
  Net net;
  NodeId x = net.add("embed", {net.input()});
  for (int step = 0; step < 100; ++step) {
    std::vector<NodeId> parts(10, x);
    parts.push_back(net.add("iota"));
    x = net.add("tanh", {net.add("concat", parts)});
  }
  EXPECT_EQ(rolled(net.graph())->graph().node_count(), 5);
}

// As JAX traces it: the inputs are sliced first, the second direction reads them in reverse, and each
// backward pass reads the saved states in the opposite order and adds to the weights' gradients.
Graph gradient_of_bidirectional_rnn(int steps) {
  Net net;
  const NodeId all_inputs = net.input(), zeros = net.input();
  std::vector<NodeId> inputs, joined;
  for (int t = 0; t < steps; ++t) inputs.push_back(net.add("squeeze", {net.add("slice", {all_inputs})}));
  struct Direction {
    NodeId w, u;
    std::vector<NodeId> states, slopes;
  };
  std::vector<Direction> directions;
  const auto time = [&](int direction, int step) { return direction == 0 ? step : steps - 1 - step; };
  for (int d = 0; d < 2; ++d) {
    Direction& it = directions.emplace_back(Direction{net.input(), net.input(), {zeros}, {}});
    for (int step = 0; step < steps; ++step) {
      const NodeId sum = net.add("add", {net.add("dot_general", {inputs[time(d, step)], it.w}),
                                         net.add("dot_general", {it.states.back(), it.u})});
      it.states.push_back(net.add("tanh", {sum}));
      it.slopes.push_back(net.add("sub", {it.states.back()}));
    }
  }
  for (int t = 0; t < steps; ++t)
    joined.push_back(net.add("concatenate", {directions[0].states[t + 1], directions[1].states[steps - t]}));
  const NodeId seed = net.add("mul", {net.add("concatenate", joined)});
  std::vector<NodeId> seeds;
  for (int t = 0; t < steps; ++t) seeds.push_back(net.add("split", {net.add("slice", {seed})}));
  for (int d = 2; d-- > 0;) {
    const Direction& it = directions[d];
    NodeId carried = zeros, of_w = zeros, of_u = zeros;
    for (int step = steps; step-- > 0;) {
      const NodeId slope =
          net.add("mul", {net.add("add_any", {seeds[time(d, step)], carried}), it.slopes[step]});
      of_u = net.add("add_any", {of_u, net.add("dot_general", {slope, it.states[step]})});
      carried = net.add("dot_general", {slope, it.u});
      of_w = net.add("add_any", {of_w, net.add("dot_general", {slope, inputs[time(d, step)]})});
    }
  }
  return net.graph();
}

TEST(ThoroughRepeats, RollBothDirectionsOfARecurrenceAndTheirGradients) {
  const Graph graph = gradient_of_bidirectional_rnn(1000);
  EXPECT_LE(rolled(graph)->graph().node_count(), graph.node_count() / 100);
}

TEST(ThoroughRepeats, DrawABodyOnceHoweverFarApartItsCallsAre) {
  std::string body = "  p = f32[4] parameter(0)\n  v0 = f32[4] negate(p)\n";
  int at = 0;
  for (const char* op : {"abs", "sine", "cosine", "tanh", "sqrt"}) {
    body += "  v" + std::to_string(at + 1) + " = f32[4] " + op + "(v" + std::to_string(at) + ")\n";
    ++at;
  }
  const Graph graph = parse("HloModule m\nf {\n" + body + R"(}
ENTRY main {
  x = f32[4] parameter(0)
  a = f32[4] call(x), to_apply=f
  b = f32[4] log(a)
  c = f32[4] call(b), to_apply=f
  d = f32[4] exponential(c)
  ROOT e = f32[4] call(d), to_apply=f
})");
  const auto shown = rolled(graph);
  EXPECT_EQ(shown->graph().node_count(), graph.node_count() - 2 * 6);
  EXPECT_EQ(shown->key_of_collapsed.size(), 2);
  EXPECT_THAT(shown->node_of, Not(Contains(kNone)));
  EXPECT_EQ(rolled(graph, {{shown->key_of_collapsed.begin()->second, false}})->key_of_collapsed.size(), 1);
}

TEST(ThoroughRepeats, TakeAnyGraph) {
  EXPECT_THAT(repeats_of(Net().graph()), IsEmpty());
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    GraphBuilder builder;
    const auto count = static_cast<NodeId>(1 + random() % 120),
               period = static_cast<NodeId>(1 + random() % 4);
    for (NodeId v = 0; v < count; ++v) {
      builder.add_node({.op = builder.intern(std::array{"concat", "reshape", "add", "slice"}[v % period]),
                        .type = builder.intern(random() % 3 == 0 ? "f32[2]" : "f32[3]"),
                        .kind = random() % 30 == 0 ? NodeKind::kConstant : NodeKind::kOp});
      if (v > 0 && random() % 20 != 0) builder.add_edge(v - 1, v);
      if (random() % 12 == 0) builder.add_edge(static_cast<NodeId>(random() % count), v);
    }
    const auto shown = rolled(std::move(builder).finish());
    EXPECT_THAT(shown->node_of, Not(Contains(kNone))) << "seed " << seed;
  }
}

TEST(ThoroughRepeats, ShrinkRealDumps) {
  OPWEAVE_SKIP_WITHOUT_SHARED("public/hlo");
  for (const auto& [file, share] : {std::pair{"llama31_8b.hlo.zst", 0.07},
                                    {"gemma3_4b_train.hlo.zst", 0.25},
                                    {"alphafold3_inference.hlo.zst", 0.3},
                                    {"resnet50_train.hlo.zst", 0.45},
                                    {"mobilenet_v2.hlo", 0.45}}) {
    const Graph graph = load(shared_path(std::string("public/hlo/") + file));
    EXPECT_LE(rolled(graph)->graph().node_count(), share * graph.node_count()) << file;
  }
}

}  // namespace
}  // namespace opweave::testing
