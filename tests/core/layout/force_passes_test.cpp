// The passes of the force layout, each against a plain serial reference.
#include <tbb/global_control.h>

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/layout/cpu_machine.h"
#include "core/layout/force/coarsening.h"
#include "core/layout/force/cpu_moves.h"
#include "core/layout/force/landmarks.h"
#include "core/layout/force/overlaps.h"
#include "tests/core/layout/force_samples.h"

namespace opweave::test {
namespace {

using force::Bond;
using force::Network;

struct Levels {
  explicit Levels(const ForceSample& sample) {
    force::SortRoom room(machine, sample.nodes + 2 * sample.arcs.size());
    Network finest = make_network(machine, room, sample.nodes, sample.arcs, sample.pins);
    add_landmarks(machine, finest);
    all = coarsen(machine, room, finest, 0, 1);
  }

  CpuMachine machine;
  std::vector<Network> all;
};

// Per pair of nodes: the weight, and its onward part.
using BondSums = std::map<std::pair<int, int>, std::pair<double, double>>;

void add_bond(BondSums& sums, int node, int other, double weight, double onward) {
  if (node == other) return;
  sums[{node, other}].first += weight;
  sums[{node, other}].second += onward;
}

void expect_bonds(const Network& network, const BondSums& sums) {
  ASSERT_EQ(network.bond_count, sums.size());
  ASSERT_EQ(network.first_bond[0], 0);
  ASSERT_EQ(network.first_bond[network.size], network.bond_count);
  int b = 0;
  for (const auto& [ends, sum] : sums) {
    const Bond& bond = network.bonds[b];
    ASSERT_EQ(std::pair(bond.node, bond.other), ends);
    ASSERT_TRUE(network.first_bond[bond.node] <= b && b < network.first_bond[bond.node + 1]);
    ASSERT_NEAR(bond.weight, sum.first, 1e-5 * sum.first);
    ASSERT_NEAR(bond.onward, sum.second, 1e-5 * sum.first);
    ++b;
  }
}

TEST(ShortKeys, AreSortedStably) {
  std::mt19937 random(1);
  for (const auto& [count, bits] : {std::pair{0, 5}, {1, 1}, {50, 32}, {3000, 11}, {20'000, 23}}) {
    std::vector<std::uint64_t> keys, spare(count);
    for (int i = 0; i < count; ++i) keys.push_back(make_key(random() >> (32 - bits), count - i));
    std::vector<std::uint64_t> expected = keys;
    std::ranges::stable_sort(expected, {}, [](std::uint64_t key) { return key >> 32U; });
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(),
                           CpuMachine::sort(keys.data(), spare.data(), count, bits)))
        << count;
  }
}

TEST(ForceNetwork, MergesParallelArcsAndWeakensHubs) {
  for (const ForceSample& sample : force_samples()) {
    SCOPED_TRACE(sample.name);
    std::vector<int> degree(sample.nodes);
    for (const force::Arc& arc : sample.arcs) ++degree[arc.tail], ++degree[arc.head];
    BondSums sums;
    for (const auto [tail, head, full] : sample.arcs) {
      const double weight = full * std::pow(256.0 / std::max({degree[tail], degree[head], 256}), 1.0 / 8);
      add_bond(sums, tail, head, weight, weight);
      add_bond(sums, head, tail, weight, -weight);
    }
    expect_bonds(Levels(sample).all.front(), sums);
  }
}

TEST(ForceNetwork, KnowsEachLandmarksDistancesUpToALimit) {
  for (const ForceSample& sample : force_samples()) {
    const Levels levels(sample);
    const Network& network = levels.all.front();
    for (int k = 0; k < network.landmark_count; k += 5) {
      std::vector<int> edges(sample.nodes, kNone), queue{network.landmarks[k].node};
      edges[queue[0]] = 0;
      double sum = 0;
      for (std::size_t i = 0; i < queue.size(); sum += edges[queue[i++]])
        for (int b = network.first_bond[queue[i]]; b < network.first_bond[queue[i] + 1]; ++b)
          if (const int other = network.bonds[b].other; edges[other] == kNone)
            edges[other] = edges[queue[i]] + 1, queue.push_back(other);
      const int furthest = static_cast<int>(9 * sum / (5.0 * count_of(queue))) + 2;
      for (int v = 0; v < sample.nodes; ++v)
        ASSERT_NEAR(network.hops_to(k)[v] * network.landmarks[k].unit, std::clamp(edges[v], 0, furthest),
                    0.01)
            << sample.name;
    }
  }
}

TEST(Coarsening, ContractsSmallClustersAndKeepsPinsApart) {
  for (const ForceSample& sample : force_samples()) {
    SCOPED_TRACE(sample.name);
    const Levels levels(sample);
    EXPECT_EQ(levels.all.back().parent, nullptr);
    EXPECT_TRUE(!sample.pins.empty() || levels.all.back().size <= 4) << levels.all.back().size;
    for (std::size_t i = 1; i < levels.all.size(); ++i) {
      const Network &fine = levels.all[i - 1], &coarse = levels.all[i];
      std::vector<int> members(coarse.size), pins(coarse.size);
      std::vector<double> mass(coarse.size), hops(coarse.size);
      for (int v = 0; v < fine.size; ++v) {
        const int cluster = fine.parent[v];
        ++members.at(cluster);
        pins[cluster] += fine.is_pinned(v);
        mass[cluster] += fine.mass[v];
        hops[cluster] += fine.mass[v] * fine.hops_to(1)[v];
        ASSERT_TRUE(!fine.is_pinned(v) || coarse.pins[cluster].at.x == fine.pins[v].at.x);
      }
      for (int cluster = 0; cluster < coarse.size; ++cluster) {
        ASSERT_TRUE(members[cluster] >= 1 && members[cluster] <= 6) << members[cluster];
        ASSERT_EQ(pins[cluster], coarse.is_pinned(cluster));
        ASSERT_EQ(coarse.mass[cluster], mass[cluster]);
        ASSERT_NEAR(coarse.hops_to(1)[cluster], hops[cluster] / mass[cluster], 1);
      }
      BondSums sums;
      for (const Bond& bond : std::span(fine.bonds, fine.bond_count))
        add_bond(sums, fine.parent[bond.node], fine.parent[bond.other], bond.weight, bond.onward);
      expect_bonds(coarse, sums);
    }
  }
}

TEST(ForceStep, HasTheSameBitsInSimdLanesAsRowByRow) {
  std::mt19937 random(2);
  std::normal_distribution<float> normal(0, 3);
  for (const ForceSample& sample : force_samples()) {
    const Levels levels(sample);
    for (const Network& network : levels.all) {
      std::vector<Vector> position(network.size), push(network.size), velocity(network.size);
      for (std::vector<Vector>* values : {&position, &push, &velocity})
        for (Vector& value : *values) value = {normal(random), normal(random)};
      std::vector<Vector> by_rows(network.size), by_lanes(network.size), other_velocity = velocity;
      force::Move move{network,
                       {0.3F, 0},
                       position.data(),
                       push.data(),
                       velocity.data(),
                       by_rows.data(),
                       0.8F,
                       0.6F,
                       5,
                       0.5F,
                       1,
                       1,
                       3};
      CpuMachine::for_each_row(network.size, network.first_bond, move);
      move.velocity = other_velocity.data();
      move.moved = by_lanes.data();
      force::SlicedBonds(network).run(move);
      ASSERT_TRUE(same_bits(by_rows, by_lanes)) << sample.name << ", level " << network.level;
      ASSERT_TRUE(same_bits(velocity, other_velocity)) << sample.name;
    }
  }
}

TEST(Repulsion, StaysFiniteInAHeapWithFarOutliers) {
  std::vector<Vector> position(3000, Vector{1, 1});
  for (int v = 0; v < 3000; v += 100) position[v] = {static_cast<float>(v) * 300, -1e5F};
  position[1] = {3, 1};
  const std::vector<Vector> push = force::approximate_repulsion(position, 1, 1.2F);
  EXPECT_TRUE(std::ranges::all_of(push, [](Vector p) { return std::isfinite(p.x + p.y); }));
  // Its tile has outliers too, and so sees the heap blurred. The exact push is 238.
  EXPECT_TRUE(push[1].x > 0 && push[1].x < 260) << push[1].x;
}

TEST(ForceLevels, TheCpuStopsWhereItIsToldToHandOver) {
  const ForceSample sample = force_samples()[1];
  force::Job job = sample.job();
  job.fewest_on_device = 100;
  std::vector<int> asked;
  const force::Settled settled = run_on_cpu(job, [&](int level) { return asked.push_back(level), true; });
  EXPECT_EQ(asked, std::vector{0});
  EXPECT_EQ(settled.level, 1);
  EXPECT_LT(settled.position.size(), 100);
}

TEST(Separation, LeavesOnlyPinnedNodesOverlappingAtAnyThreadCount) {
  for (const int nodes : {500, force::kFewestOnDevice}) {
    const CrowdSample sample(nodes, nodes);
    const std::vector<Point> centre = separate_on_cpu(sample.crowding());
    std::vector<int> by_x(nodes);
    std::iota(by_x.begin(), by_x.end(), 0);
    std::ranges::sort(by_x, {}, [&](int v) { return centre[v].x; });
    int unmoved = 0;
    for (int i = 0; i < nodes; ++i) {
      const int a = by_x[i];
      unmoved += centre[a] == sample.centre[a];
      ASSERT_TRUE(!sample.pinned[a] || centre[a] == sample.centre[a]);
      for (int k = i + 1; k < nodes && centre[by_x[k]].x - centre[a].x < 9000; ++k) {
        const int b = by_x[k];
        ASSERT_TRUE((sample.pinned[a] && sample.pinned[b]) ||
                    2 * (centre[b].x - centre[a].x) >= sample.size[a].width + sample.size[b].width ||
                    2 * std::abs(centre[b].y - centre[a].y) >= sample.size[a].height + sample.size[b].height)
            << a << " and " << b << " of " << nodes;
      }
    }
    EXPECT_GT(unmoved, nodes * 2 / 3);
    const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
    EXPECT_EQ(separate_on_cpu(sample.crowding()), centre);
  }
}

TEST(Separation, RefusesToPushNodesBeyondTheCoordinates) {
  for (const int nodes : {100, force::kFewestOnDevice}) {
    CrowdSample sample(nodes, 1);
    std::fill_n(sample.centre.begin(), 50, Point{force::kFurthestCentre, force::kFurthestCentre});
    EXPECT_THROW(separate_on_cpu(sample.crowding()), InputError) << nodes;
  }
}

}  // namespace
}  // namespace opweave::test
