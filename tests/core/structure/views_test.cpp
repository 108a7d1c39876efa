#include <gmock/gmock.h>

#include <random>

#include "app/bench/edits.h"
#include "app/bench/networks.h"
#include "core/query/query.h"
#include "core/views/collapse.h"
#include "core/views/filter.h"
#include "core/views/redraw.h"
#include "core/views/roll.h"
#include "importers/load.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

Selection matching(const Graph& graph, std::string_view query) {
  NodeFields fields(graph);
  return select_nodes(parse_query(query), fields);
}

// The maps give back exactly the original: each node is in one node of the view, and each edge lies within
// a collapsed group or in an edge between the right nodes. Nothing in the view stands for nothing.
void expect_expands_to(const View& view, const Graph& graph) {
  std::vector<int> nodes_in(view.graph.node_count()), edges_in(view.graph.edge_count());
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const NodeId shown = view.node_of[v];
    ASSERT_NE(shown, kNone);
    ++nodes_in[shown];
    if (view.collapsed_group[shown] == kNone) {
      ASSERT_EQ(view.graph.op[shown], graph.op[v]);
    }
  }
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    const std::pair ends(view.node_of[graph.tail[e]], view.node_of[graph.head[e]]);
    const EdgeId shown = view.edge_of[e];
    if (shown == kNone) {
      ASSERT_EQ(ends.first, ends.second);
      continue;
    }
    ASSERT_EQ(std::pair(view.graph.tail[shown], view.graph.head[shown]), ends);
    ++edges_in[shown];
  }
  for (NodeId v = 0; v < view.graph.node_count(); ++v) ASSERT_EQ(view.node_of[view.origin[v]], v);
  EXPECT_EQ(std::ranges::count(edges_in, 0), 0);
}

TEST(Views, EveryCollapsedViewExpandsToTheOriginal) {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    const Graph graph = seed % 4 == 3 ? load(source_path("examples/attention.jaxpr"))
                                      : edit_graph(generate_network(kNetworkNames[seed % 4], 1500),
                                                   {static_cast<int>(seed % 5), false, seed});
    const Repeats repeats = find_repeats(graph);
    std::vector<std::int32_t> shown;
    for (const Repeat& repeat : repeats.list)
      shown.push_back(random() % 4 == 0 ? kUnrolled : random() % repeat.count);
    const View rolled = roll_repeats(graph, repeats, shown);
    expect_expands_to(rolled, graph);

    GroupSelection groups(rolled.graph.group_count());
    std::ranges::generate(groups, [&] { return random() % 2; });
    const View collapsed = collapse_groups(rolled.graph, groups);
    expect_expands_to(collapsed, rolled.graph);
    const View both = compose(rolled, collapsed);
    for (NodeId v = 0; v < graph.node_count(); ++v)
      ASSERT_EQ(both.node_of[v], collapsed.node_of[rolled.node_of[v]]);
  }
}

TEST(Views, ACollapsedGroupHasTotalsAndCountedEdges) {
  const Graph graph = parse(R"({"format": "opweave-graph", "version": 1,
    "groups": [{"name": "block"}, {"name": "inner", "parent": 0}], "nodes": [
    {"op": "input", "name": "x", "kind": "input"},
    {"op": "parameter", "kind": "parameter", "type": "f32[8,4]", "group": 1},
    {"op": "dot", "name": "d", "operands": [0, 1], "group": 1},
    {"op": "add", "name": "a", "operands": [0, 2], "group": 0},
    {"op": "neg", "name": "y", "operands": [3]}]})");
  const Graph outer = collapse_groups(graph, groups_at_depth(graph, 1)).graph;
  EXPECT_THAT(edges_of(outer), ElementsAre("x>block", "block>y"));
  EXPECT_EQ(outer.attr(outer.edge_attrs[0], "label"), "×2");
  EXPECT_EQ(attr_of(outer, "block", "ops"), "2");
  EXPECT_EQ(attr_of(outer, "block", "parameters"), "32");
  EXPECT_THAT(groups_at_depth(graph, 2), ElementsAre(0, 1));
  EXPECT_THAT(groups_within(graph, matching(graph, "op:dot")), ElementsAre(0, 1));
}

TEST(Views, HidingJoinsThePathsThroughHiddenNodesEvenInCycles) {
  const Graph graph = parse(
      "digraph { a -> h1 -> h2 -> z; b -> h2; h1 -> h3 -> z; h0 -> z; c -> h4 -> h5 -> h4; h5 -> y; a -> y "
      "}");
  EXPECT_THAT(edges_of(hide_nodes(graph, matching(graph, "name:h*")).graph),
              UnorderedElementsAre("a>z", "b>z", "c>y", "a>y"));
}

TEST(Views, HidingALongChainWithManyUsersIsLinear) {
  std::string text = "digraph { a -> h0";
  for (int i = 0; i < 50'000; ++i)
    text += "; h" + std::to_string(i) + " -> {u" + std::to_string(i) + " h" + std::to_string(i + 1) + "}";
  const Graph graph = parse(text + "}");
  EXPECT_EQ(hide_nodes(graph, matching(graph, "name:h*")).graph.edge_count(), 50'000);
}

TEST(Views, KeepingNodesDropsEmptyGroupsAndKeepsRanks) {
  const Graph graph =
      parse("digraph { subgraph cluster_0 { a } subgraph cluster_1 { b -> c } a -> b; {rank=same; a; c} }");
  const View view = keep_nodes(graph, matching(graph, "not name:a"));
  EXPECT_THAT(edges_of(view.graph), ElementsAre("b>c"));
  EXPECT_THAT(view.group_origin, ElementsAre(1));
  EXPECT_THAT(view.graph.node_sets.at(0).nodes, ElementsAre(1));
}

TEST(Views, ASharedSourceCanBeDrawnPerUser) {
  const Graph graph = parse("digraph { w -> a; w -> a; w -> b; a -> b }");
  const View view = copy_per_user(graph, matching(graph, "name:w or name:a"));
  EXPECT_THAT(view.origin, ElementsAre(0, 1, 0, 2));
  EXPECT_THAT(view.graph.tail, ElementsAre(0, 0, 2, 1));
}

TEST(Views, ValuesCanBeNodesAndOpsLabels) {
  const Graph graph =
      parse("{ lambda ; x:f32[]. let\n a:f32[] b:f32[] = split x\n c:f32[] = add a b\n in () }");
  EXPECT_THAT(edges_of(add_value_nodes(graph).graph), ElementsAre("x>a", "a>a", "a.1>a#1", "a>c", "a#1>c"));
  const Graph labelled = label_edges_with_ops(graph).graph;
  EXPECT_EQ(labelled.kind[2], NodeKind::kValue);
  EXPECT_EQ(labelled.attr(labelled.edge_attrs[1], "label"), "add");
}

}  // namespace
}  // namespace opweave::testing
