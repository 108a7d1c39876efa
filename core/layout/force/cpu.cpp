// The force layout on the host's threads. Its repulsion is the twin of the kernel in cuda/force.cu.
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

constexpr int kMovedTogether = 256;

// The twin of Move::operator(), with a lane for each node.
OPWEAVE_SIMD_CLONES void move_together(const Move move, int first, int count) {
  alignas(64) float x[kMovedTogether], y[kMovedTogether], guide_x[kMovedTogether], guide_y[kMovedTogether];
  for (int i = 0; i < count; ++i) {
    x[i] = move.position[first + i].x;
    y[i] = move.position[first + i].y;
    guide_x[i] = guide_y[i] = 0;
  }
  const float hop_length = move.hop_length;
  for (int k = 0; k < move.network.landmark_count; ++k) {
    const Vector landmark = move.position[move.network.landmarks[k]];
    const float* const hops = move.network.hops_to(k) + first;
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      const Vector guide = guidance({x[i] - landmark.x, y[i] - landmark.y}, hops[i] * hop_length);
      guide_x[i] += guide.x;
      guide_y[i] += guide.y;
    }
  }
  for (int i = 0; i < count; ++i) move.step_with(first + i, {guide_x[i], guide_y[i]});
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
  Chunks{move.network.size, kMovedTogether}.for_each(
      [&](int /*chunk*/, int first, int end) { move_together(move, first, end - first); });
}

void repel(CpuMachine& /*machine*/, const Repulsion& repulsion) {
  constexpr int kTilesInTask = 4;
  for_each_index(
      repulsion.tree.tiles(), [&](int tile) { repel_tile(repulsion, tile); }, kTilesInTask);
}

std::vector<Vector> run_on_cpu(const Job& job) {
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
