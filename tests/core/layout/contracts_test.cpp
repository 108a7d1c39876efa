// Each check of a pass's promise accepts what the pass makes, and rejects that result once it is damaged.
#include "core/layout/layered/contracts.h"

#include <gtest/gtest.h>

#include <numeric>

#include "core/layout/layered/backends.h"
#include "core/layout/layered/columns.h"
#include "core/layout/layered/frame.h"
#include "core/layout/layered/passes/order_contracts.h"
#include "tests/core/layout/samples.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
static_assert(opweave::layered::kChecksContracts, "a sanitizer build must not define NDEBUG");
#endif
#endif

namespace opweave::layered {
namespace {

LayoutInput scoped_training_step() {
  LayoutInput input = test::training_step(400);
  test::add_scopes(input, 2, 400, 1);
  return input;
}

// The result of each of the host's steps, for a folded drawing with boxes in two columns.
class Contracts : public ::testing::Test {
 protected:
  Contracts() {
    const Cuts cuts{0, layering.layer_count / 2};
    plan = make_plan(input, degrees, make_sparse_graph(input, degrees, layering, cuts, 0), Effort::kFast);
    order.resize(plan.proper.trait.size());
    std::iota(order.begin(), order.end(), 0);
  }

  [[nodiscard]] int first_vertex_of(SegmentKind kind, bool continuing = false) const {
    const auto found = std::ranges::find_if(plan.proper.trait, [&](Trait trait) {
      return trait.kind() == kind && trait.continues(kAbove) == continuing;
    });
    return static_cast<int>(found - plan.proper.trait.begin());
  }

  const LayoutInput input = scoped_training_step();
  const Degrees degrees{input};
  Ranking ranking = rank_nodes(input, degrees, Effort::kFast);
  const Bearings bearings = bearings_of(input, find_sections(input, Choice::kOn, false));
  Layering layering = layer_sections(input, degrees, bearings, {.effort = Effort::kFast});
  Plan plan;
  std::vector<int> order;
};

TEST(CycleContracts, RejectACycleAndANeedlessReversal) {
  const Array<Precedence> path{{0, 1, 1, 1}, {1, 2, 1, 1}}, turned{{0, 1, 1, 1}, {2, 1, 1, 1}};
  const Array<Precedence> cycle{{0, 1, 1, 1}, {1, 0, 1, 1}}, broken{{0, 1, 1, 1}, {0, 1, 1, 1}};
  EXPECT_TRUE(broke_only_cycles(3, path, path));
  EXPECT_FALSE(broke_only_cycles(3, path, turned));
  EXPECT_TRUE(broke_only_cycles(3, cycle, broken));
  EXPECT_FALSE(broke_only_cycles(3, cycle, cycle));
}

TEST_F(Contracts, RejectAnEdgeThatIsTooShort) {
  EXPECT_TRUE(obeys_rules(ranking.schedule.rules(), ranking.layer));
  EXPECT_TRUE(obeys_input(input, ranking));
  EXPECT_TRUE(edges_follow_bearings(input, bearings, layering));
  const NodeId tail = input.tail[0], head = input.head[0];
  ranking.layer[ranking.variable_of_node[head]] = ranking.layer[ranking.variable_of_node[tail]];
  layering.layer[head] = layering.layer[tail];
  EXPECT_FALSE(obeys_rules(ranking.schedule.rules(), ranking.layer));
  EXPECT_FALSE(obeys_input(input, ranking));
  EXPECT_FALSE(edges_follow_bearings(input, bearings, layering));
}

TEST_F(Contracts, RejectAComponentThatStartsLower) {
  Layering straight = assign_layers(ranking);
  EXPECT_TRUE(components_start_at_top(straight));
  for (int& layer : straight.layer) ++layer;
  EXPECT_FALSE(components_start_at_top(straight));
}

TEST_F(Contracts, RejectADamagedSparseGraph) {
  SparseGraph& sparse = plan.sparse;
  EXPECT_TRUE(boxes_reach_their_segments(sparse, 1'000'000));
  EXPECT_FALSE(boxes_reach_their_segments(sparse, 1));
  ++sparse.boxes.front().first_layer;
  EXPECT_FALSE(boxes_reach_their_segments(sparse, 1'000'000));

  EXPECT_TRUE(long_legs_have_lanes(sparse, 1'000'000));
  EXPECT_FALSE(long_legs_have_lanes(sparse, 1));
  for (Leg& leg : sparse.legs) leg.lane = kNone;
  EXPECT_FALSE(long_legs_have_lanes(sparse, 1'000'000));

  EXPECT_TRUE(legs_stay_in_columns(input, sparse));
  sparse.segments[input.tail[0]].first_layer = sparse.layer_count - 1;
  EXPECT_FALSE(legs_stay_in_columns(input, sparse));
}

TEST_F(Contracts, RejectAVertexOutsideItsBox) {
  const ProperView graph = view_of(plan.sparse, plan.proper);
  EXPECT_TRUE(is_valid_order(graph, order));
  const int border = first_vertex_of(SegmentKind::kLeftBorder);
  std::swap(order.at(border), order.at(border + 1));
  EXPECT_FALSE(is_valid_order(graph, order));
}

TEST_F(Contracts, RejectLanesThatCross) {
  const ProperView graph = view_of(plan.sparse, plan.proper);
  const auto is_lane = [&](int v) {
    return graph.trait[v].kind() == SegmentKind::kLane && graph.trait[v].continues(kAbove);
  };
  std::vector<int> slots = order;
  const Order view{.vertex_in_slot = {order}, .slot_of_vertex = {slots}};
  for (int l = 1; l < graph.layer_count; ++l) {
    for (int v = graph.first_vertex[l] + 1; v < graph.first_vertex[l + 1]; ++v) {
      if (!is_lane(v - 1) || !is_lane(v)) continue;
      EXPECT_TRUE(keeps_lanes_in_order(graph, view, l, kAbove));
      std::swap(order[v - 1], order[v]);
      EXPECT_FALSE(keeps_lanes_in_order(graph, view, l, kAbove));
      return;
    }
  }
  FAIL() << "the sample has no neighbouring lanes";
}

TEST_F(Contracts, RejectCrowdedNeighboursAndABentBorder) {
  std::vector<Length> x = place_on_cpu(plan, order);
  EXPECT_TRUE(neighbours_keep_their_room(plan, order, x));
  EXPECT_TRUE(borders_are_straight(plan, x, {}));
  const int border = first_vertex_of(SegmentKind::kLeftBorder, true);
  x.at(border) = x.at(border + 1);
  EXPECT_FALSE(neighbours_keep_their_room(plan, order, x));
  EXPECT_FALSE(borders_are_straight(plan, x, {}));
}

TEST_F(Contracts, RejectBordersThatMovedCloser) {
  const std::vector<Length> x = place_on_cpu(plan, order);
  std::vector<Length> trial_x;
  for (const int vertex : plan.placement.shared_vertices) trial_x.push_back(x[vertex]);
  ASSERT_FALSE(trial_x.empty());
  std::vector<Length> fixed_x = fix_borders(plan, trial_x);
  EXPECT_TRUE(borders_keep_their_distances(plan, trial_x, fixed_x));
  for (Length& fixed : fixed_x) fixed /= 2;
  EXPECT_FALSE(borders_keep_their_distances(plan, trial_x, fixed_x));
}

TEST(RoutingContracts, RejectOverlappingBusesOnOneTrack) {
  ProperGraph proper;
  proper.first_vertex = {0, 2, 4};
  proper.first_link = {0, 2, 2};
  const auto bus = [](Length from, Length to, int track) {
    return LinkRoute{
        .x = {from, to}, .track = track, .sharers = {1, 1}, .course = Course::kBus, .hangs = false};
  };
  EXPECT_TRUE(buses_keep_apart(proper, {bus(0, 900, 1), bus(500, 1500, 2)}));
  EXPECT_TRUE(buses_keep_apart(proper, {bus(0, 400, 1), bus(500, 1500, 1)}));
  EXPECT_FALSE(buses_keep_apart(proper, {bus(0, 900, 1), bus(500, 1500, 1)}));
}

TEST(NetworkSimplexContracts, RejectAnAnswerThatIsNotOptimal) {
  std::vector<Variable> variables{{}, {.tree_arc = 0}};
  std::vector<Arc> arcs{{.from = kOrigin, .to = 1, .length = 10, .stretch_cost = 1, .squeeze_cost = 1},
                        {.from = kOrigin, .to = 1, .length = 20, .stretch_cost = 3, .squeeze_cost = 3}};
  const NetworkSimplex problem{.variables = variables, .variable_count = 2, .arcs = arcs, .arc_count = 2};
  ASSERT_TRUE(problem.solve(1000));
  EXPECT_EQ(variables[1].x, 20);
  EXPECT_TRUE(problem.verify_optimal());
  variables[1].x = 10;
  EXPECT_FALSE(problem.verify_optimal());
}

TEST(SpanDeathTest, AnIndexPastTheEndStopsABuildWithChecks) {
  if (!kChecksContracts) GTEST_SKIP() << "this build defines NDEBUG";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  std::vector<int> values(8);
  EXPECT_DEATH(Span<int>(values).subspan(0, 4)[4] = 1, "index < size_");
}

}  // namespace
}  // namespace opweave::layered
