// The layered layout as a caller sees it.
#include <gmock/gmock.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <random>

#include "core/error.h"
#include "tests/core/layout/checks.h"
#include "tests/core/layout/samples.h"

namespace opweave::test {
namespace {

LayoutOptions on_cpu(Choice fold = Choice::kOff, Choice wrap = Choice::kOff,
                     Effort effort = Effort::kNormal) {
  LayoutOptions options;
  options.fold = fold;
  options.wrap = wrap;
  options.effort = effort;
  options.backend = Backend::kCpu;
  return options;
}

Layout checked(const LayoutInput& input, const LayoutOptions& options = on_cpu()) {
  Layout layout = layered_layout(input, options);
  EXPECT_TRUE(is_valid(input, layout));
  return layout;
}

bool all_lead_down(const LayoutInput& input, const Layout& layout) {
  for (std::size_t e = 0; e < input.tail.size(); ++e)
    if (layout.centre[input.tail[e]].y >= layout.centre[input.head[e]].y) return false;
  return true;
}

constexpr Length kPitch = kNodeSize.height + kInch / 2;

TEST(Layered, DrawsNothingAndSingleNodes) {
  EXPECT_EQ(checked({}).extent, Size{});
  EXPECT_EQ(checked(graph_of(1, {})).extent.height, kNodeSize.height);
}

TEST(Layered, RandomMixturesAreValid) {
  for (std::uint32_t seed = 0; seed < 600; ++seed) {
    const LayoutInput input = random_mixture(1 + static_cast<int>(seed % 150), seed);
    LayoutOptions options =
        on_cpu(static_cast<Choice>(seed % 3), static_cast<Choice>(seed / 3 % 3), Effort::kFast);
    options.seed = seed % 2;
    ASSERT_TRUE(is_valid(input, layered_layout(input, options))) << "seed " << seed;
  }
}

TEST(Layered, LargeMixturesAreValidAcrossStrips) {
  for (std::uint32_t seed = 0; seed < 9; ++seed) {
    const LayoutInput input = random_mixture(9000, seed);
    const LayoutOptions options =
        on_cpu(static_cast<Choice>(seed % 3), static_cast<Choice>(seed / 3 % 3), Effort::kFast);
    ASSERT_TRUE(is_valid(input, layered_layout(input, options))) << "seed " << seed;
  }
}

TEST(Layered, EdgesOfADagLeadDown) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    const LayoutInput input = random_dag(seed == 0 ? 9000 : 100, seed);
    EXPECT_TRUE(all_lead_down(input, checked(input))) << "seed " << seed;
  }
}

TEST(Layered, IsTheSameAtAnyThreadCount) {
  LayoutInput large = training_step(2000, true);
  add_scopes(large, 3, 10, 1);
  for (const LayoutInput& input : {random_mixture(300, 5), large}) {
    const Layout parallel = layered_layout(input, on_cpu(Choice::kAuto, Choice::kAuto));
    const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
    EXPECT_TRUE(same_geometry(parallel, layered_layout(input, on_cpu(Choice::kAuto, Choice::kAuto))));
  }
}

TEST(Layered, AVeryLongChainIsStraight) {
  const LayoutInput input = chain(200'000);
  const Layout layout = layered_layout(input, on_cpu());
  EXPECT_EQ(layout.extent.width, kNodeSize.width + input.node_gap);
  EXPECT_EQ(layout.points.size(), 2 * input.tail.size());
}

TEST(Layered, AHugeHubIsDealtIntoTiers) {
  const LayoutInput input = star(3000);
  const Layout layout = checked(input, on_cpu(Choice::kAuto, Choice::kAuto));
  EXPECT_LT(layout.extent.width, 4 * layout.extent.height);
  EXPECT_TRUE(all_lead_down(input, layered_layout(input, on_cpu())));
}

TEST(Layered, PathsStayLinearWhenEdgesNest) {
  const LayoutInput input = training_step(4000, true);
  EXPECT_LT(layered_layout(input, on_cpu()).points.size(), 20 * input.tail.size());
}

TEST(Layered, TreesAndResidualNetworksDoNotCross) {
  const LayoutInput network = residual_network(20);
  EXPECT_EQ(crossing_pairs(network, checked(network)), 0);
  for (std::uint32_t seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    LayoutInput tree = graph_of(1, {});
    for (NodeId v = 1; v < 100; ++v) add_node(tree, {static_cast<NodeId>(random() % v)});
    if (seed % 2 == 1) std::swap(tree.tail, tree.head);
    EXPECT_EQ(crossing_pairs(tree, checked(tree)), 0) << "seed " << seed;
  }
  const LayoutInput knot = graph_of(4, {{0, 2}, {0, 3}, {1, 2}, {1, 3}});
  EXPECT_EQ(crossing_pairs(knot, checked(knot)), 1);
}

TEST(Layered, AParameterSitsJustAboveItsUser) {
  for (const int length : {10, 20'000}) {
    LayoutInput input = chain(length);
    const NodeId weight = add_node(input), transposed = add_node(input, {weight});
    const NodeId user = add_node(input, {length - 1, transposed});
    const Layout layout = checked(input);
    EXPECT_EQ(layout.centre[user].y - layout.centre[weight].y, 2 * kPitch);
  }
}

TEST(Layered, OperandsEnterInOrder) {
  const Layout layout = checked(graph_of(4, {{2, 3}, {0, 3}, {1, 3}}));
  EXPECT_LT(layout.centre[2].x, layout.centre[0].x);
  EXPECT_LT(layout.centre[0].x, layout.centre[1].x);
}

TEST(Layered, TheEdgesOfOneValueShareATrunk) {
  LayoutInput input = chain(30);
  const NodeId weight = add_node(input);
  for (NodeId v = 1; v < 30; ++v) input.tail.push_back(weight), input.head.push_back(v);
  const auto width_with = [&](bool distinct) {
    input.trunk_class.clear();
    for (std::size_t e = 0; e < input.tail.size(); ++e)
      input.trunk_class.push_back(distinct ? static_cast<int>(e) : 0);
    return checked(input).extent.width;
  };
  EXPECT_LT(width_with(false), 3 * kInch);
  EXPECT_GT(width_with(true), width_with(false));
}

TEST(Layered, ACycleKeepsItsSourceOrder) {
  const Layout layout = checked(graph_of(3, {{0, 1}, {1, 2}, {2, 0}}));
  EXPECT_LT(layout.centre[0].y, layout.centre[1].y);
  EXPECT_LT(layout.centre[1].y, layout.centre[2].y);
}

TEST(Layered, ParallelEdgesAndLoopsStayApart) {
  const Layout layout = checked(graph_of(2, {{0, 1}, {0, 1}, {1, 0}, {1, 1}, {1, 1}}));
  std::vector<std::pair<Length, Length>> ends;
  for (EdgeId e = 0; e < 5; ++e) {
    const Point end = layout.points[layout.first_point[e + 1] - 1];
    ends.emplace_back(end.x, end.y);
  }
  std::ranges::sort(ends);
  EXPECT_EQ(std::ranges::adjacent_find(ends), ends.end());
}

TEST(Layered, FollowsTheDirection) {
  LayoutInput input = chain(2);
  const auto step = [&](Direction direction) {
    input.direction = direction;
    const Layout layout = checked(input);
    return Point{layout.centre[1].x - layout.centre[0].x, layout.centre[1].y - layout.centre[0].y};
  };
  EXPECT_EQ(step(Direction::kDown), (Point{0, 900}));
  EXPECT_EQ(step(Direction::kUp), (Point{0, -900}));
  EXPECT_EQ(step(Direction::kRight), (Point{1500, 0}));
  EXPECT_EQ(step(Direction::kLeft), (Point{-1500, 0}));
}

TEST(Layered, FollowsRankSetsLengthsAndConstraints) {
  LayoutInput input = graph_of(7, {{0, 1}, {1, 2}, {3, 2}, {0, 4}, {2, 5}});
  input.min_length = {1, 3, 1, 1, 1};
  input.constraint = {1, 1, 1, 1, 0};
  input.rank_sets = {
      {RankKind::kSame, {2, 3}}, {RankKind::kSink, {4}}, {RankKind::kSource, {6}}, {RankKind::kSame, {1, 5}}};
  const std::vector<Point> centre = checked(input).centre;
  EXPECT_EQ(centre[3].y, centre[2].y);
  EXPECT_LT(centre[3].x, centre[2].x);
  EXPECT_GE(centre[2].y - centre[1].y, 3 * input.layer_gap + kNodeSize.height);
  EXPECT_GT(centre[4].y, centre[2].y);
  EXPECT_LT(centre[6].y, centre[0].y);
  EXPECT_EQ(centre[5].y, centre[1].y);
}

TEST(Layered, AHeavyEdgeIsShortAndStraight) {
  LayoutInput input = graph_of(6, {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {0, 5}, {5, 4}});
  for (const int heavy : {4, 5}) {
    input.weight.assign(6, 1);
    input.weight[heavy] = 10;
    const std::vector<Point> centre = checked(input).centre;
    EXPECT_EQ(centre[input.head[heavy]].y - centre[input.tail[heavy]].y, kPitch);
    EXPECT_EQ(centre[input.head[heavy]].x, centre[input.tail[heavy]].x);
  }
}

TEST(Layered, OrderedEdgesKeepTheirSequenceEvenIfTheyCross) {
  LayoutInput input = graph_of(5, {{0, 3}, {0, 1}, {0, 2}, {3, 4}, {2, 4}});
  input.ordering = {kOrderOut, 0, 0, 0, 0};
  const std::vector<Point> centre = checked(input).centre;
  EXPECT_LT(centre[3].x, centre[1].x);
  EXPECT_LT(centre[1].x, centre[2].x);
}

TEST(Layered, AnEdgeEndsAtItsPort) {
  LayoutInput input = graph_of(3, {{0, 1}, {0, 2}});
  input.tail_port = {{true, {{100, -200}, {500, 200}}}, {true, {{-500, 0}, {-500, 0}}}};
  const Layout layout = checked(input);
  const Point centre = layout.centre[0];
  EXPECT_EQ(layout.points[layout.first_point[0]], (Point{centre.x + 300, centre.y + 200}));
  EXPECT_EQ(layout.points[layout.first_point[1]], (Point{centre.x - 500, centre.y}));
  EXPECT_LT(layout.centre[2].x, layout.centre[1].x);
}

TEST(Layered, FollowsTheEdgeShape) {
  LayoutInput input = random_dag(60, 3);
  input.edge_shape = EdgeShape::kOrthogonal;
  const Layout layout = checked(input);
  for (EdgeId e = 0; e < static_cast<EdgeId>(input.tail.size()); ++e)
    for (const Segment segment : segments_of(layout, e))
      EXPECT_TRUE(segment.from.x == segment.to.x || segment.from.y == segment.to.y);
  input.edge_shape = EdgeShape::kStraight;
  EXPECT_EQ(layered_layout(input, on_cpu()).points.size(), 2 * input.tail.size());
}

TEST(Layered, ComponentsArePacked) {
  const Layout layout = checked(graph_of(3000, {}));
  EXPECT_LT(layout.extent.width, 3 * layout.extent.height);
  EXPECT_GT(layout.extent.width, layout.extent.height);
}

TEST(Layered, HoldsManyGroupsAndDeepOnes) {
  LayoutInput many = residual_network(8000);
  add_scopes(many, 6, 1, 7);
  ASSERT_GT(many.group_parent.size(), 20'000U);
  checked(many, on_cpu(Choice::kAuto, Choice::kAuto));

  LayoutInput deep = chain(300);
  for (GroupId g = 0; g < 300; ++g) deep.group.push_back(g), deep.group_parent.push_back(g - 1);
  deep.group_title.assign(300, {500, 200});
  EXPECT_EQ(checked(deep).group_boxes.size(), 300U);
}

TEST(Layered, BoxesThatEachOverlapTheNextFormNoStaircase) {
  constexpr int kBoxes = 1500;
  LayoutInput input;
  input.stack_groups = false;
  NodeId link = add_node(input);
  input.group.push_back(kNone);
  for (GroupId g = 0; g < kBoxes; ++g) {
    link = add_node(input, {add_node(input, {link})});
    add_node(input, {add_node(input, {link})});
    input.group.insert(input.group.end(), 4, g);
    input.group_parent.push_back(kNone);
    input.group_title.emplace_back();
  }
  EXPECT_LT(checked(input).extent.width, 12 * kInch);
}

TEST(Wrap, TheResultsOfOneSplitShareAConnector) {
  LayoutInput input = chain(400);
  input.trunk_class.resize(input.tail.size());
  for (NodeId v = 2; v < 400; ++v)
    input.tail.push_back(0), input.head.push_back(v), input.trunk_class.push_back(v);
  const Layout layout = checked(input, on_cpu(Choice::kOff, Choice::kOn));
  EXPECT_EQ(
      std::ranges::count_if(layout.connectors, [](const Connector& c) { return c.node == 0 && c.outgoing; }),
      1);
}

TEST(Fold, TheBackwardPassClimbsBesideTheForwardPass) {
  for (const bool optimiser : {false, true}) {
    const LayoutInput input = training_step(60, optimiser);
    const Layout layout = checked(input, on_cpu(Choice::kAuto));
    ASSERT_FALSE(layout.returns.empty());
    EXPECT_LT(layout.extent.height, checked(input).extent.height * 7 / 10);
    int level = 0;
    for (std::size_t e = 0; e < input.tail.size(); ++e) {
      const NodeId tail = input.tail[e], head = input.head[e];
      const Length drop = layout.centre[head].y - layout.centre[tail].y;
      if (layout.returns[tail] > layout.returns[head]) {
        EXPECT_TRUE(optimiser && drop > 0);  // The update follows below the turn.
      } else if (layout.returns[tail] == layout.returns[head]) {
        EXPECT_EQ(drop < 0, layout.returns[tail] == 1);
      } else {
        level += std::abs(drop) < 8 * kPitch;
      }
    }
    EXPECT_GE(level, 170);  // Three edges cross in each step.
  }
}

TEST(Fold, AutoLeavesAloneWhatDoesNotNest) {
  for (const LayoutInput& input : {residual_network(100), training_step(4), chain(500)})
    EXPECT_TRUE(checked(input, on_cpu(Choice::kAuto)).returns.empty());
  EXPECT_FALSE(checked(chain(10), on_cpu(Choice::kOn)).returns.empty());
}

TEST(Wrap, FillsTheAspect) {
  for (const Size aspect : {Size{16, 9}, Size{1, 2}}) {
    LayoutOptions options = on_cpu(Choice::kAuto, Choice::kAuto);
    options.aspect = aspect;
    const Size extent = checked(training_step(3000, true), options).extent;
    EXPECT_NEAR(1.0 * extent.width / extent.height * aspect.height / aspect.width, 1, 0.2);
  }
}

TEST(Wrap, CutsBetweenBlocksAndOnlyEdgesThatLeaveJump) {
  const LayoutInput input = residual_network(200);
  const Layout layout = checked(input, on_cpu(Choice::kOff, Choice::kAuto));
  ASSERT_GT(layout.columns.size(), 4U);
  EXPECT_EQ(std::ranges::max(layout.connectors, {}, &Connector::tag).tag,
            static_cast<int>(layout.columns.size()) - 1);
  const auto column_of = [&](NodeId v) {
    return std::ranges::count_if(layout.columns,
                                 [&](Box column) { return column.high.x < layout.centre[v].x; });
  };
  for (std::size_t e = 0; e < input.tail.size(); ++e) {
    const auto jumps = std::count(&layout.step[layout.first_point[e]],
                                  layout.step.data() + layout.first_point[e + 1], kJump);
    EXPECT_EQ(jumps, column_of(input.tail[e]) != column_of(input.head[e]));
  }
}

TEST(Wrap, CutsBetweenGivenBlocks) {
  LayoutInput input = chain(700);
  for (NodeId v = 0; v < 700; ++v) input.block.push_back(v / 5);
  const Layout layout = checked(input, on_cpu(Choice::kOff, Choice::kAuto));
  ASSERT_FALSE(layout.connectors.empty());
  for (const Connector& connector : layout.connectors) EXPECT_EQ(connector.node % 5, 4);
}

TEST(Wrap, AutoLeavesSmallGraphsAlone) {
  EXPECT_EQ(checked(chain(30), on_cpu(Choice::kAuto, Choice::kAuto)).columns.size(), 1U);
  EXPECT_GT(checked(chain(30), on_cpu(Choice::kAuto, Choice::kOn)).columns.size(), 1U);
}

TEST(Layered, RefusesBadInputByName) {
  const auto refusal = [](const LayoutInput& input, const char* words) {
    EXPECT_THAT([&] { layered_layout(input, on_cpu()); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(words)));
  };
  refusal(graph_of(2, {{0, 2}}), "head");
  LayoutInput wide = star(300);
  wide.size.assign(301, {9000 * kInch, kInch});
  refusal(wide, "too large");
  LayoutInput tall = chain(300);
  tall.size.assign(300, {kInch, 9000 * kInch});
  refusal(tall, "too large");
}

TEST(Layered, CanBeCancelled) {
  LayoutOptions options = on_cpu();
  options.progress = [](std::string_view step, double /*done*/) {
    if (step == "place") throw Cancelled();
  };
  EXPECT_THROW(layered_layout(chain(100), options), Cancelled);
}

}  // namespace
}  // namespace opweave::test
