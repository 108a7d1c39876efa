// What --hide leaves in the place of the hidden nodes.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "core/graph_builder.h"
#include "core/views/filter.h"
#include "core/views/junction.h"
#include "tests/engine/documents.h"
#include "tests/engine/networks.h"

namespace opweave::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;
using Pairs = std::set<std::pair<StringId, StringId>>;

const Setting kHideHub{"hide", "op:hub"};

// Node v is named `nV`, and its op is one of a, b, c and d.
class Sketch {
 public:
  NodeId add(char op) {
    const std::string name = std::string("n").append(std::to_string(builder_.graph().node_count()));
    return builder_.add_node({builder_.intern({&op, 1}), builder_.intern(name)});
  }
  void join(NodeId tail, NodeId head) { builder_.add_edge(tail, head); }
  Graph finish() && { return std::move(builder_).finish(); }

 private:
  GraphBuilder builder_;
};

// Chains, hubs of all sizes and, for some seeds, cycles.
Graph tangle(std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  const int nodes = 20 + below(200), window = 2 + below(nodes), hub_every = 2 + below(20);
  Sketch sketch;
  for (NodeId v = 0; v < nodes; ++v) sketch.add(static_cast<char>('a' + below(4)));
  for (NodeId v = 1; v < nodes; ++v) {
    const bool is_hub = below(hub_every) == 0;
    for (int i = is_hub ? 3 + below(12) : 1 + below(2); i > 0; --i) {
      sketch.join(v - 1 - below(std::min(v, window)), v);
      if (is_hub && v + 1 < nodes) sketch.join(v, v + 1 + below(nodes - v - 1));
    }
    if (seed % 3 == 0 && below(10) == 0) sketch.join(v, below(v + 1));
  }
  return std::move(sketch).finish();
}

// The names of the nodes between which a path leads through none but those that `passes`.
template <class Passes>
Pairs joined_through(const Graph& graph, Passes passes) {
  Pairs pairs;
  for (NodeId from = 0; from < graph.node_count(); ++from) {
    std::set<NodeId> seen;
    for (std::vector<NodeId> open{from}; !passes(from) && !open.empty();) {
      const NodeId v = open.back();
      open.pop_back();
      for (const EdgeId e : graph.uses_of(v))
        if (!passes(graph.head[e]))
          pairs.emplace(graph.name[from], graph.name[graph.head[e]]);
        else if (seen.insert(graph.head[e]).second)
          open.push_back(graph.head[e]);
    }
  }
  return pairs;
}

int junctions_in(const Graph& graph) {
  int count = 0;
  for (NodeId v = 0; v < graph.node_count(); ++v) count += is_junction(graph, v) ? 1 : 0;
  return count;
}

Graph hidden(const Graph& graph, std::string_view ops) {
  Structure structure;
  for (const char op : ops) structure.steps.push_back(view_step("hide", std::string("op:") + op));
  return show_structure(source_of(graph)->whole, structure, {})->graph();
}

Graph hub_of(int operands, int users) {
  Sketch sketch;
  const NodeId hub = sketch.add('a');
  for (int i = 0; i < operands; ++i) sketch.join(sketch.add('b'), hub);
  for (int i = 0; i < users; ++i) sketch.join(hub, sketch.add('b'));
  return std::move(sketch).finish();
}

// Three times over: eight sums feed a hub, which feeds eight products.
std::string network_with_hubs() {
  NetworkText net;
  std::vector<std::string> last(8, net.input("x", "f32[4]"));
  for (const std::string layer : {"p", "q", "r"}) {
    for (int i = 0; i < 8; ++i)
      last[i] = net.add("add", layer + ".add" + std::to_string(i), "f32[4]", {last[i]});
    const std::string hub = net.add("hub", "secret." + layer, "f32[77]", last);
    for (int i = 0; i < 8; ++i) last[i] = net.add("mul", layer + ".mul" + std::to_string(i), "f32[4]", {hub});
  }
  return net.json();
}

TEST(Hide, KeepsEveryPathAndNeverMoreThanDoublesTheEdges) {
  int with_junctions = 0;
  for (std::uint32_t seed = 0; seed < 150; ++seed) {
    const Graph graph = tangle(seed);
    for (const std::string_view ops : {"a", "ab", "cab"}) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", hiding " + std::string(ops));
      const auto is_hidden = [&](NodeId v) { return ops.find(graph.strings[graph.op[v]]) != ops.npos; };
      Selection at_once;
      for (NodeId v = 0; v < graph.node_count(); ++v) at_once.push_back(is_hidden(v));
      const Pairs wanted = joined_through(graph, is_hidden);
      for (const Graph& view : {hidden(graph, ops), hide_nodes(graph, at_once).graph}) {
        ASSERT_LE(view.edge_count(), 2 * graph.edge_count());
        ASSERT_EQ(joined_through(view, [&](NodeId v) { return is_junction(view, v); }), wanted);
        with_junctions += junctions_in(view) > 0 ? 1 : 0;
      }
    }
  }
  EXPECT_GT(with_junctions, 150);
}

TEST(Hide, LeavesAJunctionOnlyWhereTheEdgesWouldMultiply) {
  for (const auto& [operands, users] : {std::pair{1, 900}, {900, 1}, {2, 900}, {3, 3}, {4, 4}, {0, 9}}) {
    const Graph view = hidden(hub_of(operands, users), "a");
    EXPECT_EQ(junctions_in(view), 0);
    EXPECT_EQ(view.edge_count(), operands * users);
  }
  for (const auto& [operands, users] : {std::pair{5, 5}, {3, 900}, {50'000, 50'000}}) {
    const Graph view = hidden(hub_of(operands, users), "a");
    EXPECT_EQ(junctions_in(view), 1);
    EXPECT_EQ(view.edge_count(), operands + users);
  }
}

TEST(Hide, AJunctionGoesOnceItIsNotNeeded) {
  const Made made(network_with_hubs(), {kHideHub, {"hide", "name:r.mul*"}});
  EXPECT_EQ(junctions_in(made.document.graph()), 2);
}

TEST(Hide, LongChainsTakeLittleWork) {
  constexpr int kLinks = 100'000;
  for (const bool has_users : {false, true}) {
    Sketch sketch;
    NodeId link = sketch.add('a');
    for (int i = 0; i < kLinks; ++i) {
      const NodeId next = sketch.add('a');
      sketch.join(std::exchange(link, next), next);
      sketch.join(sketch.add('b'), link);
      if (has_users || i + 1 == kLinks) sketch.join(link, sketch.add('b'));
    }
    const Graph graph = std::move(sketch).finish(), view = hidden(graph, "a");
    EXPECT_LE(view.edge_count(), has_users ? 2 * graph.edge_count() : kLinks);
    EXPECT_LE(junctions_in(view), has_users ? kLinks / 4 : 0);
  }
}

TEST(Hide, AJunctionIsSmallWhateverTheStyle) {
  std::string dot =
      "digraph { node [shape=box, width=3]; h [label=secret]; {a b c d e} -> h -> {v w x y z} }";
  Made plain(network_with_hubs(), {kHideHub}), styled(network_with_hubs(), {kHideHub, {"style", "torch"}}),
      from_dot(dot, {{"hide", "name:h"}});
  Made read_again(from_dot.as("dot")), from_json(plain.as("graph-json"));
  for (Made* made : {&plain, &styled, &from_dot, &read_again, &from_json}) {
    const Size size = made->document.styled->size[node_named(made->document.graph(), "junction")];
    EXPECT_LT(std::max(size.width, size.height), kInch / 5);
    EXPECT_THAT(made->as("svg"), Not(HasSubstr("secret")));
  }
}

TEST(Hide, AJunctionHasNoDataAndCountsForNothing) {
  const std::string data = "name,time,note\nsecret.p,100,hush\nsecret.q,100,hush\np.add0,1,\n";
  const Made made(network_with_hubs(), {kHideHub}, data);
  EXPECT_EQ(made.field("junction", "time"), "");
  EXPECT_EQ(made.field("junction", "note"), "");
  const Made collapsed("digraph { subgraph cluster_g { h; {a b c d e} -> h -> {v w x y z} } }",
                       {{"hide", "name:h"}, {"collapse", "depth=1"}}, "name,time\nh,100\na,1\nz,2\n");
  EXPECT_EQ(collapsed.field("cluster_g", "time"), "3");
  EXPECT_EQ(collapsed.field("cluster_g", "covers"), "10");
}

TEST(Hide, JunctionsAreSavedWhateverTheOtherViews) {
  const std::string data = "name,note\nsecret.p,hush\nx,start\n";
  for (const Setting& other : std::vector<Setting>{
           {"seed", "1"}, {"collapse", "repeats"}, {"tidy", ""}, {"nodes", "both"}, {"focus", "name:p.*"}}) {
    for (const std::vector<Setting>& options : {std::vector{kHideHub, other}, {other, kHideHub}}) {
      SCOPED_TRACE(options[0].key + ", then " + options[1].key);
      Made saved(network_with_hubs(), options, data);
      const std::string file = saved.as("opw");
      Made opened(file), expanded(file, {{"expand", ""}});
      EXPECT_EQ(opened.as("svg"), saved.as("svg"));
      EXPECT_EQ(Made(opened.as("opw")).as("svg"), saved.as("svg"));
      EXPECT_THAT(expanded.names(), Contains("junction"));
      EXPECT_EQ(expanded.field("junction", "note"), "");
      EXPECT_THAT(expanded.as("graph-json"),
                  ::testing::AllOf(Not(HasSubstr("secret")), Not(HasSubstr("77"))));
    }
  }
}

}  // namespace
}  // namespace opweave::testing
