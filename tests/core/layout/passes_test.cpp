// The contracts of single passes, against naive references.
#include <gtest/gtest.h>

#include <climits>
#include <numeric>
#include <random>

#include "core/layout/layered/columns.h"
#include "core/layout/layered/equal_strips.h"
#include "core/layout/layered/passes/order.h"
#include "core/layout/layered/plan.h"
#include "core/layout/layered/springs.h"
#include "tests/core/layout/samples.h"

namespace opweave::layered {
namespace {

std::int64_t cost_of(const std::vector<Spring>& springs, const std::vector<int>& x) {
  std::int64_t cost = 0;
  for (const Spring& spring : springs) {
    const std::int64_t stretch = x[spring.to] - x[spring.from] - spring.rest;
    cost += stretch > 0 ? stretch * spring.pull : -stretch * spring.push;
  }
  return cost;
}

TEST(Springs, RelaxFindsTheLeastCostAndApproximateAValidOne) {
  constexpr int kKnots = 5, kPlaces = 17;
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    std::vector<Knot> knots(kKnots);
    std::vector<Spring> springs;
    for (int k = 1; k < kKnots; ++k) {
      knots[k].via = count_of(springs);
      springs.push_back({below(k), k, below(3) - 1, 1 + below(5), 1 + below(5)});
      if (k > 1) springs.push_back({1 + below(k - 1), k, 1 + below(2), below(3), kRigid});
    }
    std::int64_t least_cost = INT64_MAX;
    std::vector<int> x(kKnots);
    for (int code = 0; code < kPlaces * kPlaces * kPlaces * kPlaces; ++code) {
      for (int k = 1, rest = code; k < kKnots; ++k, rest /= kPlaces) x[k] = rest % kPlaces - kPlaces / 2;
      least_cost = std::min(least_cost, cost_of(springs, x));
    }
    const SpringSystem system{knots.data(), kKnots, springs.data(), count_of(springs)};
    ASSERT_TRUE(system.relax(10'000)) << "seed " << seed;
    std::ranges::transform(knots, x.begin(), &Knot::x);
    EXPECT_EQ(cost_of(springs, x), least_cost) << "seed " << seed;
    system.approximate();
    std::ranges::transform(knots, x.begin(), &Knot::x);
    EXPECT_LT(cost_of(springs, x), kRigid) << "seed " << seed;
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
  const Ranking ranking = rank_nodes(input, degrees, Effort::kFast);
  Layering layering = assign_layers(ranking);
  fold(input, degrees, ranking, folding, layering);
  const std::vector<int> firsts = ColumnPlanner(input, degrees, layering).cut(columns);
  return make_plan(input, degrees, make_chart(input, degrees, layering, firsts, 0), Effort::kNormal);
}

Grid grid_of(const Plan& plan) {
  const Lattice& lattice = plan.lattice;
  return {plan.chart.layer_count,
          lattice.first_item.data(),
          lattice.trait.data(),
          lattice.block_of.data(),
          plan.chart.blocks.data(),
          {lattice.first_tie[kAbove].data(), lattice.first_tie[kBelow].data()},
          {lattice.ties[kAbove].data(), lattice.ties[kBelow].data()}};
}

std::vector<int> inverse(const std::vector<int>& item_in) {
  std::vector<int> slot_of(item_in.size());
  for (int slot = 0; slot < count_of(item_in); ++slot) slot_of[item_in[slot]] = slot;
  return slot_of;
}

std::int64_t naive_crossings(const Grid& grid, const std::vector<int>& slot_of, int layer) {
  std::vector<std::pair<int, int>> links;
  for (int item = grid.first_item[layer]; item < grid.first_item[layer + 1]; ++item)
    for (int t = grid.first_tie[kBelow][item]; t < grid.first_tie[kBelow][item + 1]; ++t)
      links.emplace_back(slot_of[item], slot_of[grid.ties[kBelow][t].other]);
  std::int64_t crossings = 0;
  for (const auto& a : links)
    for (const auto& b : links) crossings += a.first < b.first && a.second > b.second;
  return crossings;
}

TEST(Plan, LongEdgesCostLinearRoom) {
  const LayoutInput input = test::training_step(5000, true);
  EXPECT_LT(plan_of(input, Choice::kOff, 1).lattice.trait.size(), 8 * input.tail.size());
}

TEST(Order, CountsCrossingsLikeTheNaiveMethod) {
  const Plan plan = plan_of(test::training_step(200), Choice::kOff, 1);
  const Grid grid = grid_of(plan);
  std::vector<int> item_in(plan.lattice.trait.size()), counters(item_in.size()),
      sorted(plan.ordering.largest.links);
  std::iota(item_in.begin(), item_in.end(), 0);
  std::mt19937 random(1);
  for (int l = 0; l < grid.layer_count; ++l)
    std::shuffle(item_in.begin() + grid.first_item[l], item_in.begin() + grid.first_item[l + 1], random);
  std::vector<int> slot_of = inverse(item_in);
  int counted_by_tree = 0;
  for (int l = 0; l + 1 < grid.layer_count; l += 3) {
    counted_by_tree += grid.first_link(l + 1) - grid.first_link(l) > kFewLinks;
    ASSERT_EQ(
        count_crossings(grid, {{item_in.data()}, {slot_of.data()}}, l, {counters.data()}, sorted.data()),
        naive_crossings(grid, slot_of, l));
  }
  EXPECT_GT(counted_by_tree, 0);
}

TEST(Order, StripsAreEqualUntilOneLinkOrSlotDiffers) {
  Plan plan = plan_of(test::chain(20'000), Choice::kOff, 1);
  const Grid grid = grid_of(plan);
  const std::vector<Strip>& strips = plan.ordering.rounds.front();
  std::vector<int> item_in(plan.lattice.trait.size());
  std::iota(item_in.begin(), item_in.end(), 0);
  const auto models = [&] {
    std::vector<int> all = find_equal_strips(grid, item_in.data(), strips);
    all.resize(6);
    return all;
  };
  EXPECT_EQ(models(), (std::vector{0, 1, 1, 1, 1, 1}));
  ++plan.lattice.ties[kBelow][grid.first_link(strips[2].first + 9)].pull;
  --item_in[grid.first_item[strips[4].first + 9]];
  EXPECT_EQ(models(), (std::vector{0, 1, 2, 1, 4, 1}));
}

TEST(Order, LowersCrossingsAndKeepsFixedEndsAndHalves) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    LayoutInput input = test::random_dag(300, seed);
    if (seed % 2 == 1) test::add_scopes(input, 2, 6, seed);
    const Plan plan = plan_of(input, seed % 4 < 2 ? Choice::kOn : Choice::kOff, 1);
    const Grid grid = grid_of(plan);
    std::vector<int> item_in(plan.lattice.trait.size());
    std::iota(item_in.begin(), item_in.end(), 0);
    const auto crossings = [&] {
      const std::vector<int> slot_of = inverse(item_in);
      std::int64_t sum = 0;
      for (int l = 0; l + 1 < grid.layer_count; ++l) sum += naive_crossings(grid, slot_of, l);
      return sum;
    };
    const std::int64_t before = crossings();
    const Strip strip{2, grid.layer_count - 3, true, true};
    std::vector<std::int64_t> cost(grid.layer_count);
    const OrderStrip ordering{grid, &strip, plan.ordering.largest, item_in.data(), cost.data(), 1, 4, 2,
                              0,    seed,   plan.chart.folded,     false};
    Scratch need;
    ordering.carve(need);
    std::vector<char> memory(need.used);
    ordering(0, {memory.data()});

    EXPECT_LT(crossings(), before) << "seed " << seed;
    for (int l = 0; l < grid.layer_count; ++l) {
      bool right_half = false;
      for (int slot = grid.first_item[l]; slot < grid.first_item[l + 1]; ++slot) {
        ASSERT_TRUE(item_in[slot] == slot || (l > strip.first && l < strip.last)) << "seed " << seed;
        ASSERT_FALSE(right_half && grid.trait[item_in[slot]].side() == Side::kLeft) << "seed " << seed;
        right_half |= grid.trait[item_in[slot]].side() == Side::kRight;
      }
    }
  }
}

}  // namespace
}  // namespace opweave::layered
