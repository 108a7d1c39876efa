// The contracts of single passes, against naive references.
#include <gtest/gtest.h>

#include <climits>
#include <numeric>
#include <random>

#include "core/layout/cpu_machine.h"
#include "core/layout/layered/columns.h"
#include "core/layout/layered/equal_strips.h"
#include "core/layout/layered/network_simplex.h"
#include "core/layout/layered/passes/crossing_reduction.h"
#include "core/layout/layered/passes/expansion.h"
#include "core/layout/layered/plan.h"
#include "core/layout/layered/sections.h"
#include "tests/core/layout/samples.h"

namespace opweave::layered {
namespace {

std::int64_t cost_of(const std::vector<Arc>& arcs, const std::vector<int>& x) {
  std::int64_t cost = 0;
  for (const Arc& arc : arcs) {
    const std::int64_t stretch = x[arc.to] - x[arc.from] - arc.length;
    cost += stretch > 0 ? stretch * arc.stretch_cost : -stretch * arc.squeeze_cost;
  }
  return cost;
}

TEST(NetworkSimplex, SolveFindsTheLeastCostAndApproximateAValidOne) {
  constexpr int kVariables = 5, kPlaces = 17;
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    std::vector<Variable> variables(kVariables);
    std::vector<Arc> arcs;
    for (int k = 1; k < kVariables; ++k) {
      variables[k].tree_arc = count_of(arcs);
      arcs.push_back({below(k), k, below(3) - 1, 1 + below(5), 1 + below(5)});
      if (k > 1) arcs.push_back({1 + below(k - 1), k, 1 + below(2), below(3), kInfinite});
    }
    std::int64_t least_cost = INT64_MAX;
    std::vector<int> x(kVariables);
    for (int code = 0; code < kPlaces * kPlaces * kPlaces * kPlaces; ++code) {
      for (int k = 1, digits = code; k < kVariables; ++k, digits /= kPlaces)
        x[k] = digits % kPlaces - kPlaces / 2;
      least_cost = std::min(least_cost, cost_of(arcs, x));
    }
    const NetworkSimplex system{
        .variables = variables, .variable_count = kVariables, .arcs = arcs, .arc_count = count_of(arcs)};
    ASSERT_TRUE(system.solve(10'000)) << "seed " << seed;
    std::ranges::transform(variables, x.begin(), &Variable::x);
    EXPECT_EQ(cost_of(arcs, x), least_cost) << "seed " << seed;
    system.approximate();
    std::ranges::transform(variables, x.begin(), &Variable::x);
    EXPECT_LT(cost_of(arcs, x), kInfinite) << "seed " << seed;
  }
}

TEST(Schedule, TheQuickLayersAreValidAndNearTheShortest) {
  for (const LayoutInput& input :
       {test::training_step(80, true), test::residual_network(80), test::random_dag(600, 1)}) {
    const Schedule schedule = rank_nodes(input, Degrees(input), Effort::kFast).schedule;
    const auto length = [&](const Array<int>& layer) {
      std::int64_t sum = 0;
      for (const Precedence& rule : schedule.rules()) {
        EXPECT_GE(layer[rule.to] - layer[rule.from], rule.length);
        sum += std::int64_t{rule.weight} * (layer[rule.to] - layer[rule.from]);
      }
      return sum;
    };
    const std::int64_t exact = length(schedule.shortest(LONG_MAX)), quick = length(schedule.shortest(0));
    EXPECT_LE(exact, quick);
    EXPECT_LE(quick, exact * 4 / 3);
  }
}

Plan plan_of(const LayoutInput& input, Choice folding, int columns) {
  const Degrees degrees(input);
  const Layering layering = layer_sections(
      input, degrees, bearings_of(input, find_sections(input, folding, false)), {.effort = Effort::kFast});
  Cuts firsts;
  for (int c = 0; c < columns; ++c) firsts.push_back(c * layering.layer_count / columns);
  return make_plan(input, degrees, make_sparse_graph(input, degrees, layering, firsts, 0), Effort::kNormal);
}

ProperView graph_of(const Plan& plan) { return view_of(plan.sparse, plan.proper); }

std::vector<int> inverse(const std::vector<int>& vertex_in_slot) {
  std::vector<int> slot_of_vertex(vertex_in_slot.size());
  for (int slot = 0; slot < count_of(vertex_in_slot); ++slot) slot_of_vertex[vertex_in_slot[slot]] = slot;
  return slot_of_vertex;
}

std::int64_t naive_crossings(const ProperView& graph, const std::vector<int>& slot_of_vertex, int layer) {
  std::vector<std::pair<int, int>> links;
  for (int vertex = graph.first_vertex[layer]; vertex < graph.first_vertex[layer + 1]; ++vertex)
    for (int t = graph.first_half_link[kBelow][vertex]; t < graph.first_half_link[kBelow][vertex + 1]; ++t)
      links.emplace_back(slot_of_vertex[vertex], slot_of_vertex[graph.half_links[kBelow][t].other]);
  std::int64_t crossings = 0;
  for (const auto& a : links)
    for (const auto& b : links) crossings += a.first < b.first && a.second > b.second;
  return crossings;
}

TEST(Plan, LongEdgesCostLinearRoom) {
  const LayoutInput input = test::training_step(5000, true);
  EXPECT_LT(plan_of(input, Choice::kOff, 1).proper.trait.size(), 8 * input.tail.size());
}

TEST(Plan, SortsAndScansGiveTheSameProperGraph) {
  const auto fields = [](const HalfLink& it) {
    return std::tuple{it.other, it.port_rank, it.order_rule, it.weight};
  };
  const auto links = [](const Leg& leg) { return std::pair{leg.link[0], leg.link[1]}; };
  for (const LayoutInput& input :
       {test::chain(1), test::training_step(900, true), test::random_dag(20'000, 2),
        test::random_mixture(300, 1), test::random_mixture(90, 5)}) {
    const Plan expected = plan_of(input, Choice::kOn, input.size.size() > 1000 ? 3 : 1);
    Plan plan{expected.sparse, {}, {}, {}};
    for (Leg& leg : plan.sparse.legs) leg.link[0] = leg.link[1] = kNone;
    CpuMachine machine;
    Expansion expansion(machine, input, Degrees(input), plan);
    expansion.fetch_all();
    const ProperGraph &a = plan.proper, &b = expected.proper;
    for (const auto member :
         {&ProperGraph::first_vertex, &ProperGraph::first_link, &ProperGraph::segments_begun})
      EXPECT_EQ(a.*member, b.*member);
    for (const auto member : {&ProperGraph::segment_of_vertex, &ProperGraph::link_of_half_link_above,
                              &ProperGraph::leg_of_link, &ProperGraph::top_vertex})
      EXPECT_EQ(a.*member, b.*member);
    EXPECT_TRUE(std::ranges::equal(a.trait, b.trait, {}, &Trait::bits, &Trait::bits));
    for (const int way : {kAbove, kBelow}) {
      EXPECT_EQ(a.first_half_link[way], b.first_half_link[way]);
      EXPECT_TRUE(std::ranges::equal(a.half_links[way], b.half_links[way], {}, fields, fields));
    }
    const std::span legs(expansion.result().legs.data(), expansion.result().legs.size());
    EXPECT_TRUE(std::ranges::equal(legs, expected.sparse.legs, {}, links, links));
  }
}

TEST(Plan, OnlyASmallGraphIsPlacedOnTheHost) {
  EXPECT_TRUE(plan_of(test::star(1500), Choice::kOff, 1).placement.needs_fast_threads);
  for (const LayoutInput& input : {test::star(30'000), test::chain(30'000), test::random_dag(30'000, 1)}) {
    const PlacementWork work = plan_of(input, Choice::kOff, 1).placement;
    EXPECT_FALSE(work.needs_fast_threads);
    EXPECT_LE(work.largest.segments, 1024);
  }
}

TEST(Order, CountsCrossingsLikeTheNaiveMethod) {
  const Plan plan = plan_of(test::training_step(200), Choice::kOff, 1);
  const ProperView graph = graph_of(plan);
  std::vector<int> vertex_in_slot(plan.proper.trait.size()), counters(vertex_in_slot.size()),
      sorted(plan.ordering.largest.links);
  std::iota(vertex_in_slot.begin(), vertex_in_slot.end(), 0);
  std::mt19937 random(1);
  for (int l = 0; l < graph.layer_count; ++l)
    std::shuffle(vertex_in_slot.begin() + graph.first_vertex[l],
                 vertex_in_slot.begin() + graph.first_vertex[l + 1], random);
  std::vector<int> slot_of_vertex = inverse(vertex_in_slot);
  int counted_by_tree = 0;
  for (int l = 0; l + 1 < graph.layer_count; l += 3) {
    counted_by_tree += graph.first_link(l + 1) - graph.first_link(l) > kFewLinks;
    ASSERT_EQ(count_crossings(graph, {{vertex_in_slot}, {slot_of_vertex}}, l, {counters}, sorted),
              naive_crossings(graph, slot_of_vertex, l));
  }
  EXPECT_GT(counted_by_tree, 0);
}

TEST(Order, StripsAreEqualUntilOneLinkOrSlotDiffers) {
  LayoutInput input = test::chain(20'000);
  test::add_node(input, {19'998, 19'999});  // A plain chain is a tree, which has no strips.
  Plan plan = plan_of(input, Choice::kOff, 1);
  const ProperView graph = graph_of(plan);
  const std::vector<Strip>& strips = plan.ordering.rounds.front();
  std::vector<int> vertex_in_slot(plan.proper.trait.size());
  std::iota(vertex_in_slot.begin(), vertex_in_slot.end(), 0);
  const auto models = [&] {
    std::vector<int> all = find_equal_strips(graph, vertex_in_slot, strips);
    all.resize(6);
    return all;
  };
  EXPECT_EQ(models(), (std::vector{0, 1, 1, 1, 1, 1}));
  ++plan.proper.half_links[kBelow][graph.first_link(strips[2].first + 9)].weight;
  --vertex_in_slot[graph.first_vertex[strips[4].first + 9]];
  EXPECT_EQ(models(), (std::vector{0, 1, 2, 1, 4, 1}));
}

TEST(Order, LowersCrossingsAndKeepsFixedEndsAndHalves) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    LayoutInput input = test::random_dag(300, seed);
    if (seed % 2 == 1) test::add_scopes(input, 2, 6, seed);
    const Plan plan = plan_of(input, seed % 4 < 2 ? Choice::kOn : Choice::kOff, 1);
    const ProperView graph = graph_of(plan);
    std::vector<int> vertex_in_slot(plan.proper.trait.size());
    std::iota(vertex_in_slot.begin(), vertex_in_slot.end(), 0);
    const auto crossings = [&] {
      const std::vector<int> slot_of_vertex = inverse(vertex_in_slot);
      std::int64_t sum = 0;
      for (int l = 0; l + 1 < graph.layer_count; ++l) sum += naive_crossings(graph, slot_of_vertex, l);
      return sum;
    };
    const std::int64_t before = crossings();
    const Strip strip{2, graph.layer_count - 3, true, true};
    std::vector<std::int64_t> cost(graph.layer_count);
    const OrderStrip ordering{.graph = graph,
                              .strips = {&strip, 1},
                              .largest = plan.ordering.largest,
                              .sweeps = 4,
                              .patience = 2,
                              .seed = seed,
                              .folded = plan.sparse.folded,
                              .best = vertex_in_slot,
                              .cost = cost};
    Scratch need;
    ordering.carve(need);
    std::vector<char> memory(need.used);
    ordering(0, {memory.data()});

    EXPECT_LT(crossings(), before) << "seed " << seed;
    for (int l = 0; l < graph.layer_count; ++l) {
      bool right_half = false;
      for (int slot = graph.first_vertex[l]; slot < graph.first_vertex[l + 1]; ++slot) {
        ASSERT_TRUE(vertex_in_slot[slot] == slot || (l > strip.first && l < strip.last)) << "seed " << seed;
        ASSERT_FALSE(right_half && graph.trait[vertex_in_slot[slot]].half() == Half::kLeft)
            << "seed " << seed;
        right_half |= graph.trait[vertex_in_slot[slot]].half() == Half::kRight;
      }
    }
  }
}

}  // namespace
}  // namespace opweave::layered
