#include "core/repeats/repeats.h"

#include <gmock/gmock.h>

#include <random>

#include "app/bench/networks.h"
#include "core/graph_builder.h"
#include "core/repeats/periods.h"
#include "core/views/roll.h"
#include "importers/load.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

enum class Flaw : std::uint8_t { kNothing, kOp, kCarriedEdge, kInnerEdge, kWeight, kSavedEdge };

// A forward pass of `steps` blocks of 4 ops and, if wanted, a backward pass of 3 ops a block that reads it.
// Block 7 has the flaw.
Graph unrolled(int steps, Flaw flaw, bool backward = false, int weight_count = 1) {
  GraphBuilder builder;
  const auto add = [&](std::string_view op, const std::vector<NodeId>& operands) {
    const NodeId v = builder.add_node(
        {.op = builder.intern(op), .kind = operands.empty() ? NodeKind::kInput : NodeKind::kOp});
    for (const NodeId operand : operands) builder.add_edge(operand, v);
    return v;
  };
  std::vector<NodeId> weights(weight_count + 1);
  for (NodeId& weight : weights) weight = add("weight", {});
  std::vector<NodeId> states{add("start", {})};
  for (int step = 0; step < steps; ++step) {
    const auto has = [&](Flaw kind) { return step == 7 && flaw == kind; };
    const NodeId a = add("dot", {has(Flaw::kCarriedEdge) ? states[step - 1] : states[step],
                                 has(Flaw::kWeight) ? weights.back() : weights[step % weight_count]});
    const NodeId b = add("add", {a, add("constant", {})});
    const NodeId c = add(has(Flaw::kOp) ? "relu" : "tanh", {b});
    states.push_back(add("mul", {c, has(Flaw::kInnerEdge) ? a : b}));
  }
  NodeId gradient = add("loss", {states.back()});
  for (int step = 0; backward && step < steps; ++step)
    gradient = add(
        "f",
        {add("g", {add("h", {gradient, states[step == 7 && flaw == Flaw::kSavedEdge ? 2 : steps - step]})})});
  return std::move(builder).finish();
}

std::vector<std::pair<int, int>> counts_and_sizes(const Graph& graph) {
  std::vector<std::pair<int, int>> found;
  for (const Repeat& repeat : find_repeats(graph).list)
    found.emplace_back(repeat.count, repeat.ops_per_block);
  return found;
}

TEST(Periods, FindsAPlantedStretchOfAnyPeriod) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::uint64_t> text(random() % 50), block(1 + random() % 40);
    for (auto* part : {&text, &block}) std::ranges::generate(*part, std::ref(random));
    const auto start = static_cast<std::int32_t>(text.size());
    const auto count = static_cast<std::int32_t>(2 + random() % 5 + 8 / block.size());
    for (int i = 0; i < count; ++i) text.insert(text.end(), block.begin(), block.end());
    text.push_back(random());
    const std::vector<Stretch> found = find_periodic_stretches(text, 9);
    ASSERT_EQ(found.size(), 1) << "seed " << seed;
    EXPECT_EQ(std::tuple(found[0].start, found[0].period, found[0].count()),
              std::tuple(start, std::ssize(block), count));
  }
}

TEST(Repeats, FindsAForwardPassAndTheBackwardPassThatMirrorsIt) {
  EXPECT_THAT(counts_and_sizes(unrolled(30, Flaw::kNothing, true)),
              ElementsAre(std::pair(30, 4), std::pair(30, 3)));
}

TEST(Repeats, ABlockWithOneAlteredOpOrEdgeIsNeverCounted) {
  for (const Flaw flaw : {Flaw::kOp, Flaw::kCarriedEdge, Flaw::kInnerEdge, Flaw::kWeight, Flaw::kSavedEdge}) {
    const Graph whole = unrolled(30, Flaw::kNothing, true), graph = unrolled(30, flaw, true);
    NodeId altered = 0;
    while (graph.strings[graph.op[altered]] == whole.strings[whole.op[altered]] &&
           std::equal(whole.tail.begin(), whole.tail.begin() + whole.first_operand[altered + 1],
                      graph.tail.begin()))
      ++altered;
    const Repeats repeats = find_repeats(graph);
    EXPECT_GE(repeats.list.size(), 3);
    for (const Repeat& repeat : repeats.list) {
      const std::int32_t at = repeats.sequence.position[altered];
      // A first block may take its carried value from anywhere.
      const std::int32_t first_checked = repeat.start + (flaw == Flaw::kCarriedEdge ? repeat.period : 0);
      EXPECT_FALSE(at >= first_checked && at < repeat.end()) << "flaw " << static_cast<int>(flaw);
    }
  }
}

TEST(Repeats, LayersThatTakeTurnsWithWeightsRepeatTogether) {
  EXPECT_THAT(counts_and_sizes(unrolled(60, Flaw::kNothing, false, 3)), Contains(std::pair(20, 12)));
}

TEST(Repeats, FindsHeadsWithinLayers) {
  const Repeats repeats = find_repeats(generate_network("transformer", 2000));
  ASSERT_GE(repeats.list.size(), 2);
  EXPECT_GT(repeats.list[0].count, 10);
  EXPECT_EQ(repeats.list[1].parent, 0);
  EXPECT_EQ(repeats.list[1].count, 4);
}

TEST(Repeats, FindsNothingWhereNothingRepeats) {
  EXPECT_THAT(counts_and_sizes(parse("digraph {}")), IsEmpty());
  EXPECT_THAT(counts_and_sizes(load(source_path("examples/pipeline.dot"))), IsEmpty());
}

TEST(Roll, DrawsOneBlockWithItsOwnConstantsAndACarriedEdge) {
  const Graph graph = unrolled(30, Flaw::kNothing);
  const Graph rolled = roll_repeats(graph, find_repeats(graph)).graph;
  std::vector<std::string> nodes, carried;
  for (NodeId v = 0; v < rolled.node_count(); ++v)
    nodes.push_back(groups_of(rolled, v) + ":" + std::string(rolled.strings[rolled.op[v]]));
  EXPECT_THAT(nodes, ElementsAre(":weight", ":weight", ":start", "×30:dot", "×30:constant", "×30:add",
                                 "×30:tanh", "×30:mul", ":loss"));
  for (EdgeId e = 0; e < rolled.edge_count(); ++e)
    if (rolled.attr(rolled.edge_attrs[e], "carried") == "true")
      carried.push_back(nodes[rolled.tail[e]] + nodes[rolled.head[e]] + ":" +
                        std::string(rolled.attr(rolled.edge_attrs[e], "count")));
  EXPECT_THAT(carried, ElementsAre("×30:mul×30:dot:29"));
}

TEST(Roll, BlocksThatEachTakeAResultOfOneOpShareAnEdge) {
  GraphBuilder builder;
  builder.add_node({.op = builder.intern("split")});
  for (int step = 0; step < 20; ++step)
    builder.add_edge(0, builder.add_node({.op = builder.intern("squeeze")}), step);
  const Graph graph = std::move(builder).finish();
  EXPECT_EQ(roll_repeats(graph, find_repeats(graph)).graph.edge_count(), 1);
}

TEST(Roll, ShowsTheChosenBlockOrAllOfThem) {
  const Graph graph = unrolled(30, Flaw::kNothing);
  const Repeats repeats = find_repeats(graph);
  const View view = roll_repeats(graph, repeats, {{12}});
  EXPECT_EQ(view.graph.node_count(), 9);
  for (const NodeId v : repeats.block(repeats.list[0], 12)) EXPECT_EQ(view.origin[view.node_of[v]], v);
  EXPECT_EQ(as_json(roll_repeats(graph, repeats, {{kUnrolled}}).graph), as_json(graph));
}

TEST(Roll, ShrinksRealNetworksAndCountsTheirSteps) {
  OPWEAVE_SKIP_WITHOUT_SHARED("corpus/large");
  struct Case {
    const char* file;
    int steps, passes;
    double share;
  };
  for (const Case& known :
       {Case{"lstm3000_grad.jaxpr.zst", 3000, 2, 0.01}, Case{"lstm1000_torchscript.onnx.zst", 1000, 1, 0.1},
        Case{"transformer96_train.mlir.zst", 96, 2, 0.1}, Case{"moe24x32_train.jaxpr.zst", 24, 2, 0.1},
        Case{"sampler50.hlo.zst", 50, 1, 0.1}}) {
    const Graph graph = load(shared_path(std::string("corpus/large/") + known.file));
    const Repeats repeats = find_repeats(graph);
    EXPECT_GE(std::ranges::count_if(
                  repeats.list,
                  [&](const Repeat& r) { return r.parent == kNone && std::abs(r.count - known.steps) <= 5; }),
              known.passes)
        << known.file;
    EXPECT_LE(roll_repeats(graph, repeats).graph.node_count(), known.share * graph.node_count())
        << known.file;
  }
}

}  // namespace
}  // namespace opweave::testing
