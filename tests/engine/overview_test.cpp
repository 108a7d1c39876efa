#include <gmock/gmock.h>

#include <filesystem>
#include <random>

#include "app/bench/edits.h"
#include "app/bench/networks.h"
#include "core/overview/overview.h"
#include "importers/load.h"
#include "render/scene/scene.h"
#include "tests/engine/documents.h"
#include "tests/engine/networks.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const Setting kOverview{"overview", ""};

double sum_of(const Graph& graph, std::string_view key) {
  double sum = 0;
  for (const AttrListId attrs : graph.node_attrs) sum += std::fmax(parse_number(graph.attr(attrs, key)), 0);
  return sum;
}

// Ops of any kind, joined at random, with cycles.
Graph tangle(std::uint32_t seed) {
  constexpr std::array kOps{
      "dot",     "add",   "mul",     "exp",  "tanh",   "reduce_sum", "reshape", "tuple", "get-tuple-element",
      "call",    "rsqrt", "softmax", "conv", "gather", "while",      "custom",  "topk",  "concatenate",
      "sigmoid", "div"};
  std::mt19937 random(seed);
  NetworkText net;
  const int count = static_cast<int>(random() % 300);
  for (int v = 0; v < count; ++v) {
    const std::size_t kind = random() % 12;
    std::vector<std::string> operands(kind < 3 ? 0 : 1 + random() % 2);
    for (std::string& operand : operands)
      operand = std::to_string(random() % 40 == 0 ? random() % count
                                                  : std::max<int>(v - 1 - static_cast<int>(random() % 6), 0));
    net.add(kOps[random() % kOps.size()], std::to_string(v),
            std::array{"f32[8,8]", "f32[]", "i32[8]", ""}[random() % 4], operands,
            kind < 4 ? std::array{"input", seed % 2 == 0 ? "parameter" : "input", "constant", "output"}[kind]
                     : "op");
  }
  return parse(net.json());
}

TEST(Overview, IsThePapersFigure) {
  const Made made(transformer(12), {kOverview, {"budget", "10"}});
  EXPECT_THAT(made.names(), ElementsAre("ids", "embedding", "RMS norm", "self-attention", "add", "RMS norm",
                                        "MLP", "add", "head", "output"));
  const Graph& graph = made.document.graph();
  EXPECT_EQ(groups_of(graph, node_named(graph, "MLP")), "transformer block ×12");
  EXPECT_EQ(graph.attr(graph.group_attrs[0], "count"), "12");
  EXPECT_EQ(made.field("MLP", "parameters"), std::to_string(12 * 512));
  EXPECT_THAT(edges_of(graph),
              ::testing::IsSupersetOf({"embedding>RMS norm", "embedding>add", "add>add", "add>head"}));
}

TEST(Overview, KeepsToAnyBudget) {
  for (int budget = 1; budget < 20; ++budget) {
    const Made made(transformer(3), {{"budget", std::to_string(budget)}});
    EXPECT_LE(made.document.graph().node_count(), budget);
    EXPECT_EQ(sum_of(made.document.graph(), "covers"), made.document.whole->graph().node_count());
  }
}

TEST(Overview, AnyCutCoversTheSourceAndOpeningEverythingGivesItBack) {
  for (std::uint32_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const Analyses analyses(seed >= 12      ? tangle(seed)
                            : seed % 4 == 3 ? parse(transformer(3))
                                            : edit_graph(generate_network(kNetworkNames[seed % 4], 800),
                                                         {static_cast<int>(seed % 5), false, seed}));
    const Graph& source = analyses.graph();
    const Architecture& architecture = analyses.architecture();
    std::mt19937 random(seed);
    Cut cut = choose_cut(architecture, {60, 1920, 1080});
    EXPECT_LE(draw_overview(analyses, cut, node_totals(source)).view.graph.node_count(), 60);
    for (PartId p = 0; p < std::ssize(cut.is_open); ++p) {
      cut.is_open[p] = random() % 8 != 0;
      cut.instance_of_stack[p] = static_cast<std::int32_t>(random() % 4) - 1;
    }
    EXPECT_EQ(sum_of(draw_overview(analyses, cut, node_totals(source)).view.graph, "covers"),
              source.node_count());

    open_way_to(architecture, architecture.nodes, cut);
    const View all = draw_overview(analyses, cut, node_totals(source)).view;
    ASSERT_EQ(all.graph.node_count(), source.node_count());
    ASSERT_EQ(all.graph.edge_count(), source.edge_count());
    for (NodeId v = 0; v < source.node_count(); ++v) {
      const NodeId drawn = all.node_of[v];
      ASSERT_EQ(all.origin[drawn], v);
      ASSERT_EQ(all.graph.strings[all.graph.op[drawn]], source.strings[source.op[v]]);
      for (EdgeId e = source.first_operand[v], own = all.graph.first_operand[drawn];
           e < source.first_operand[v + 1]; ++e, ++own)
        ASSERT_EQ(std::tuple(all.origin[all.graph.tail[own]], all.graph.head[own], all.graph.result[own]),
                  std::tuple(source.tail[e], drawn, source.result[e]));
    }
  }
}

TEST(Overview, OpensDownToAQueryAndIsStoredSo) {
  Made made(transformer(6), {kOverview, {"open", "name:l4.gelu"}});
  EXPECT_EQ(made.field("l4.gelu", "covers"), "6");
  Made opened(made.as("opw"));
  EXPECT_EQ(opened.as("svg"), made.as("svg"));
  EXPECT_EQ(opened.document.shown->key_of_collapsed, made.document.shown->key_of_collapsed);
}

TEST(Overview, IsTheKeyOfALargeMapUnlessThereIsNoLegend) {
  Made keyed(transformer(12)), bare(transformer(12), {{"--no-legend", ""}});
  EXPECT_THAT(keyed.as("svg"), ::testing::AllOf(HasSubstr(">transformer block ×12<"),
                                                HasSubstr(">self-attention<"), HasSubstr(">rsqrt<")));
  EXPECT_THAT(bare.as("svg"), Not(HasSubstr("self-attention")));
  EXPECT_EQ(keyed.as("plain"), bare.as("plain"));
}

TEST(Overview, AsAKeyHasItsOwnHeatScaleInTheLegend) {
  Made heated(transformer(12), {{"color_by", "flops"}}), plain(transformer(12));
  EXPECT_THAT(heated.as("svg"), ::testing::AllOf(HasSubstr(">flops<"), HasSubstr(">flops in the key<")));
  EXPECT_THAT(plain.as("svg"), Not(HasSubstr("in the key")));
}

TEST(Overview, OfEachRealModelIsSmallLegibleAndNamed) {
  OPWEAVE_SKIP_WITHOUT_SHARED("models/truth.json");
  for (const char* folder : {"models", "public/hlo", "corpus/medium"}) {
    for (const auto& entry : std::filesystem::directory_iterator(shared_path(folder))) {
      const std::string path = entry.path();
      const auto has = [&](const char* part) {
        return entry.path().filename().string().find(part) != std::string::npos;
      };
      if (!(has(".pt2") || has(".hlo") || has(".jaxpr") || has(".mlir") || has(".onnx"))) continue;
      SCOPED_TRACE(path);
      const Made made(read_file(path), {kOverview});
      const Graph& graph = made.document.graph();
      EXPECT_THAT(graph.node_count(), ::testing::AllOf(::testing::Ge(8), ::testing::Le(60)));
      EXPECT_EQ(sum_of(graph, "covers"), made.document.whole->graph().node_count());
      const Rect bounds = Scene(graph, *made.document.styled, *made.document.layout).bounds;
      EXPECT_GE(12 * kPoint * std::min(1920 / bounds.width(), 1080 / bounds.height()), 11);
      EXPECT_THAT(made.names(), ::testing::Each(Not(::testing::ContainsRegex("^$|%[0-9]|jvp"))));
    }
  }
}

}  // namespace
}  // namespace opweave::testing
