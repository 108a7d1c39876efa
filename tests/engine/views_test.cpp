// Views keep what the user brought, however they are combined.
#include <gmock/gmock.h>

#include <random>

#include "tests/engine/documents.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Setting kRoll{"collapse", "repeats"}, kTop{"collapse", "depth=1"};

std::string times() {
  std::string csv = "name,time\nsum,1\n";
  for (const char layer : std::string("012345"))
    for (const std::string op : {"matmul", "add", "relu", "mul"})
      csv.append("l").append(1, layer).append(".").append(op).append(
          layer == '3' && op == "matmul" ? ",1000\n" : ",1\n");
  return csv;
}

TEST(FoldedNodes, HaveTheSumOfTheirData) {
  EXPECT_EQ(Made(layers(), {kTop}, times()).field("layer3", "time"), "1003");
  EXPECT_EQ(Made(layers(), {kRoll}, times()).field("l0.matmul", "time"), "1005");
  const Made both(layers(), {kRoll, kTop}, times());
  EXPECT_EQ(both.field("×6", "time"), "1023");
  EXPECT_EQ(both.field("×6", "ops"), "24");
  EXPECT_EQ(both.field("×6", "parameters"), "384");
}

TEST(FoldedNodes, KeepTheGraphsTotalsUnderAnyViewsThatRemoveNothing) {
  const std::vector<Setting> views{kRoll,
                                   kTop,
                                   {"collapse", "depth=2"},
                                   {"collapse", "group:layer2"},
                                   {"per_user", "kind:parameter"},
                                   {"nodes", "both"}};
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    std::vector<Setting> options;
    for (int i = 0; i < 3; ++i) options.push_back(views[random() % views.size()]);
    options.push_back(kTop);
    const Made made(layers(), options, times());
    const Graph& graph = made.document.graph();
    double ops = 0, parameters = 0, time = 0;
    for (NodeId v = 0; v < graph.node_count(); ++v) {
      if (graph.attr(graph.node_attrs[v], "collapsed").empty()) continue;
      ops += parse_number(graph.attr(graph.node_attrs[v], "ops"));
      parameters += parse_number(graph.attr(graph.node_attrs[v], "parameters"));
      time += made.document.data().columns[0].number[v];
    }
    EXPECT_EQ(std::tuple(ops, parameters, time), std::tuple(24, 384, 1023));
  }
}

TEST(FoldedNodes, LeaveAUsersOwnAttributeAlone) {
  std::string text = layers();
  text.insert(text.find(R"("op": "matmul")"), R"("attrs": {"ops": "mine"}, )");
  EXPECT_EQ(Made(text, {kRoll}).field("l0.matmul", "ops"), "mine");
  EXPECT_EQ(Made(text, {kRoll}).field("l0.add", "ops"), "6");
}

TEST(Data, ARowMayNameAGroupAndThenStandsForAllInIt) {
  const std::string csv = "name,time\nlayer1,50\nl1.add,7\nl2.add,3\n";
  const Made top(layers(), {kTop}, csv);
  EXPECT_EQ(top.field("layer1", "time"), "50");
  EXPECT_EQ(top.field("layer2", "time"), "3");
  EXPECT_EQ(top.warnings, "");
  EXPECT_EQ(Made(layers(), {kRoll, kTop}, csv).field("×6", "time"), "53");
  EXPECT_EQ(Made(layers(), {}, csv).field("l1.add", "time"), "7");
}

TEST(Data, AFusionKeepsItsTimeWhenCollapsed) {
  OPWEAVE_SKIP_WITHOUT_SHARED("awkward/views");
  const Made made(read_file(shared_path("awkward/views/fusion.hlo")), {kTop},
                  read_file(shared_path("awkward/views/fusion.csv")));
  EXPECT_THAT(made.document.data().columns[0].number, ::testing::Contains(1000));
}

TEST(Queries, ReachIntoWhatIsFoldedAway) {
  const Setting alone{"radius", "0"};
  EXPECT_THAT(Made(layers(), {kTop, {"focus", "name:l3.relu"}, alone}).names(), ElementsAre("layer3"));
  EXPECT_THAT(Made(layers(), {kRoll, {"focus", "name:l3.relu"}, alone}).names(), ElementsAre("l0.relu"));
  EXPECT_THAT(Made(layers(), {{"focus", "layer3"}, alone}).names(), ::testing::SizeIs(5));
  // To be hidden, a group must match as a whole.
  EXPECT_THAT(Made(layers(), {kTop, {"hide", "op:relu"}}).warnings, HasSubstr("no node matches"));
  EXPECT_THAT(Made(layers(), {kTop, {"hide", "group:layer*"}}).names(), ElementsAre("x", "sum"));
  EXPECT_THAT(Made(layers(), {kTop, {"hide", "time < 2"}}, times()).names(), ::testing::SizeIs(7));
}

TEST(Rules, ColourARolledNodeForAnyInstanceButNeverHideAGroupForWhatIsInIt) {
  const Setting style{"style", write_scratch("rules.toml",
                                             "[[rule]]\nmatch = 'name:l3.relu'\nfill = '#12ab34'\n"
                                             "[[rule]]\nmatch = 'kind:parameter'\nvisible = false\n")};
  EXPECT_THAT(Made(layers(), {kRoll, style}).as("svg"), HasSubstr("#12ab34"));
  EXPECT_THAT(Made(layers(), {kTop, style}).as("svg"), HasSubstr(">layer3<"));
}

}  // namespace
}  // namespace opweave::testing
