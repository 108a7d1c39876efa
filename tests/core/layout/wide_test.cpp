// Layers and gaps that are too wide for one task.
#include <gtest/gtest.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "core/layout/cpu_machine.h"
#include "core/layout/first_equal.h"
#include "core/layout/layered/contracts.h"
#include "core/layout/layered/gap_routing.h"
#include "core/layout/layered/passes/wide_placement.h"
#include "core/layout/layered/passes/wide_routing.h"
#include "core/layout/layered/passes/wide_sweep.h"
#include "tests/core/layout/checks.h"
#include "tests/core/layout/samples.h"

namespace opweave::layered {
namespace {

using test::is_valid;

LayoutOptions unwrapped(Choice fold = Choice::kOff) {
  LayoutOptions options;
  options.fold = fold;
  options.wrap = Choice::kOff;
  options.backend = Backend::kCpu;
  return options;
}

LayoutInput wide_with_boxes(int layers, int width, std::uint32_t seed) {
  LayoutInput input = test::wide_layers(layers, width, 3, seed);
  test::add_scopes(input, 3, 40, seed);
  input.stack_groups = false;
  // Some nodes stray into the groups of other layers, so that boxes span many.
  std::mt19937 random(seed);
  for (int stray = 0; stray < 40; ++stray)
    input.group[random() % input.group.size()] = input.group[random() % input.group.size()];
  return input;
}

// A plan with its first order.
struct Planned {
  explicit Planned(const LayoutInput& input) {
    const Degrees degrees(input);
    const Layering layering = assign_layers(rank_nodes(input, degrees, Effort::kFast));
    plan = make_plan(input, degrees, make_sparse_graph(input, degrees, layering, {0}, 0), Effort::kNormal);
    graph = view_of(plan.sparse, plan.proper);
    vertex_in_slot.resize(plan.proper.trait.size());
    std::iota(vertex_in_slot.begin(), vertex_in_slot.end(), 0);
    slot_of_vertex = vertex_in_slot;
  }

  void sweep(int way) { WideSweep(machine, plan, graph, vertex_in_slot, slot_of_vertex).sweep(way); }

  std::int64_t crossings() {
    std::vector<int> counters(vertex_in_slot.size()), sorted(plan.proper.leg_of_link.size());
    std::int64_t sum = 0;
    for (int l = 0; l + 1 < graph.layer_count; ++l)
      sum += count_crossings(graph, {{vertex_in_slot}, {slot_of_vertex}}, l, {counters}, sorted);
    return sum;
  }

  [[nodiscard]] std::vector<int> borders() const {
    std::vector<int> vertices = vertex_in_slot;
    std::erase_if(vertices, [&](int vertex) { return !graph.trait[vertex].is_border(); });
    return vertices;
  }

  CpuMachine machine;
  Plan plan;
  ProperView graph{};
  std::vector<int> vertex_in_slot, slot_of_vertex;
};

TEST(Scans, AgreeWithSerialOnes) {
  std::mt19937 random(1);
  for (const int count : {0, 1, 100, 16'384, 16'385, 100'000}) {
    std::vector<std::int64_t> sums(count);
    for (int i = 0; i < count; ++i) sums[i] = i / 100 - static_cast<int>(random() % 1000);
    std::vector<std::int64_t> maxima = sums, expected = sums;
    std::partial_sum(sums.begin(), sums.end(), expected.begin());
    CpuMachine::running_sum(sums.data(), count);
    EXPECT_EQ(sums, expected);
    std::partial_sum(maxima.begin(), maxima.end(), expected.begin(), most<std::int64_t>);
    CpuMachine::running_max(maxima.data(), count);
    EXPECT_EQ(maxima, expected);
  }
}

TEST(FirstEqual, AgreesWithAMap) {
  std::mt19937 random(1);
  for (const int count : {0, 1, 50, 30'000}) {
    Array<std::array<int, 2>> keys;
    std::map<std::array<int, 2>, int> first;
    Array<int> expected;
    for (int i = 0; i < count; ++i) {
      keys.push_back({static_cast<int>(random() % 7) - 1, static_cast<int>(random() % (count / 9 + 1))});
      expected.push_back(keys[i][0] == kNone ? i : first.try_emplace(keys[i], i).first->second);
    }
    EXPECT_EQ(first_equal(keys), expected);
  }
}

TEST(Scans, AnEnvelopesMiddleRisesAndPoolsWhatFalls) {
  std::vector<std::int64_t> values(12);
  const Envelope envelope{values};
  envelope.put_nothing(0);
  envelope.put(1, -8);
  envelope.put(2, 10);
  envelope.put(3, 4);
  envelope.put_nothing(4);
  envelope.put(5, 20);
  CpuMachine::running_max(values.data(), 12);
  std::vector<std::int64_t> middle(6);
  for (int i = 0; i < 6; ++i) middle[i] = envelope.middle(i, 0);
  EXPECT_EQ(middle, (std::vector<std::int64_t>{-8, -8, 7, 7, 15, 20}));
}

TEST(WideSweep, UntanglesWhatNeedNotCrossAndKeepsItSo) {
  LayoutInput input = test::random_tree(20'000, 1);
  // A second edge makes it no tree, whose order would be known.
  input.tail.push_back(input.tail.back());
  input.head.push_back(input.head.back());
  Planned planned(input);
  planned.plan.ordering.wide_strips = {{.first = 0, .last = planned.graph.layer_count - 1, .is_wide = true}};
  ASSERT_GT(planned.crossings(), 1'000'000);
  for (const int way : {kAbove, kBelow, kAbove}) {
    planned.sweep(way);
    EXPECT_EQ(planned.crossings(), 0);
  }
}

TEST(WideSweep, KeepsBoxesNestedAndBordersInSequence) {
  for (std::uint32_t seed = 0; seed < 3; ++seed) {
    Planned planned(wide_with_boxes(6, 1500, seed));
    ASSERT_FALSE(planned.plan.ordering.wide_strips.empty());
    const std::vector<int> borders = planned.borders();
    const std::int64_t before = planned.crossings();
    for (const int way : {kAbove, kBelow, kAbove}) {
      planned.sweep(way);
      ASSERT_TRUE(is_valid_order(planned.graph, planned.vertex_in_slot)) << "seed " << seed;
      ASSERT_EQ(planned.borders(), borders) << "seed " << seed;
    }
    EXPECT_LT(planned.crossings(), before) << "seed " << seed;
  }
}

TEST(WidePlacement, KeepsRoomAndLeavesLanesStraight) {
  for (const int width : {300, 3000}) {
    Planned planned(test::wide_layers(12'000 / width, width, 3, 1));
    const Plan& plan = planned.plan;
    ASSERT_EQ(plan.placement.wide_tasks.size(), 1U);
    EXPECT_EQ(plan.placement.wide_tasks[0].takes_machine, width == 3000);
    std::vector<Length> x(planned.vertex_in_slot.size());
    const OrderedGraph ordered{.graph = planned.graph,
                               .link_of_half_link_above = plan.proper.link_of_half_link_above,
                               .vertex_in_slot = planned.vertex_in_slot,
                               .slot_of_vertex = planned.slot_of_vertex};
    WidePlacement(planned.machine, plan, ordered, x).place();
    EXPECT_TRUE(neighbours_keep_their_room(plan, planned.vertex_in_slot, x));
    int straight = 0;
    const int first_bend = std::min(plan.placement.wide_tasks[0].straight_layers, planned.graph.layer_count);
    for (int vertex = 0; vertex < planned.graph.first_vertex[first_bend]; ++vertex) {
      if (!planned.graph.trait[vertex].continues(kAbove)) continue;
      ASSERT_EQ(x[vertex], x[planned.graph.first_half_link_of(vertex, kAbove).other]);
      ++straight;
    }
    EXPECT_GT(straight, 100);
  }
}

TEST(WidePlacement, DrawsAWideTreeAsTightlyAsATidyOne) {
  constexpr NodeId kNodes = (1 << 14) - 1;
  LayoutInput input = test::graph_of(1, {});
  for (NodeId v = 1; v < kNodes; ++v) test::add_node(input, {(v - 1) / 2});
  const Layout layout = layered_layout(input, unwrapped());
  // With each parent over the middle of its children, each of the 13 gaps has half the width in sideways
  // moves.
  std::int64_t moves = 0;
  for (NodeId v = 1; v < kNodes; ++v) moves += std::abs(layout.centre[v].x - layout.centre[(v - 1) / 2].x);
  EXPECT_LE(moves, std::int64_t{13} * layout.extent.width / 2);
  EXPECT_LE(layout.extent.width, (kNodes / 2 + 2) * (test::kNodeSize.width + input.node_gap));
}

TEST(WidePlacement, BendsLanesRatherThanOutgrowTheCoordinates) {
  LayoutInput input = test::wide_layers(30, 300, 12, 1);
  input.size.assign(input.size.size(), {1000 * kInch, kInch});
  const Layout layout = layered_layout(input, unwrapped());
  EXPECT_LE(layout.extent.width, kWidest + 1000 * kInch);
  std::vector<Point> centres = layout.centre;
  std::ranges::sort(centres, {}, [](Point p) { return std::pair{p.y, p.x}; });
  EXPECT_EQ(std::ranges::adjacent_find(
                centres, [](Point a, Point b) { return a.y == b.y && b.x - a.x < 1000 * kInch; }),
            centres.end());
}

TEST(WideRouting, KeepsBusesApartAndAgreesWithOneThread) {
  const std::vector<int> first_link{0, 9000, 9000, 9004, 9040, 12'000};
  ProperGraph proper;
  proper.first_vertex = {0, 1, 2, 3, 4, 5, 6};
  proper.first_link = first_link;
  proper.first_link.push_back(first_link.back());
  for (const int reach : {100, 300, 2000, 40'000, 2'000'000}) {
    std::mt19937 random(reach);
    std::vector<LinkRoute> routes(first_link.back());
    for (int i = 0; i < count_of(routes); ++i) {
      const Length from = i % 9000 / 3 * 1000 - 1'000'000;
      routes[i] = {.x = {from, from + static_cast<Length>(random() % (2 * reach)) - reach},
                   .track = 0,
                   .sharers = {3, 1},
                   .course = Course::kDirect,
                   .hangs = false};
    }
    std::vector<LinkRoute> alone = routes;
    BusRules rules{.layer_gap = 500, .shape = EdgeShape::kCurved, .routes = routes};
    CpuMachine machine;
    const std::vector<int> tracks = route_at_once(machine, rules, first_link);
    EXPECT_TRUE(buses_keep_apart(proper, routes)) << "reach " << reach;
    EXPECT_EQ(tracks[0] > 0, reach > rules.layer_gap) << "reach " << reach;

    rules.routes = alone;
    GapRouter router(rules);
    for (int gap = 0; gap < count_of(tracks); ++gap)
      EXPECT_EQ(tracks[gap], router.route(first_link[gap], first_link[gap + 1])) << "reach " << reach;
    for (int link = 0; link < count_of(routes); ++link) {
      ASSERT_EQ(routes[link].course, alone[link].course) << "link " << link;
      if (routes[link].course == Course::kDirect) continue;
      ASSERT_EQ(routes[link].track, alone[link].track) << "link " << link;
    }
  }
}

TEST(Wide, DrawingsAreValid) {
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    LayoutInput input = seed < 3 ? wide_with_boxes(28, 300, seed) : wide_with_boxes(4, 2500, seed);
    input.direction = static_cast<Direction>(seed % 4);
    LayoutOptions options = unwrapped(seed % 3 == 1 ? Choice::kOn : Choice::kOff);
    options.bundling = seed % 3 == 2 ? kUsualBundling : 0;
    EXPECT_TRUE(is_valid(input, layered_layout(input, options))) << "seed " << seed;
  }
}

TEST(Wide, BoxesStayStraightBetweenWideAndNarrowStrips) {
  LayoutInput input = test::chain(400);
  for (int i = 0; i < 9000; ++i) test::add_node(input, {test::add_node(input, {i % 2 == 0 ? 100 : 300})});
  input.group_parent = {kNone, 0, 0, 2};
  input.group_title.assign(4, {2000, 200});
  input.stack_groups = false;
  for (NodeId v = 0; v < count_of(input.size); ++v) input.group.push_back(v < 400 ? v % 3 : v / 2 % 5 - 1);
  EXPECT_TRUE(is_valid(input, layered_layout(input, unwrapped())));
}

TEST(Wide, IsTheSameAtAnyThreadCount) {
  const LayoutInput input = wide_with_boxes(4, 20'000, 1);
  const Layout parallel = layered_layout(input, unwrapped());
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  EXPECT_TRUE(test::same_geometry(parallel, layered_layout(input, unwrapped())));
}

TEST(Boxes, ThoseThatOnlyWrapAnotherCostNoVertices) {
  constexpr int kDepth = 700;
  LayoutInput input = test::chain(3000);
  for (GroupId g = 0; g < kDepth; ++g) input.group_parent.push_back(g - 1);
  input.group_title.assign(kDepth, {3000, 200});
  input.group.assign(3000, kDepth - 1);
  input.group.back() = kDepth / 2;
  EXPECT_LT(Planned(input).vertex_in_slot.size(), 6 * 3000U);
  for (const Direction direction : {Direction::kDown, Direction::kUp, Direction::kRight}) {
    input.direction = direction;
    const Layout layout = layered_layout(input, unwrapped());
    ASSERT_EQ(layout.group_boxes.size(), kDepth);
    for (GroupId g = 1; g < kDepth; ++g) {
      const Box outer = layout.group_boxes[g - 1].box, inner = layout.group_boxes[g].box;
      ASSERT_EQ(layout.group_boxes[g].group, g);
      ASSERT_TRUE(outer.low.x >= 0 && outer.low.x < inner.low.x && inner.high.x < outer.high.x &&
                  outer.high.x <= layout.extent.width)
          << "group " << g;
      ASSERT_TRUE(outer.low.y >= 0 && outer.low.y + 200 < inner.low.y && inner.high.y < outer.high.y &&
                  outer.high.y <= layout.extent.height)
          << "group " << g;
      ASSERT_GE(inner.high.x - inner.low.x, 3000);
    }
  }
}

TEST(Boxes, HollowOnesAreLeftOutBeforeFullOnes) {
  constexpr int kNodes = 20'000, kHollow = 50;
  LayoutInput input = test::chain(kNodes);
  input.stack_groups = false;
  input.group_parent.assign(kHollow + 1, kNone);
  input.group.assign(kNodes, kHollow);
  for (GroupId g = 0; g < kHollow; ++g) input.group[1 + g] = input.group[kNodes - 2 - g] = g;
  const SparseGraph sparse = Planned(input).plan.sparse;
  EXPECT_EQ(sparse.notices.size(), 1U);
  EXPECT_LT(sparse.boxes.size(), kHollow / 2);
  EXPECT_EQ(std::ranges::count(sparse.boxes, kHollow, &LayeredBox::group), 1);
}

}  // namespace
}  // namespace opweave::layered
