#include "core/diff/diff.h"

#include <gmock/gmock.h>

#include "app/bench/edits.h"
#include "app/bench/networks.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;

Graph program(const std::string& equations) {
  return parse("{ lambda ; x:f32[] y:f32[]. let\n" + equations + "\n in (r,) }");
}

constexpr const char* kBase = "a:f32[] = sin x\n b:f32[] = sub a y\n r:f32[] = exp b";

std::array<std::int64_t, 4> counts_against_base(const std::string& equations) {
  return diff_graphs(program(kBase), program(equations)).counts;
}

TEST(Diff, CountsAddedRemovedChangedAndUnchanged) {
  EXPECT_THAT(counts_against_base("p:f32[] = sin x\n q:f32[] = sub p y\n r:f32[] = exp q"),
              ElementsAre(0, 0, 0, 6));
  EXPECT_THAT(counts_against_base("a:f32[] = cos x\n b:f32[] = sub a y\n r:f32[] = exp b"),
              ElementsAre(0, 0, 1, 5));
  EXPECT_THAT(counts_against_base("a:f32[] = sin[k=1] x\n b:f32[] = sub a y\n r:f32[] = exp b"),
              ElementsAre(0, 0, 1, 5));
  EXPECT_THAT(counts_against_base("a:f32[] = sin x\n b:f32[] = sub y a\n r:f32[] = exp b"),
              ElementsAre(0, 0, 1, 5));
  EXPECT_THAT(counts_against_base("b:f32[] = sub x y\n r:f32[] = exp b"), ElementsAre(0, 1, 0, 5));
  EXPECT_THAT(counts_against_base("a:f32[] = sin x\n b:f32[] = sub a y\n n:f32[] = neg b\n r:f32[] = exp n"),
              ElementsAre(1, 0, 0, 6));
}

TEST(Diff, AnotherTypeThroughoutChangesNodesAndAddsNone) {
  const Graph half = parse(
      "{ lambda ; x:f16[] y:f16[]. let\n a:f16[] = sin x\n b:f16[] = sub a y\n r:f16[] = exp b\n in (r,) }");
  EXPECT_THAT(diff_graphs(program(kBase), half).counts, ElementsAre(0, 0, 6, 0));
}

TEST(Diff, HandlesEmptyGraphsCyclesAndStars) {
  const Graph empty = parse("digraph {}"), ring = parse("digraph { n1 -> n2 -> n3 -> n1; n4 }");
  EXPECT_THAT(diff_graphs(empty, ring).counts, ElementsAre(4, 0, 0, 0));
  EXPECT_THAT(diff_graphs(ring, empty).counts, ElementsAre(0, 4, 0, 0));
  EXPECT_THAT(diff_graphs(ring, parse("digraph { n7; n9 -> n8 -> n5 -> n9 }")).counts,
              ElementsAre(0, 0, 0, 4));
  std::string star = "digraph { hub -> {";
  for (int i = 0; i < 50'000; ++i) star += " n" + std::to_string(i);
  EXPECT_THAT(diff_graphs(parse(star + "}}"), parse(star + " n99999 }}")).counts,
              ElementsAre(1, 0, 0, 50'001));
}

TEST(Diff, ReportsEachRandomEditOnceOrTwice) {
  constexpr int kEdits = 25;
  for (const std::string_view network : kNetworkNames) {
    const Graph graph = generate_network(network, 20'000);
    for (std::uint32_t seed = 0; seed < 6; ++seed) {
      const Diff diff = diff_graphs(graph, edit_graph(graph, {kEdits, seed % 2 == 1, seed}));
      const std::int64_t changes =
          diff.count(Change::kAdded) + diff.count(Change::kRemoved) + diff.count(Change::kChanged);
      EXPECT_GE(changes, kEdits) << network << ", seed " << seed;
      EXPECT_LE(changes, 2 * kEdits) << network << ", seed " << seed;
    }
  }
}

TEST(Diff, TheMergedGraphHoldsBoth) {
  const Graph before = program(kBase), after = program("b:f32[] = sub x y\n r:f32[] = log b");
  const MergedGraph merged = merge_graphs(before, after, diff_graphs(before, after));
  EXPECT_THAT(edges_of(merged.graph), ElementsAre("x>a", "x>b", "y>b", "a>b", "b>r", "r>r"));
  EXPECT_EQ(attr_of(merged.graph, "a", "diff"), "removed");
  EXPECT_EQ(attr_of(merged.graph, "r", "was"), "exp");
  EXPECT_EQ(merged.graph.attr(merged.graph.edge_attrs[1], "diff"), "added");
  EXPECT_EQ(merged.graph.attr(merged.graph.edge_attrs[3], "diff"), "removed");
  EXPECT_THAT(merged.changes, ElementsAre(2, 4));
}

}  // namespace
}  // namespace opweave::testing
