// The outline of force and hybrid drawings, their boxes, and the lengths of their edges.
#include <tbb/global_control.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <span>

#include "core/error.h"
#include "tests/core/layout/checks.h"
#include "tests/core/layout/samples.h"

namespace opweave::test {
namespace {

LayoutOptions on_cpu(Method method = Method::kForce) {
  LayoutOptions options;
  options.backend = Backend::kCpu;
  options.method = method;
  return options;
}

double length_of(const LayoutInput& input, const Layout& layout, std::size_t e) {
  const Point a = layout.centre[input.tail[e]], b = layout.centre[input.head[e]];
  return std::hypot(1.0 * a.x - b.x, 1.0 * a.y - b.y);
}

// The share of a 16:9 picture of the drawing that its nodes cover.
double fill_of(const LayoutInput& input, const Layout& layout) {
  const double unit = std::max(layout.extent.width / 16.0, layout.extent.height / 9.0);
  return 1.0 * std::ssize(input.size) * kNodeSize.width * kNodeSize.height / (16 * 9 * unit * unit);
}

// A chain in which each run of `length` nodes is a group. If `nested`, each lies within the one before.
LayoutInput chain_of_groups(int groups, int length, bool nested = false) {
  LayoutInput input = chain(groups * length);
  for (GroupId g = 0; g < groups; ++g) {
    input.group.insert(input.group.end(), length, g);
    input.group_parent.push_back(nested ? g - 1 : kNone);
    input.group_title.push_back({800, 200});
  }
  return input;
}

TEST(ForceShape, ATailIsWoundRoundTheBody) {
  for (const auto& [body, tail] : {std::pair{600, 50}, {300, 150}, {1500, 500}}) {
    std::mt19937 random(body);
    LayoutInput input = graph_of(1, {});
    for (NodeId v = 1; v < body; ++v)
      add_node(input, {static_cast<NodeId>(random() % v), static_cast<NodeId>(random() % v)});
    for (NodeId v = body; v < body + tail; ++v) add_node(input, {v - 1});
    const Layout layout = lay_out(input, on_cpu());
    EXPECT_TRUE(is_valid_free_layout(input, layout));
    const auto [top, bottom] = std::ranges::minmax(std::span(layout.centre).first(body), {}, &Point::y);
    EXPECT_GT(bottom.y - top.y, 0.4 * std::max(layout.extent.width, layout.extent.height)) << body;
  }
}

TEST(ForceShape, ALongDrawingLiesAlongThePicture) {
  LayoutOptions options = on_cpu();
  const Size wide = lay_out(chain(100), options).extent;
  options.aspect = {9, 16};
  const Size tall = lay_out(chain(100), options).extent;
  EXPECT_GT(wide.width, wide.height);
  EXPECT_GT(tall.height, tall.width);
}

TEST(ForceShape, AChainOfGroupsFillsThePicture) {
  for (const Method method : {Method::kForce, Method::kHybrid}) {
    for (const int groups : {6, 40, 400}) {
      const LayoutInput input = chain_of_groups(groups, 20);
      const Layout layout = lay_out(input, on_cpu(method));
      EXPECT_EQ(layout.group_boxes.size(), groups);
      EXPECT_GT(fill_of(input, layout), 0.03) << groups;
    }
  }
}

TEST(ForceBoxes, HoldTheirNodesAndNothingElse) {
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    LayoutInput input = random_dag(5 + 10 * static_cast<int>(seed), seed);
    add_scopes(input, 1 + static_cast<int>(seed % 4), 6, seed);
    if (seed % 4 == 0) std::shuffle(input.group.begin(), input.group.end(), std::mt19937(seed));
    input.box_every_group = true;
    LayoutOptions options = on_cpu(seed % 3 == 2 ? Method::kHybrid : Method::kForce);
    options.pull = seed % 5 == 0 ? 0.5 : 0;
    const Layout layout = lay_out(input, options);
    ASSERT_TRUE(is_valid_free_layout(input, layout)) << "seed " << seed;
    ASSERT_TRUE(has_valid_boxes(input, layout)) << "seed " << seed;
  }
}

TEST(ForceBoxes, ALargeGraphMarksItsBlocksAndWhatHoldsThem) {
  // One group round all, and in it ten blocks, each with a detail.
  LayoutInput input = chain(300);
  input.group_parent = {kNone};
  for (int block = 0; block < 10; ++block) {
    input.group_parent.insert(input.group_parent.end(), {0, 1 + 2 * block});
    input.group.insert(input.group.end(), 20, 1 + 2 * block);
    input.group.insert(input.group.end(), 10, 2 + 2 * block);
  }
  EXPECT_EQ(lay_out(input, on_cpu()).group_boxes.size(), 11);
  EXPECT_EQ(lay_out(input, on_cpu(Method::kHybrid)).group_boxes.size(), 21);
  input.may_overlap = true;
  EXPECT_EQ(lay_out(input, on_cpu()).group_boxes.size(), 0);
  input.box_every_group = true;
  EXPECT_EQ(lay_out(input, on_cpu()).group_boxes.size(), 21);
}

TEST(ForceBoxes, DeepNestingAddsRoomAndDoesNotMultiplyIt) {
  const LayoutInput input = chain_of_groups(300, 3, true);
  for (const Method method : {Method::kForce, Method::kHybrid}) {
    const Size extent = lay_out(input, on_cpu(method)).extent;
    EXPECT_LT(std::max(extent.width, extent.height), 300 * 10 * kInch);
  }
}

TEST(ForceBoxes, FollowPinnedAndKeptPositions) {
  LayoutInput input = chain_of_groups(4, 5);
  input.position.resize(20);
  input.pinned.resize(20);
  input.pinned[1] = input.pinned[18] = 1;
  input.position[18] = {40'000, -9000};
  const Layout pinned = lay_out(input, on_cpu());
  EXPECT_EQ((Point{pinned.centre[18].x - pinned.centre[1].x, pinned.centre[18].y - pinned.centre[1].y}),
            input.position[18]);
  EXPECT_TRUE(has_valid_boxes(input, pinned));
  input.position = pinned.centre;
  LayoutOptions options = on_cpu();
  options.keep_positions = true;
  EXPECT_TRUE(same_geometry(lay_out(input, options), pinned));
}

TEST(ForceBoxes, AreTheSameWatchedAndAtAnyThreadCount) {
  const LayoutInput input = chain_of_groups(50, 12);
  const Layout parallel = lay_out(input, on_cpu());
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  LayoutOptions options = on_cpu();
  int frames = 0;
  options.watch = [&](const std::vector<Point>& centre) { frames += centre.size() == input.size.size(); };
  EXPECT_TRUE(same_geometry(parallel, lay_out(input, options)));
  EXPECT_GT(frames, 10);
}

TEST(ForceLengths, AreMetWhereGeometryAllows) {
  LayoutInput triangle = graph_of(3, {{0, 1}, {1, 2}, {2, 0}}), tree = graph_of(1, {});
  triangle.length = {3000, 4000, 5000};
  std::mt19937 random(1);
  for (NodeId v = 1; v < 500; ++v) {
    add_node(tree, {static_cast<NodeId>(random() % v)});
    tree.length.push_back(static_cast<Length>(random() % 5 * 2000));
  }
  tree.may_overlap = true;
  LayoutInput grid = mesh(12);
  for (std::size_t e = 0; e < grid.tail.size(); ++e)
    grid.length.push_back(grid.head[e] == grid.tail[e] + 1 ? 2000 : 5000);
  for (const LayoutInput& input : {triangle, tree, grid}) {
    const Layout layout = lay_out(input, on_cpu());
    for (std::size_t e = 0; e < input.tail.size(); ++e)
      ASSERT_NEAR(length_of(input, layout, e) / std::max(input.length[e], kInch), 1, 0.05) << e;
  }
}

TEST(ForceLengths, KeepTheirProportionsIfTheNodesNeedMoreRoom) {
  LayoutInput input = graph_of(4, {{0, 1}, {0, 2}, {0, 3}});
  input.length = {200, 400, 1000};
  const Layout layout = lay_out(input, on_cpu());
  EXPECT_TRUE(is_valid_free_layout(input, layout));
  EXPECT_NEAR(length_of(input, layout, 1) / length_of(input, layout, 0), 2, 0.1);
  EXPECT_NEAR(length_of(input, layout, 2) / length_of(input, layout, 0), 5, 0.25);
  input.length[0] = -1;
  EXPECT_THROW(lay_out(input, on_cpu()), InputError);
}

}  // namespace
}  // namespace opweave::test
