// The force layout on the host's threads. Its hot passes are SIMD twins of those that the device runs.
#include <cstring>
#include <utility>

#include "core/layout/cpu_machine.h"
#include "core/layout/force/cpu_moves.h"
#include "core/layout/force/simulation.h"
#include "core/layout/simd.h"

namespace opweave::force {
namespace {

// A tile takes what is left of each tier's cells, and the bodies of the leaves that it opens.
constexpr int kMostSources = (kMostTiers * kFanOut + kLeaf) * kMostOpened;

// Lists the cells that push a tile, and returns their number.
[[gnu::always_inline]] inline int list_sources(const Repulsion& repulsion, int tile,
                                               Source* __restrict sources) {
  const Tree& tree = repulsion.tree;
  const Outlook outlook = repulsion.outlook(tile);
  int lists[2][kMostOpened + 1];
  int *parents = lists[0], *opened = lists[1], parent_count = 1, count = 0;
  parents[0] = 0;
  for (int tier = tree.tiers - 1; tier > 0; --tier, std::swap(parents, opened)) {
    const Cell* const cells = tree.cells + tree.first[tier];
    const int present = tree.count(tier);
    int opened_count = 0;
    for (const int parent : std::span(parents, parent_count)) {
      // The last cell's missing children are read from the next tier or from the tree's padding, and ignored.
      const Cell* const children = cells + parent * kFanOut;
      float softness[kFanOut];
      int opens[kFanOut];
#pragma omp simd simdlen(kFanOut)
      for (int k = 0; k < kFanOut; ++k) {
        const Cell cell{{children[k].at.x, children[k].at.y}, children[k].mass, children[k].radius};
        opens[k] = outlook.would_open(cell);
        softness[k] = outlook.source(cell).softness;
      }
      const auto take = [&](int k) {
        std::memcpy(&sources[count], &children[k], sizeof(Source));
        sources[count].softness = softness[k];
        opened[opened_count] = parent * kFanOut + k;
        count += 1 - opens[k];
        opened_count += opens[k];
      };
      if (parent * kFanOut + kFanOut <= present && opened_count + kFanOut <= kMostOpened) {
        for (int k = 0; k < kFanOut; ++k) take(k);
        continue;
      }
      for (int k = 0; k < std::min(kFanOut, present - parent * kFanOut); ++k) {
        opens[k] &= opened_count < kMostOpened;
        take(k);
      }
    }
    parent_count = opened_count;
  }
  for (const int leaf : std::span(parents, parent_count)) {
    for (int k = 0; k < kLeaf; ++k) sources[count + k] = outlook.body(tree.cells[leaf * kLeaf + k]);
    count += std::min(kLeaf, tree.count(0) - leaf * kLeaf);
  }
  return count;
}

OPWEAVE_SIMD_CLONES void repel_tile(const Repulsion& repulsion, int tile) {
  const Tree& tree = repulsion.tree;
  Source sources[kMostSources];
  const int count = list_sources(repulsion, tile, sources);
  const int first = tile * kTile, bodies = std::min(kTile, tree.count(0) - first);
  alignas(64) float x[kTile] = {}, y[kTile] = {}, push_x[kTile] = {}, push_y[kTile] = {};
  for (int lane = 0; lane < bodies; ++lane) {
    x[lane] = tree.cells[first + lane].at.x;
    y[lane] = tree.cells[first + lane].at.y;
  }
  for (int s = 0; s < count; ++s) {
    const Source source = sources[s];
#pragma omp simd
    for (int lane = 0; lane < kTile; ++lane) {
      const Vector push = source.push_at({x[lane], y[lane]});
      push_x[lane] += push.x;
      push_y[lane] += push.y;
    }
  }
  for (int lane = 0; lane < bodies; ++lane)
    repulsion.push[low_half(repulsion.sorted[first + lane])] = {push_x[lane], push_y[lane]};
}

OPWEAVE_SIMD_CLONES void key_together(const KeyOnCurve keying, int first, int end) {
#pragma omp simd
  for (int v = first; v < end; ++v) keying(v);
}

}  // namespace

void measure_hops(CpuMachine& /*machine*/, const Network& network) {
  const Array<int> others = tabulate(network.bond_count, [&](int b) { return network.bonds[b].other; });
  const auto search = [&](int k) {
    const int* const first_bond = network.first_bond;
    Array<int> edges(network.size, kNone), queue(network.size + 1);
    edges[queue[0] = network.landmarks[k].node] = 0;
    int reached = 1;
    std::int64_t sum = 0;
    for (int i = 0, depth = 0, deeper = 1; i < reached; ++i) {
      if (i == deeper) ++depth, deeper = reached;
      constexpr int kAhead = 8;
      __builtin_prefetch(&first_bond[queue[std::min(i + 2 * kAhead, reached - 1)]]);
      __builtin_prefetch(others.data() + first_bond[queue[std::min(i + kAhead, reached - 1)]]);
      const int v = queue[i], further = depth + 1;
      sum += depth;
      for (int b = first_bond[v], end = first_bond[v + 1]; b < end; ++b) {
        // As an unsigned number, kNone is the greatest.
        const int other = queue[reached] = others[b], known = edges[other];
        edges[other] = static_cast<int>(std::min<unsigned>(known, further));
        reached += known == kNone;
      }
    }
    const HopScale scale(sum, reached);
    network.landmarks[k].unit = scale.unit();
    std::ranges::transform(edges, network.hops_to(k), scale);
  };
  for_each_index(network.landmark_count, search, coarse_grain(network.size + network.bond_count));
}

void key_nodes(CpuMachine& /*machine*/, int nodes, const KeyOnCurve& keying) {
  Chunks{nodes}.for_each([&](int /*chunk*/, int first, int end) { key_together(keying, first, end); });
}

void fit_tree(CpuMachine& /*machine*/, const TreeFitting& fitting, int* /*arrivals*/) {
  constexpr int kBranchesInTask = 2;
  for_each_index(
      fitting.branches(), [&](int branch) { fitting.fit_branch(branch, 0, 1, [] {}); }, kBranchesInTask);
  fitting.fit_crown(0, 1, [] {});
}

void repel(CpuMachine& /*machine*/, const Repulsion& repulsion) {
  constexpr int kTilesInTask = 8;
  for_each_index(
      repulsion.tree.tiles(), [&](int tile) { repel_tile(repulsion, tile); }, kTilesInTask);
}

SlicedBonds prepare_moves(CpuMachine& /*machine*/, const Network& network) { return SlicedBonds(network); }

Settled run_on_cpu(const Job& job, const HandsOver& hands_over) {
  const DeviceWork work;
  CpuMachine machine;
  Finest finest(machine, job);
  Simulation simulation(machine, finest.room, job, finest.network, 0);
  while (!simulation.is_done()) {
    const Network& next = simulation.next_level();
    if (hands_over && next.size >= job.fewest_on_device && hands_over(next.level)) break;
    simulation.settle_next_level();
  }
  return simulation.last_settled();
}

Settled settle_small_level(const Job& job, const Network& network) {
  CpuMachine machine;
  SortRoom room(machine, std::max(network.size, network.bond_count));
  Simulation simulation(machine, room, job, network, 0);
  while (!simulation.is_done()) simulation.settle_next_level();
  return simulation.last_settled();
}

std::vector<Vector> approximate_repulsion(const std::vector<Vector>& position, float softness,
                                          float clearance) {
  CpuMachine machine;
  const int nodes = count_of(position);
  Summary bounds;
  for (const Vector at : position) bounds = bounds + Summary{at, at};
  SortRoom room(machine, nodes);
  Repeller repeller(machine, room, nodes);
  repeller.sort(position.data(), nodes, bounds, softness);
  std::vector<Vector> push(nodes);
  repeller.push(position.data(), std::vector<float>(nodes, 1).data(), nodes, softness, clearance,
                push.data());
  return push;
}

}  // namespace opweave::force
