// The force layout on the host's threads. Its hot passes are SIMD twins of those that the device runs.
#include <utility>

#include "core/layout/cpu_machine.h"
#include "core/layout/force/simulation.h"

// The loader picks the widest version that the processor has. All give the same bits.
#if !defined(__x86_64__) || !defined(__gnu_linux__)
#define OPWEAVE_SIMD_CLONES [[gnu::flatten]]
#elif defined(__clang__)  // It refuses to flatten a function that has clones.
#define OPWEAVE_SIMD_CLONES __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define OPWEAVE_SIMD_CLONES __attribute__((flatten, target_clones("avx512f", "avx2", "default")))
#endif

namespace opweave::force {
namespace {

struct alignas(64) Lanes {
  float x[kTile], y[kTile], push_x[kTile], push_y[kTile];
};

OPWEAVE_SIMD_CLONES void add_pushes(float softness, const Cell* sources, int count, Lanes& __restrict lanes) {
  for (int s = 0; s < count; ++s) {
    const Cell source = sources[s];
#pragma omp simd
    for (int lane = 0; lane < kTile; ++lane) {
      const Vector push = push_from(source, {lanes.x[lane], lanes.y[lane]}, softness);
      lanes.push_x[lane] += push.x;
      lanes.push_y[lane] += push.y;
    }
  }
}

void repel_tile(const Repulsion& repulsion, int tile) {
  constexpr int kBatch = 128;
  const Tree& tree = repulsion.tree;
  const int first = tile * kTile, bodies = std::min(kTile, tree.count(0) - first);
  Lanes lanes{};
  for (int lane = 0; lane < bodies; ++lane) {
    lanes.x[lane] = tree.cells[first + lane].at.x;
    lanes.y[lane] = tree.cells[first + lane].at.y;
  }
  Cell sources[kBatch];
  int count = 0;
  tree.walk(tile, [&](const Cell& cell) {
    sources[count++] = cell;
    if (count == kBatch) add_pushes(repulsion.softness, sources, std::exchange(count, 0), lanes);
  });
  add_pushes(repulsion.softness, sources, count, lanes);
  for (int lane = 0; lane < bodies; ++lane)
    repulsion.push[node_of(repulsion.sorted[first + lane])] = {lanes.push_x[lane], lanes.push_y[lane]};
}

constexpr int kTogether = 256;

// Sums term(apart, hops) over the landmarks, with a lane for each node, and calls finish(node, sum).
template <class Term, class Finish>
[[gnu::always_inline]] inline void sum_over_landmarks(const NetworkView& network, const Vector* position,
                                                      int first, int count, Term term, Finish finish) {
  alignas(64) float x[kTogether], y[kTogether], sum_x[kTogether], sum_y[kTogether];
  for (int i = 0; i < count; ++i) {
    x[i] = position[first + i].x;
    y[i] = position[first + i].y;
    sum_x[i] = sum_y[i] = 0;
  }
  for (int k = 0; k < network.landmark_count; ++k) {
    const Vector landmark = position[network.landmarks[k]];
    const float* const hops = network.hops_to(k) + first;
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      const Vector value = term(Vector{x[i] - landmark.x, y[i] - landmark.y}, hops[i]);
      sum_x[i] += value.x;
      sum_y[i] += value.y;
    }
  }
  for (int i = 0; i < count; ++i) finish(first + i, Vector{sum_x[i], sum_y[i]});
}

OPWEAVE_SIMD_CLONES void move_together(const Move move, int first, int count) {
  sum_over_landmarks(
      move.network, move.position, first, count,
      [hop_length = move.hop_length](Vector apart, float hops) { return guidance(apart, hops * hop_length); },
      [&](int v, Vector guide) { move.step_with(v, guide); });
}

OPWEAVE_SIMD_CLONES Summary summarise_together(const Summarise summing, int first, int count) {
  Summary sum;
  sum_over_landmarks(
      summing.network, summing.position, first, count,
      [](Vector apart, float hops) { return Summarise::survey(apart, hops); },
      [&](int v, Vector distances) { sum = sum + summing.sum_with(v, distances); });
  return sum;
}

// A lane for each bond. The sum keeps its order.
OPWEAVE_SIMD_CLONES void pull_together(const PullSheaf pulling, int first, int end) {
  for (const auto [number, node] : std::span(pulling.list + first, pulling.list + end)) {
    const Bond* const bonds = pulling.network.bonds + std::ptrdiff_t{number} * kSheaf;
    alignas(64) float x[kSheaf], y[kSheaf], length[kSheaf], firmness[kSheaf];
    for (int k = 0; k < kSheaf; ++k) {
      const Vector apart = pulling.position[bonds[k].other] - pulling.position[node];
      x[k] = apart.x;
      y[k] = apart.y;
    }
#pragma omp simd
    for (int k = 0; k < kSheaf; ++k) firmness[k] = bond_stiffness(length[k] = Vector{x[k], y[k]}.length());
    Pull sum;
    for (int k = 0; k < kSheaf; ++k)
      sum = sum + pulling.network.pull_of(bonds[k], {x[k], y[k]}, length[k], firmness[k]);
    pulling.network.sheaves[number] = sum;
  }
}

OPWEAVE_SIMD_CLONES void key_together(const KeyOnCurve keying, int first, int end) {
#pragma omp simd
  for (int v = first; v < end; ++v) keying(v);
}

}  // namespace

void key_nodes(CpuMachine& /*machine*/, int nodes, const KeyOnCurve& keying) {
  Chunks{nodes}.for_each([&](int /*chunk*/, int first, int end) { key_together(keying, first, end); });
}

void move_nodes(CpuMachine& /*machine*/, const Move& move) {
  Chunks{move.network.size, kTogether}.for_each(
      [&](int /*chunk*/, int first, int end) { move_together(move, first, end - first); });
}

void pull_sheaves(CpuMachine& /*machine*/, int count, const PullSheaf& pulling) {
  Chunks{count, kTogether}.for_each(
      [&](int /*chunk*/, int first, int end) { pull_together(pulling, first, end); });
}

Summary summarise(CpuMachine& /*machine*/, const Summarise& summing) {
  const int nodes = summing.network.size;
  return sum_of(
      Chunks{nodes, kTogether}.count(),
      [&](int chunk) {
        return summarise_together(summing, chunk * kTogether, std::min(kTogether, nodes - chunk * kTogether));
      },
      1);
}

void repel(CpuMachine& /*machine*/, const Repulsion& repulsion) {
  constexpr int kTilesInTask = 4;
  for_each_index(
      repulsion.tree.tiles(), [&](int tile) { repel_tile(repulsion, tile); }, kTilesInTask);
}

std::vector<Vector> run_on_cpu(const Job& job) {
  const DeviceWork work;
  CpuMachine machine;
  return Simulation(machine, job).run();
}

std::vector<Vector> approximate_repulsion(const std::vector<Vector>& position, float softness) {
  CpuMachine machine;
  const int nodes = count_of(position);
  Summary bounds;
  for (const Vector at : position) bounds = bounds + Summary{at, at};
  Repeller repeller(machine, nodes);
  repeller.sort(position.data(), nodes, bounds);
  std::vector<Vector> push(nodes);
  repeller.push(position.data(), std::vector<float>(nodes, 1).data(), nodes, softness, push.data());
  return push;
}

}  // namespace opweave::force
