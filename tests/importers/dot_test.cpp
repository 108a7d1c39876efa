#include <gmock/gmock.h>

#include "importers/load.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Dot, JoinsEveryNodeOfOneSideToEveryNodeOfTheNext) {
  EXPECT_THAT(edges_of(parse("digraph { a -> {b {c}} -> d; e, f -> g }")),
              ElementsAre("a>b", "a>c", "b>d", "c>d", "e>g", "f>g"));
}

TEST(Dot, KeepsTheOrderInWhichEdgesWereWritten) {
  const Graph graph = parse("digraph { a; b; c; a -> c; a -> b }");
  EXPECT_THAT(edges_of(graph), ElementsAre("a>b", "a>c"));
  EXPECT_THAT(graph.edge_sequence, ElementsAre(1, 0));
}

TEST(Dot, ReadsEveryKindOfIdentifierAndComment) {
  const Graph graph = parse(R"(/* digraph not_this { } */
# 1 "preprocessed"
STRICT DiGraph "the" + " title" { // comment
  -.5 -> 12. -> "q\"x\\" -> <<b>h</b>> -> 注意 -> "con\
tinued" })");
  EXPECT_EQ(graph.title, "the title");
  EXPECT_THAT(edges_of(graph),
              ElementsAre("-.5>12.", R"(12.>q"x\\)", R"(q"x\\><b>h</b>)", "<b>h</b>>注意", "注意>continued"));
}

TEST(Dot, DefaultsHoldForLaterNodesOfTheirSubgraph) {
  const Graph graph = parse(R"(digraph { a; node [color=red]; b; subgraph s { node [color=blue]; c; a }
                               d [shape=box]; subgraph s { e }; b [color=green][x=1; y=2] })");
  EXPECT_EQ(attr_of(graph, "a", "color"), "");
  EXPECT_EQ(attr_of(graph, "b", "color"), "green");
  EXPECT_EQ(attr_of(graph, "b", "y"), "2");
  EXPECT_EQ(attr_of(graph, "c", "color"), "blue");
  EXPECT_EQ(attr_of(graph, "d", "color"), "red");
  EXPECT_EQ(attr_of(graph, "e", "color"), "blue");
}

TEST(Dot, ListsThatBeginAlikeAreToldApart) {
  const Graph graph =
      parse(R"(digraph { a [x="]1"]; b [x="]2"]; c [y=1]; node [z=2]; d [y=1][w=3]; e [y=1] })");
  EXPECT_EQ(attr_of(graph, "b", "x"), "]2");
  EXPECT_EQ(attr_of(graph, "d", "w"), "3");
  EXPECT_EQ(attr_of(graph, "e", "z"), "2");
  EXPECT_EQ(attr_of(graph, "e", "w"), "");
}

TEST(Dot, TheCommandLineWinsOverTheOutermostStatementsOnly) {
  LoadOptions options;
  options.graph_defaults = {{"rankdir", "LR"}, {"ranksep", "2"}};
  options.node_defaults = {{"shape", "box"}};
  const Graph graph = load_bytes(
      "digraph { ranksep=1; node [shape=egg color=red]; a; b [shape=oval]; { node [shape=house]; c } }", "in",
      options);
  EXPECT_EQ(graph.attr(graph.graph_attrs, "rankdir"), "LR");
  EXPECT_EQ(graph.attr(graph.graph_attrs, "ranksep"), "2");
  EXPECT_EQ(attr_of(graph, "a", "shape"), "box");
  EXPECT_EQ(attr_of(graph, "a", "color"), "red");
  EXPECT_EQ(attr_of(graph, "c", "shape"), "house");
  EXPECT_EQ(attr_of(graph, "b", "shape"), "oval");
}

TEST(Dot, ClustersAreGroupsAndOtherSubgraphsAreNodeSets) {
  const Graph graph =
      parse(R"(digraph { a; subgraph cluster_1 { label=one; a; {subgraph x { cluster=true; b }} }
                               subgraph cluster_2 { a; c } {rank=same; c; a; c} })");
  EXPECT_EQ(groups_of(graph, 0), "cluster_1");
  EXPECT_EQ(groups_of(graph, 1), "cluster_1/x");
  EXPECT_EQ(groups_of(graph, 2), "cluster_2");
  EXPECT_EQ(graph.attr(graph.group_attrs[0], "label"), "one");
  ASSERT_EQ(graph.node_sets.size(), 1);
  EXPECT_EQ(graph.attr(graph.node_sets[0].attrs, "rank"), "same");
  EXPECT_THAT(graph.node_sets[0].nodes, ElementsAre(0, 2));
}

TEST(Dot, PortsBecomeEdgeAttributes) {
  const Graph graph = parse("digraph { a:out:s -> b:w }");
  EXPECT_EQ(graph.attr(graph.edge_attrs[0], "tailport"), "out:s");
  EXPECT_EQ(graph.attr(graph.edge_attrs[0], "headport"), "w");
}

TEST(Dot, StrictGraphsAndKeysMergeEdges) {
  const Graph graph = parse("strict graph { a -- b [x=1]; b -- a [y=2] }");
  ASSERT_EQ(graph.edge_count(), 1);
  EXPECT_EQ(graph.attrs(graph.edge_attrs[0]).size(), 2);
  EXPECT_EQ(parse("digraph { a -> b [key=k]; a -> b [key=k]; a -> b; a -> b }").edge_count(), 3);
}

TEST(Dot, AnOpIsTheFirstLineOfItsLabel) {
  const Graph graph = parse(R"(digraph { a; b [label="\nrelu\lx"]; c [label="\N!"]; d [label="\N!"];
      e [shape=record, label="{<p> conv|3}"]; f [label=<<b>a &amp; b</b><BR/>more>] })");
  std::vector<std::string_view> ops;
  for (const StringId op : graph.op) ops.push_back(graph.strings[op]);
  EXPECT_THAT(ops, ElementsAre("a", "relu", "c!", "d!", "conv", "a & b"));
}

TEST(Dot, AFileMayHoldSeveralGraphs) {
  const std::vector<Graph> graphs = load_all(write_scratch("two.dot", "digraph { a } graph { b -- c }"));
  ASSERT_EQ(graphs.size(), 2);
  EXPECT_FALSE(graphs[1].directed);
  EXPECT_EQ(graphs[1].node_count(), 2);
}

TEST(Dot, ErrorsNameThePlaceAndTheCause) {
  EXPECT_THAT(error_of("digraph {\n  é -> ;\n}"), StartsWith("in:2:8: expected a node after the edge"));
  EXPECT_THAT(error_of("digraph { a -- b }"), StartsWith("in:1:13: a digraph has no '--'"));
  EXPECT_THAT(error_of("digraph { a [label=\"x] }"), StartsWith("in:1:20: this '\"' is never closed"));
  EXPECT_THAT(error_of("digraph { a -> b"), HasSubstr("close the '{' at in:1:9"));
  EXPECT_THAT(error_of("digraph { a } b -> c }"), StartsWith("in:1:22: this '}' closes nothing"));
}

TEST(Dot, RefusesWhatIsPastALimit) {
  EXPECT_EQ(error_of("digraph {" + std::string(1000, '{') + std::string(1001, '}')), "loaded");
  EXPECT_THAT(error_of("digraph {" + std::string(100'000, '{')), HasSubstr("limit of 1,000 levels"));
  std::string nodes;
  for (int i = 0; i < 11'000; ++i) nodes += std::to_string(i) + " ";
  EXPECT_THAT(error_of("digraph { {" + nodes + "} -> {" + nodes + "} }"), HasSubstr("100,000,000 edges"));
  EXPECT_THAT(error_of("digraph { " + std::string((64 << 20) + 1, 'a') + " }"),
              StartsWith("in:1:11: a token passes"));
}

TEST(Dot, ReadsAVeryLongChainInOneStatement) {
  std::string text = "digraph { 0";
  for (int i = 1; i < 300'000; ++i) text += "->" + std::to_string(i);
  EXPECT_EQ(parse(text + "}").edge_count(), 299'999);
}

}  // namespace
}  // namespace opweave::testing
