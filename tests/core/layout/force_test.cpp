// The force and hybrid layouts, and bundling.
#include <tbb/global_control.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "core/layout/force/backends.h"
#include "tests/core/layout/checks.h"
#include "tests/core/layout/samples.h"

namespace opweave::test {
namespace {

LayoutOptions on_cpu(Method method, double bundling = 0) {
  LayoutOptions options;
  options.backend = Backend::kCpu;
  options.method = method;
  options.bundling = bundling;
  return options;
}

Layout checked(const LayoutInput& input, const LayoutOptions& options = on_cpu(Method::kForce)) {
  Layout layout = lay_out(input, options);
  EXPECT_TRUE(is_valid_free_layout(input, layout));
  return layout;
}

double distance(Point a, Point b) { return std::hypot(1.0 * a.x - b.x, 1.0 * a.y - b.y); }

TEST(Repulsion, IsCloseToTheExactSum) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  std::vector<Vector> position;
  for (int i = 0; i < 5000; ++i) {
    const auto cluster = static_cast<float>(i % 7);
    position.push_back(Vector{normal(random), normal(random)} * (1 + cluster) +
                       Vector{9 * cluster, 5 * cluster * (3 - cluster)});
  }
  const std::vector<Vector> push = force::approximate_repulsion(position, 1, 1.2F);
  double error = 0, total = 0;
  for (std::size_t v = 0; v < position.size(); v += 5) {
    Vector exact{0, 0};
    for (const Vector other : position) {
      const Vector apart = position[v] - other;
      exact = exact + apart * (1 / ((apart.dot(apart) + 1) * (apart.dot(apart) + 1)));
    }
    error += (push[v] - exact).length();
    total += exact.length();
  }
  EXPECT_GT(error, 0);
  EXPECT_LT(error / total, 0.05);
}

TEST(Force, RandomMixturesAreValid) {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    const LayoutInput input = random_mixture(1 + 3 * static_cast<int>(seed), seed);
    const LayoutOptions options = on_cpu(seed % 2 == 0 ? Method::kForce : Method::kHybrid, seed % 3 * 0.5);
    ASSERT_TRUE(is_valid_free_layout(input, lay_out(input, options))) << "seed " << seed;
  }
}

TEST(Force, CopesWithStarsCoincidenceAndNoEdges) {
  EXPECT_EQ(checked({}).extent, Size{});
  for (const LayoutInput& input : {star(3000), graph_of(3000, {}), graph_of(2, {{0, 1}, {1, 0}, {0, 0}})}) {
    const Size extent = checked(input, on_cpu(Method::kForce, 1)).extent;
    EXPECT_LT(1.0 * extent.width * extent.height, 200.0 * input.size.size() * kInch * kInch);
  }
  LayoutInput heap = star(50);
  heap.position.resize(51);
  heap.pinned.assign(51, 1);
  heap.pinned[0] = 0;
  const Layout layout = lay_out(heap, on_cpu(Method::kForce, 1));
  EXPECT_EQ(layout.centre[1], layout.centre[50]);
  EXPECT_LT(distance(layout.centre[0], layout.centre[1]), 20 * kInch);
}

TEST(Force, AMeshComesOutFlatAndAChainOpen) {
  const LayoutInput grid = mesh(20);
  EXPECT_EQ(crossing_pairs(grid, checked(grid)), 0);
  const LayoutInput line = chain(500);
  const Layout layout = checked(line);
  EXPECT_EQ(crossing_pairs(line, layout), 0);
  EXPECT_GT(distance(layout.centre.front(), layout.centre.back()),
            200 * distance(layout.centre[250], layout.centre[251]));
}

TEST(Force, SmallRingsComeOutRound) {
  for (const int nodes : {3, 4, 5, 8, 20}) {
    LayoutInput input = graph_of(nodes, {});
    for (NodeId v = 0; v < nodes; ++v) input.tail.push_back(v), input.head.push_back((v + 1) % nodes);
    const Layout layout = lay_out(input, on_cpu(Method::kForce));
    std::vector<double> lengths;
    for (NodeId v = 0; v < nodes; ++v)
      lengths.push_back(distance(layout.centre[v], layout.centre[input.head[v]]));
    EXPECT_LT(std::ranges::max(lengths), 1.2 * std::ranges::min(lengths)) << nodes;
  }
}

TEST(Force, IsTheSameAtAnyThreadCountAndDiffersBySeed) {
  const LayoutInput input = training_step(400);
  LayoutOptions options = on_cpu(Method::kForce, 0.8);
  const Layout parallel = lay_out(input, options);
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_TRUE(same_geometry(parallel, lay_out(input, options)));
  options.seed = 1;
  EXPECT_FALSE(same_geometry(parallel, lay_out(input, options)));
}

TEST(Force, IsTheSameAtAnyThreadCountWithLargeLevelsAndAWatcher) {
  const LayoutInput input = random_dag(9000, 1);
  LayoutOptions options = on_cpu(Method::kForce);
  options.effort = Effort::kFast;
  const Layout parallel = lay_out(input, options);
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  int frames = 0;
  options.watch = [&](const std::vector<Point>& centre) { frames += centre.size() == input.size.size(); };
  EXPECT_TRUE(same_geometry(parallel, lay_out(input, options)));
  EXPECT_GT(frames, 0);
}

TEST(Force, PinsHoldAndTheRestLiesBetween) {
  LayoutInput input = chain(12);
  input.position.resize(12);
  input.pinned.resize(12);
  input.pinned[0] = input.pinned[11] = 1;
  input.position[0] = {-7000, 3000};
  input.position[11] = {23'000, 3000};
  const std::vector<Point> centre = checked(input).centre;
  EXPECT_EQ((Point{centre[11].x - centre[0].x, centre[11].y - centre[0].y}), (Point{30'000, 0}));
  EXPECT_TRUE(std::ranges::is_sorted(centre, {}, &Point::x));
}

TEST(Force, ThePullTurnsEdgesOneWay) {
  LayoutInput input = residual_network(12);
  input.direction = Direction::kLeft;
  LayoutOptions options = on_cpu(Method::kForce);
  options.pull = 1;
  const Layout layout = checked(input, options);
  std::size_t leftwards = 0;
  for (std::size_t e = 0; e < input.tail.size(); ++e)
    leftwards += layout.centre[input.head[e]].x < layout.centre[input.tail[e]].x;
  EXPECT_GT(leftwards, input.tail.size() * 3 / 4);
}

TEST(Force, CanBeWatched) {
  const LayoutInput input = mesh(10);
  for (const Method method : {Method::kForce, Method::kHybrid}) {
    LayoutOptions options = on_cpu(method);
    int frames = 0;
    options.watch = [&](const std::vector<Point>& centre) { frames += centre.size() == input.size.size(); };
    EXPECT_TRUE(same_geometry(checked(input, options), checked(input, on_cpu(method))));
    EXPECT_GT(frames, 10);
  }
}

TEST(Hybrid, BlocksAreLayeredAlikeAndApart) {
  LayoutInput input = residual_network(30);
  input.group.push_back(kNone);
  for (GroupId g = 0; g < 30; ++g) {
    input.group.insert(input.group.end(), 7, g);
    input.group_parent.push_back(kNone);
  }
  const Layout layout = checked(input, on_cpu(Method::kHybrid));
  ASSERT_EQ(layout.group_boxes.size(), 30U);
  for (std::size_t e = 0; e < input.tail.size(); ++e)
    EXPECT_TRUE(input.group[input.tail[e]] != input.group[input.head[e]] ||
                layout.centre[input.tail[e]].y < layout.centre[input.head[e]].y);
  for (std::size_t a = 0; a < 30; ++a) {
    const Box box = layout.group_boxes[a].box, second = layout.group_boxes[1].box;
    EXPECT_TRUE(a == 0 || box.high.x - box.low.x == second.high.x - second.low.x);
    for (std::size_t b = 0; b < a; ++b) {
      const Box other = layout.group_boxes[b].box;
      EXPECT_TRUE(box.high.x < other.low.x || other.high.x < box.low.x || box.high.y < other.low.y ||
                  other.high.y < box.low.y);
    }
  }
}

// The cells of a grid, a thousand to the drawing's width, that the edges touch.
std::size_t ink_of(const Layout& layout) {
  const double cell = layout.extent.width / 1000.0;
  std::set<std::pair<int, int>> inked;
  for (EdgeId e = 0; e + 1 < static_cast<EdgeId>(layout.first_point.size()); ++e) {
    for (const auto [from, to] : segments_of(layout, e)) {
      const int steps = static_cast<int>(distance(from, to) / cell) + 1;
      for (int i = 0; i < steps; ++i)
        inked.emplace(std::lerp(from.x, to.x, 1.0 * i / steps) / cell,
                      std::lerp(from.y, to.y, 1.0 * i / steps) / cell);
    }
  }
  return inked.size();
}

TEST(Bundling, SavesInkWithStrengthAndKeepsTheEnds) {
  const LayoutInput input = placed_clusters(8, 600);
  LayoutOptions options = on_cpu(Method::kForce);
  options.keep_positions = true;
  std::vector<std::size_t> ink;
  for (const double strength : {0.0, 0.2, kUsualBundling}) {
    options.bundling = strength;
    const Layout layout = checked(input, options);
    EXPECT_EQ(layout.bundled, strength > 0);
    EXPECT_EQ(layout.centre[9].x - layout.centre[0].x, input.position[9].x - input.position[0].x);
    ink.push_back(ink_of(layout));
  }
  EXPECT_LT(ink[1], ink[0]);
  EXPECT_LT(ink[2], ink[1]);
  EXPECT_LT(ink[2], ink[0] * 2 / 5);
}

TEST(Bundling, KeepsOppositeDirectionsApart) {
  LayoutInput input;
  for (int i = 0; i < 20; ++i) {
    const NodeId tail = add_node(input);
    add_node(input, {tail});
    input.position.push_back({i % 2 * 400 * kInch, i * kInch / 2});
    input.position.push_back({(1 - i % 2) * 400 * kInch, i * kInch / 2});
  }
  LayoutOptions options = on_cpu(Method::kForce, 1);
  options.keep_positions = true;
  const Layout layout = checked(input, options);
  std::vector<Length> middles[2];
  for (EdgeId e = 0; e < 20; ++e)
    middles[e % 2].push_back(layout.points[(layout.first_point[e] + layout.first_point[e + 1]) / 2].y);
  const auto [east, west] = std::pair{std::ranges::minmax(middles[0]), std::ranges::minmax(middles[1])};
  EXPECT_LT(east.max - east.min, kInch / 2);
  EXPECT_GT(std::max(east.min - west.max, west.min - east.max), kInch / 4);
}

TEST(Bundling, GathersTheLanesOfALayeredDrawingClearOfNodes) {
  const LayoutInput input = training_step(30);
  LayoutOptions options = on_cpu(Method::kLayered);
  options.fold = options.wrap = Choice::kOff;
  const Layout plain = lay_out(input, options);
  options.bundling = kUsualBundling;
  const Layout bundled = lay_out(input, options);
  EXPECT_TRUE(is_valid(input, bundled));
  EXPECT_LT(bundled.extent.width, plain.extent.width * 3 / 4);
}

}  // namespace
}  // namespace opweave::test
