// The viewer's behaviour, without a window.
#include "viewer/model/workspace.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "tests/engine/documents.h"
#include "tests/engine/networks.h"
#include "tests/render/drawn.h"
#include "tests/support/files.h"
#include "viewer/model/cost_list.h"
#include "viewer/model/restructure.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class WorkspaceTest : public ::testing::Test {
 protected:
  static void SetUpTestSuite() { setenv("XDG_STATE_HOME", scratch_path("state").c_str(), 1); }
  void SetUp() override { workspace.navigator.resize({800, 600}, 1); }

  // Lets time pass until files have been looked at, work is done and the camera rests.
  void settle() {
    for (int quiet = 0; quiet < 4; ++quiet) {
      workspace.poll(++now);
      workspace.navigator.advance(now);
      if (!workspace.progress()) continue;
      quiet = 0;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
  void open(std::string_view content, std::string_view name = "graph.json") {
    workspace.open(write_scratch(name, content));
    settle();
  }
  const Graph& graph() { return workspace.document()->graph(); }
  const Camera& camera() { return workspace.navigator.camera(); }
  Explorer& explorer() { return *workspace.explorer(); }
  NodeId node(std::string_view name) { return node_named(graph(), name); }
  Vec on_screen(std::string_view name) {
    return camera().to_screen(to_vec(workspace.document()->layout->centre[node(name)]));
  }
  std::string selected() { return std::string(graph().strings[graph().name.at(explorer().selected_node())]); }
  std::vector<std::string> names(const std::vector<NodeId>& nodes) {
    std::vector<std::string> all;
    for (const NodeId v : nodes) all.emplace_back(graph().strings[graph().name[v]]);
    return all;
  }
  void visit(std::string_view name) {
    explorer().visit(node(name));
    settle();
  }

  Workspace workspace{nullptr};
  double now = 0;
};

TEST_F(WorkspaceTest, ZoomKeepsThePointUnderThePointerThroughoutItsAnimation) {
  open(unrolled(200));
  const Vec pointer{300, 200}, world = camera().to_world(pointer);
  const double before = camera().scale;
  workspace.navigator.zoom_at(pointer, 3);
  for (int frame = 0; frame < 20; ++frame) {
    workspace.navigator.advance(now += 0.01);
    EXPECT_LT(length(camera().to_screen(world) - pointer), 0.01);
  }
  EXPECT_DOUBLE_EQ(camera().scale, 3 * before);
}

TEST_F(WorkspaceTest, OpensTheOverviewDownToTheFirstNan) {
  open(transformer(12));
  workspace.toggle_overview();
  workspace.open_data(write_scratch("values.csv", "name,nan_count\nl9.q,40\nl7.k,3\nl7.q,0\n"));
  settle();
  ASSERT_LT(graph().node_count(), 60);
  go_to_first_nan(workspace);
  settle();
  EXPECT_EQ(workspace.document()->shown->node_of[node_named(workspace.document()->whole->graph(), "l7.k")],
            explorer().selected_node());
  EXPECT_EQ(explorer().fields().number(explorer().fields().find("nan_count"), explorer().selected_node()), 3);
}

TEST_F(WorkspaceTest, ListsCostsInOrderAndTheMemoryAtThePeak) {
  open(layers());
  workspace.open_data(write_scratch("times.csv", "name,time\nl1.add,2\nl4.add,5\nl4.mul,1\n"));
  settle();
  const Exhibit& document = *workspace.document();
  EXPECT_THAT(cost_fields(*document.whole),
              ElementsAre("time", "flops", "bytes", "parameters", "live_bytes"));
  CostList list;
  const auto top = [&](std::size_t line) { return list.table().rows[list.lines().at(line).row]; };
  list.show(document.whole, {.field = "time", .by = CostRows::kGroups});
  EXPECT_EQ(top(0).name, "layer4");
  EXPECT_EQ(top(0).greatest, node("l4.add"));
  EXPECT_EQ(top(1).value, 2);
  list.show(document.whole, {.field = "time", .by = CostRows::kGroups, .order = CostList::Order::kName});
  EXPECT_EQ(top(0).name, "layer5");

  const MemoryCurve curve(document);
  EXPECT_EQ(curve.peak.bytes, 1632);
  EXPECT_EQ(curve.at_peak.front().maker, node("l0.weight"));
  EXPECT_EQ(curve.at_peak.front().last_user, node("l0.matmul"));
}

TEST_F(WorkspaceTest, JumpsAnimateAndCanBeRetraced) {
  open(unrolled(200));
  visit("t3");
  explorer().visit(node("t190"));
  workspace.navigator.advance(now);
  workspace.navigator.advance(now + 0.2);
  EXPECT_TRUE(workspace.navigator.moving());
  EXPECT_LT(camera().zoom(), workspace.navigator.goal().zoom());
  settle();
  workspace.go(true);
  settle();
  EXPECT_EQ(on_screen("t3"), (Vec{400, 300}));
  workspace.go(false);
  settle();
  EXPECT_EQ(on_screen("t190"), (Vec{400, 300}));
}

TEST_F(WorkspaceTest, HighlightsUpstreamDownstreamUsersAndPaths) {
  open(kBlock);
  visit("attn_conv");
  explorer().set_highlight(Highlight::kUpstream);
  EXPECT_THAT(names(explorer().lit_nodes()), ElementsAre("x", "w", "attn_conv"));
  explorer().set_highlight(Highlight::kDownstream);
  EXPECT_THAT(names(explorer().lit_nodes()), ElementsAre("attn_conv", "relu", "up", "sum", "y"));
  visit("x");
  EXPECT_EQ(explorer().highlight(), Highlight::kNone);
  explorer().set_highlight(Highlight::kUsers);
  EXPECT_THAT(names(explorer().lit_nodes()), ElementsAre("x", "attn_conv", "sum"));
  EXPECT_FALSE(explorer().highlight_paths(node("w")));
  EXPECT_TRUE(explorer().highlight_paths(node("up")));
  EXPECT_THAT(names(explorer().lit_nodes()), ElementsAre("x", "attn_conv", "relu", "up"));
}

TEST_F(WorkspaceTest, FollowsEdgesAndConnectorsToTheirOtherEnd) {
  open(unrolled(200));
  explorer().follow({Item::Kind::kEdge, graph().first_operand[node("d150")] + 1},
                    to_vec(workspace.document()->layout->centre[node("d150")]));
  EXPECT_EQ(selected(), "w");
  const std::vector<Connector>& connectors = workspace.document()->layout->connectors;
  explorer().follow({Item::Kind::kConnector, 0}, {});
  settle();
  const Item there = workspace.document()->scene.pick(camera(), {400, 300});
  ASSERT_EQ(there.kind, Item::Kind::kConnector);
  EXPECT_EQ(connectors[there.id].tag, connectors[0].tag);
  EXPECT_NE(connectors[there.id].outgoing, connectors[0].outgoing);
}

TEST_F(WorkspaceTest, SearchKeepsItsResultsWhileAQueryIsUnfinishedAndRanksThem) {
  open(kBlock);
  explorer().run_search("conv");
  explorer().run_search("conv or");
  EXPECT_THAT(names(explorer().search().results), ElementsAre("attn_conv", "up"));
  EXPECT_THAT(explorer().search().problem, HasSubstr("expected a term"));
  explorer().run_search("*");
  explorer().sort_results("elements");
  explorer().visit_next_result(1);
  EXPECT_EQ(selected(), "w");
}

TEST_F(WorkspaceTest, ABadFileStyleOrDataKeepsTheOpenGraph) {
  open(kBlock);
  const auto before = workspace.document();
  for (const auto& [name, content, message] : {std::tuple{"bad.dot", "digraph { a -> ", "bad.dot:1:"},
                                               {"bad.toml", "[[rule]]\nfil = 1", "did you mean 'fill'"},
                                               {"bad.csv", "name,t\nq,1", "no row names"}}) {
    open(content, name);
    EXPECT_EQ(workspace.document(), before);
    EXPECT_THAT(workspace.notices.back().text, HasSubstr(message));
  }
  workspace.reload();
  settle();
  EXPECT_NE(workspace.document(), before);
  EXPECT_TRUE(workspace.notices.empty());
}

TEST_F(WorkspaceTest, CancellingKeepsTheOpenGraph) {
  open(kBlock);
  workspace.open(write_scratch("other.json", unrolled(2000)));
  EXPECT_TRUE(workspace.progress());
  workspace.cancel();
  settle();
  EXPECT_EQ(graph().node_count(), 7);
  EXPECT_THAT(workspace.recipe().input.path, HasSubstr("graph.json"));
}

TEST_F(WorkspaceTest, AChangedFileReloadsWithTheSelectionInPlace) {
  open("digraph { a -> b -> c -> d }", "live.dot");
  visit("c");
  const Vec before = on_screen("c");
  write_scratch("live.dot", "digraph { p -> q -> r -> s -> t -> u -> a -> b -> c -> d; p -> wide -> b }");
  settle();
  EXPECT_EQ(graph().node_count(), 11);
  EXPECT_EQ(selected(), "c");
  EXPECT_LT(length(on_screen("c") - before), 0.01);
}

TEST_F(WorkspaceTest, AChangedStyleReloadsWithoutANewLayoutIfSizesStay) {
  open(kBlock);
  const auto layout = workspace.document()->layout;
  const auto fill = [&] {
    return workspace.document()->styled->node_looks[workspace.document()->styled->bands[0].node_look[0]].fill;
  };
  open("[[rule]]\nfill = 'red'", "live.toml");
  EXPECT_EQ(fill(), rgb(0xff0000));
  write_scratch("live.toml", "[[rule]]\nfill = 'blue'");
  settle();
  EXPECT_EQ(fill(), rgb(0x0000ff));
  EXPECT_EQ(workspace.document()->layout, layout);
}

TEST_F(WorkspaceTest, ASavedFileOpensAtTheSameViewWithoutALayoutAndIsRemembered) {
  open(unrolled(100));
  visit("t40");
  const Camera before = camera();
  workspace.export_to(scratch_path("saved.opw"), false);
  settle();
  workspace.navigator.fit();
  workspace.open(scratch_path("saved.opw"));
  settle();
  EXPECT_TRUE(workspace.document()->layout_was_saved);
  EXPECT_EQ(camera().centre, before.centre);
  EXPECT_DOUBLE_EQ(camera().scale, before.scale);
  EXPECT_EQ(selected(), "t40");
  EXPECT_THAT(ViewerSettings::load().recent.at(0), HasSubstr("saved.opw"));
}

TEST_F(WorkspaceTest, AGroupCollapsesInPlaceAndExpandsAgain) {
  open(kBlock);
  visit("relu");
  const Vec before = on_screen("relu");
  collapse(workspace, explorer().selected());
  settle();
  EXPECT_EQ(graph().node_count(), 5);
  EXPECT_EQ(workspace.document()->outline.totals.back().ops, 4);
  EXPECT_EQ(workspace.document()->outline.totals.back().parameters, 64 * 256);
  ASSERT_TRUE(is_collapsed(workspace, explorer().selected()));
  EXPECT_LT(length(on_screen(selected()) - before), 0.01);
  EXPECT_TRUE(workspace.transition);
  expand(workspace, explorer().selected());
  settle();
  EXPECT_EQ(as_json(graph()), as_json(parse(kBlock)));
}

TEST_F(WorkspaceTest, RepeatsRollUpStepThroughAndTellWhichDiffer) {
  open(unrolled(50, 17));
  visit("t30");
  toggle_rolled(workspace);
  settle();
  EXPECT_LT(graph().node_count(), 12);
  const std::int32_t repeat = repeat_around(workspace, explorer().selected());
  ASSERT_NE(repeat, kNone);
  const std::vector<std::int32_t> unusual = unusual_instances(*workspace.document(), repeat);
  ASSERT_EQ(unusual.size(), 1);
  show_instance(workspace, repeat, unusual[0]);
  settle();
  EXPECT_EQ(selected(), "t17");
  step_instance(workspace, 1);
  settle();
  EXPECT_EQ(selected(), "t18");
  toggle_rolled(workspace);
  settle();
  EXPECT_EQ(graph().node_count(), 152);
}

TEST_F(WorkspaceTest, SwitchesLayoutsBundlesInPlaceAndSettlesAroundPins) {
  open(unrolled(30));
  const auto offset = [&] {
    return to_vec(workspace.document()->layout->centre[node("t5")]) -
           to_vec(workspace.document()->layout->centre[node("t20")]);
  };
  const auto change = [&](auto what) {
    workspace.rearrange(what);
    settle();
  };
  const Vec layered = offset();
  change([](Arrangement& arrangement) { arrangement.options.method = Method::kForce; });
  const Vec forced = offset();
  EXPECT_NE(forced, layered);
  EXPECT_TRUE(workspace.transition);
  change([](Arrangement& arrangement) { arrangement.options.bundling = 0.7; });
  EXPECT_TRUE(workspace.document()->layout->bundled);
  EXPECT_EQ(offset(), forced);

  workspace.move_node(node("t5"), to_vec(workspace.document()->layout->centre[node("t5")]) + Vec{40'000, 0});
  settle();
  EXPECT_EQ(offset(), (forced + Vec{40'000, 0}));
  change([&](Arrangement& arrangement) {
    arrangement.pinned.insert(node("t20"));
    arrangement.settle_again = true;
  });
  EXPECT_LT(length(offset() - forced - Vec{40'000, 0}), 3);
}

TEST(Sketch, ShowsASampleOfALargeForceLayoutWhileItSettles) {
  std::string text = "digraph { layout=sfdp; overlap=true;";
  for (int v = 1; v < 6500; ++v) text += " " + std::to_string(v / 3) + " -> " + std::to_string(v) + ";";
  Recipe recipe;
  recipe.input.path = write_scratch("tree.dot", text + "}");
  recipe.arrangement.options.effort = Effort::kFast;
  SketchBoard board;
  std::shared_ptr<const Sketch> seen;
  const auto look = [&](std::string_view step, double /*fraction*/) {
    if (step == "forces" && board.latest()) seen = board.latest();
  };
  make_exhibit(recipe, nullptr, {.watch = [&](const auto&... what) { board.post(what...); }}, look);
  ASSERT_TRUE(seen);
  EXPECT_EQ(seen->dots.size(), 3250);
  EXPECT_EQ(seen->lines.size(), 3250);
  EXPECT_GT(seen->bounds.width(), 0);
}

TEST_F(WorkspaceTest, WhatWasSavedCollapsedOrRolledUpCanBeExpanded) {
  open(Made(layers(), {{"collapse", "depth=1"}, {"hide", "name:sum"}}).as("opw"), "collapsed.opw");
  ASSERT_TRUE(workspace.document()->layout_was_saved);
  expand(workspace, {Item::Kind::kNode, node("layer3")});
  settle();
  EXPECT_EQ(graph().node_count(), 11);
  EXPECT_EQ(groups_of(graph(), node("l3.relu")), "layer3");

  open(Made(layers(), {{"collapse", "repeats"}, {"hide", "kind:parameter"}}).as("opw"), "rolled.opw");
  visit("l0.relu");
  show_instance(workspace, repeat_around(workspace, explorer().selected()), 4);
  settle();
  EXPECT_EQ(selected(), "l4.relu");
  workspace.export_to(scratch_path("fifth.opw"), true);
  settle();
  workspace.open(scratch_path("fifth.opw"));
  settle();
  step_instance(workspace, 1);
  settle();
  EXPECT_NO_THROW(node("l5.relu"));
}

TEST_F(WorkspaceTest, AJunctionCanBeSelectedMovedAndSaved) {
  open("digraph { layout=neato; {a b c d e} -> hub -> {v w x y z} }", "hub.dot");
  workspace.restructure(
      [](Structure& structure) { structure.steps.push_back(view_step("hide", "name:hub")); });
  settle();
  visit("junction");
  focus_on(workspace, node("junction"));
  const auto offset = [&] {
    const std::vector<Point>& centre = workspace.document()->layout->centre;
    return centre[node("junction")].x - centre[node("a")].x;
  };
  const Length before = offset();
  workspace.move_node(node("junction"),
                      to_vec(workspace.document()->layout->centre[node("junction")]) + Vec{9000, 0});
  settle();
  workspace.export_to(scratch_path("junction.opw"), true);
  settle();
  workspace.open(scratch_path("junction.opw"));
  settle();
  EXPECT_EQ(graph().edge_count(), 10);
  EXPECT_EQ(offset(), before + 9000);
}

TEST_F(WorkspaceTest, ASavedFileKeepsItsMethodAndPins) {
  open(unrolled(10));
  workspace.rearrange([](Arrangement& arrangement) { arrangement.options.method = Method::kForce; });
  settle();
  workspace.move_node(node("t5"), {90'000, 0});
  settle();
  workspace.export_to(scratch_path("pinned.opw"), true);
  settle();
  workspace.open(scratch_path("pinned.opw"));
  settle();
  EXPECT_TRUE(workspace.document()->layout_was_saved);
  EXPECT_EQ(workspace.arrangement().options.method, Method::kForce);
  EXPECT_THAT(workspace.arrangement().pinned, ElementsAre(node("t5")));
}

TEST_F(WorkspaceTest, SearchFindsGroupsAndWhatIsFoldedAway) {
  open(layers());
  explorer().run_search("layer3");
  explorer().visit_next_result(1);
  EXPECT_EQ(group_path(graph(), group_around(workspace, explorer().selected())), "layer3");
  EXPECT_EQ(explorer().selected().kind, Item::Kind::kGroupBox);
  set_depth(workspace, 1);
  settle();
  explorer().run_search("name:l4.relu");
  EXPECT_THAT(names(explorer().search().results), ElementsAre("layer4"));
}

TEST_F(WorkspaceTest, ALargeNetworkOpensOnItsOverviewAndSharesItsSelectionWithTheMap) {
  Recipe recipe;
  recipe.input.path = write_scratch("model.json", transformer(12));
  recipe.prefers_overview = true;
  workspace.start(recipe);
  settle();
  const NodeId boxes = graph().node_count();
  ASSERT_LE(boxes, 60);
  workspace.toggle_overview();
  settle();
  ASSERT_GT(graph().node_count(), 300);
  visit("l7.softmax");
  workspace.toggle_overview();
  settle();
  EXPECT_EQ(graph().node_count(), boxes);
  EXPECT_THAT(selected(), HasSubstr("softmax(Q"));
  workspace.toggle_overview();
  settle();
  EXPECT_EQ(selected(), "l7.softmax");
}

TEST_F(WorkspaceTest, SearchOpensTheWayToAMatchAndBackUndoesEachStep) {
  open(transformer(12));
  workspace.toggle_overview();
  settle();
  const NodeId boxes = graph().node_count();
  visit("embedding");
  explorer().run_search("name:l7.softmax");
  explorer().visit_next_result(1);
  open_to_match(workspace);
  settle();
  EXPECT_EQ(selected(), "l7.softmax");
  ASSERT_EQ(breadcrumb(workspace).size(), 3);
  close_below(workspace, breadcrumb(workspace)[0]);
  settle();
  EXPECT_EQ(selected(), "self-attention");

  workspace.go(true);
  EXPECT_EQ(selected(), "l7.softmax");
  workspace.go(true);
  EXPECT_EQ(graph().node_count(), boxes);
  workspace.go(true);
  EXPECT_EQ(selected(), "embedding");
  workspace.go(false);
  workspace.go(false);
  EXPECT_EQ(selected(), "l7.softmax");
}

TEST_F(WorkspaceTest, ABoxOpensInPlaceAndWhatIsOutsideKeepsItsOrder) {
  open(transformer(4));
  workspace.toggle_overview();
  settle();
  const auto from_top = [&] {
    std::vector<std::pair<Length, std::string>> places;
    for (const char* name : {"ids", "embedding", "q", "o", "up", "down", "head"})
      places.emplace_back(workspace.document()->layout->centre[node(name)].y, name);
    return std::ranges::is_sorted(places);
  };
  ASSERT_TRUE(from_top());
  visit("GELU");
  const Vec before = on_screen("GELU");
  expand(workspace, explorer().selected());
  settle();
  EXPECT_LT(length(on_screen("l0.gelu") - before), 0.01);
  EXPECT_TRUE(from_top());
  visit("softmax(Q Kᵀ) V");
  expand(workspace, explorer().selected());
  settle();
  EXPECT_LT(on_screen("q").x, on_screen("k").x);
  EXPECT_LT(on_screen("k").x, on_screen("v").x);
}

TEST_F(WorkspaceTest, RollingUpAndOutAgainReturnsToTheSameStep) {
  open(unrolled(50));
  visit("t30");
  for (int times = 0; times < 2; ++times) {
    toggle_rolled(workspace);
    settle();
  }
  EXPECT_EQ(selected(), "t30");
}

TEST_F(WorkspaceTest, HidesAndFocuses) {
  open(unrolled(50));
  hide_matches(workspace, "kind:parameter");
  settle();
  EXPECT_EQ(graph().node_count(), 151);
  focus_on(workspace, node("t20"));
  settle();
  EXPECT_LT(graph().node_count(), 20);
  EXPECT_NO_THROW(node("t20"));
}

TEST_F(WorkspaceTest, ALogIsATimelineThatOpensAtTheChosenGraph) {
  const std::string log = write_scratch("passes.log", R"(// -----// IR Dump After Parse //----- //
func.func @f(%a: f32) { %b = math.sin %a : f32 }
// -----// IR Dump After Lower //----- //
func.func @f(%a: f32) { %b = math.sin %a : f32 %c = math.cos %b : f32 })");
  workspace.open(log);
  settle();
  EXPECT_THAT(workspace.recipe().timeline, ElementsAre(log + "#1 After Parse", log + "#2 After Lower"));
  EXPECT_TRUE(workspace.notices.empty());
  workspace.show_pass(1, true);
  settle();
  EXPECT_THAT(names(explorer().search().results), ElementsAre("%c"));
  workspace.open(log + "#lower");
  settle();
  EXPECT_EQ(workspace.pass(), 1);
  EXPECT_EQ(graph().node_count(), 3);
}

TEST_F(WorkspaceTest, AFolderIsATimelineThatListsChangesAndHoldsTheCamera) {
  std::filesystem::create_directory(scratch_path("passes"));
  write_scratch("passes/2_first.dot", "digraph { a -> b -> c -> d }");
  write_scratch("passes/10_second.dot", "digraph { fresh -> a -> b -> c -> d }");
  workspace.open(scratch_path("passes"));
  settle();
  ASSERT_EQ(graph().node_count(), 4);
  visit("c");
  const Vec before = on_screen("c");
  workspace.show_pass(1, true);
  settle();
  EXPECT_THAT(names(explorer().search().results), ElementsAre("fresh"));
  EXPECT_LT(length(on_screen("c") - before), 0.01);
}

}  // namespace
}  // namespace opweave::testing
