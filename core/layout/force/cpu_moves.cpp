#include "core/layout/force/cpu_moves.h"

#include <array>

#include "core/layout/rows.h"
#include "core/layout/simd.h"

namespace opweave::force {
namespace {

constexpr int kWidth = SlicedBonds::kWidth, kBatch = SlicedBonds::kBatch;
using Batch = SlicedBonds::Batch;
using Column = SlicedBonds::Column;
using Slice = SlicedBonds::Slice;

// The bonds first, first + stride and so on, before the end of that node's.
struct Lane {
  int node, first;
};

// The first of `lanes` has the most bonds.
void add_slice(const Network& network, std::span<const Lane> lanes, int stride, Batch& batch) {
  Slice& slice = batch.slices.emplace_back();
  slice.columns = (network.first_bond[lanes[0].node + 1] - lanes[0].first + stride - 1) / stride;
  batch.columns.resize(batch.columns.size() + slice.columns);
  Column* const columns = batch.columns.data() + batch.columns.size() - slice.columns;
  for (int i = 0; i < kWidth; ++i) {
    const Lane lane = lanes[i < count_of(lanes) ? i : 0];
    const int end = i < count_of(lanes) ? network.first_bond[lane.node + 1] : 0;
    slice.node[i] = lane.node;
    for (int k = 0, b = lane.first; k < slice.columns; ++k, b += stride) {
      const Bond bond = b < end ? network.bonds[b] : Bond{lane.node, lane.node, 0, 0};
      columns[k].other[i] = bond.other;
      columns[k].weight[i] = bond.weight;
      columns[k].onward[i] = bond.onward;
    }
  }
}

void add_slices(const Network& network, std::span<const Lane> lanes, int stride, Batch& batch) {
  for (int i = 0; i < count_of(lanes); i += kWidth)
    add_slice(network, lanes.subspan(i, std::min(kWidth, count_of(lanes) - i)), stride, batch);
}

int degree_of(const Network& network, int v) { return network.first_bond[v + 1] - network.first_bond[v]; }

Batch slice_batch(const Network& network, int first, int end) {
  Batch batch;
  batch.columns.reserve((network.first_bond[end] - network.first_bond[first]) / kWidth + kLongestShortRow);
  std::array<int, kLongestShortRow + 1> place{};
  for (int v = first; v < end; ++v)
    degree_of(network, v) <= kLongestShortRow ? void(++place[degree_of(network, v)])
                                              : batch.long_rows.push_back(v);
  for (int degree = kLongestShortRow; degree >= 0; --degree)
    batch.short_rows += std::exchange(place[degree], batch.short_rows);
  Lane lanes[std::max(kBatch, kRowLanes)];
  for (int v = first; v < end; ++v)
    if (degree_of(network, v) <= kLongestShortRow)
      lanes[place[degree_of(network, v)]++] = {v, network.first_bond[v]};
  add_slices(network, std::span(lanes, batch.short_rows), 1, batch);
  for (const int v : batch.long_rows) {
    const int count = std::min(degree_of(network, v), kRowLanes);
    for (int i = 0; i < count; ++i) lanes[i] = {v, network.first_bond[v] + i};
    add_slices(network, std::span(lanes, count), kRowLanes, batch);
  }
  return batch;
}

// Those on the nodes of a batch, or those of the lanes of a row.
struct alignas(64) Pulls {
  static constexpr int kCount = std::max(kBatch, kRowLanes);
  float x[kCount], y[kCount], stiffness[kCount];

  [[nodiscard]] Pull operator[](int i) const { return {{x[i], y[i]}, stiffness[i]}; }
  void set(int i, Pull pull) { x[i] = pull.force.x, y[i] = pull.force.y, stiffness[i] = pull.stiffness; }
};

// Sums the next slices into that many of `sums`, and advances `slice` and `column` past them.
[[gnu::always_inline]] inline void sum_lanes(const Move& move, int lanes, const Slice*& slice,
                                             const Column*& column, Pulls& __restrict sums) {
  // Gathering well ahead of the arithmetic keeps wide loads from waiting for narrow stores.
  constexpr int kAhead = 8;
  for (int first = 0; first < lanes; first += kWidth, ++slice) {
    alignas(64) Vector own[kWidth], other[kAhead][kWidth];
    for (int i = 0; i < kWidth; ++i) {
      own[i] = move.position[slice->node[i]];
      sums.set(first + i, {});
    }
    for (int left = slice->columns; left > 0; left -= kAhead) {
      const int count = std::min(left, kAhead);
      for (int k = 0; k < count; ++k)
        for (int i = 0; i < kWidth; ++i) other[k][i] = move.position[column[k].other[i]];
      for (int k = 0; k < count; ++k, ++column) {
#pragma omp simd
        for (int i = 0; i < kWidth; ++i) {
          const Pull pull = move.pull_of({other[k][i].x - own[i].x, other[k][i].y - own[i].y},
                                         column->weight[i], column->onward[i]);
          sums.x[first + i] += pull.force.x;
          sums.y[first + i] += pull.force.y;
          sums.stiffness[first + i] += pull.stiffness;
        }
      }
    }
  }
}

[[gnu::always_inline]] inline void sum_pulls(const Move& move, const Batch& batch, int first,
                                             Pulls& __restrict pulls) {
  const Slice* slice = batch.slices.data();
  const Column* column = batch.columns.data();
  Pulls lanes;
  sum_lanes(move, batch.short_rows, slice, column, lanes);
  for (unsigned i = 0; i < batch.short_rows; ++i)
    pulls.set(batch.slices[i / kWidth].node[i % kWidth] - first, lanes[i]);
  for (const int v : batch.long_rows) {
    const int count = std::min(degree_of(move.network, v), kRowLanes);
    sum_lanes(move, count, slice, column, lanes);
    fold_lanes(count, [&](int to, int from) { lanes.set(to, lanes[to] + lanes[from]); });
    pulls.set(v - first, lanes[0]);
  }
}

OPWEAVE_SIMD_CLONES void move_batch(const Move move, const Batch& batch, int first, int count) {
  const Network& network = move.network;
  Pulls pulls;
  sum_pulls(move, batch, first, pulls);
  alignas(64) float x[kBatch], y[kBatch], distance[kBatch], guide_x[kBatch], guide_y[kBatch];
  for (int i = 0; i < count; ++i) {
    x[i] = move.position[first + i].x;
    y[i] = move.position[first + i].y;
    guide_x[i] = guide_y[i] = 0;
  }
  for (int k = move.first_landmark; k < network.landmark_count; k += move.landmark_stride) {
    const Vector landmark = move.position[network.landmarks[k].node];
    const float unit = network.landmarks[k].unit * move.hop_length;
    const Hops* const hops = network.hops_to(k) + first;
    // By itself, since AVX-512F has no wide loops over numbers of 16 bits.
    for (int i = 0; i < count; ++i) distance[i] = hops[i] * unit;
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      const Vector guide = guidance({x[i] - landmark.x, y[i] - landmark.y}, distance[i]);
      guide_x[i] += guide.x;
      guide_y[i] += guide.y;
    }
  }
  alignas(64) float step_x[kBatch], step_y[kBatch];
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    const Vector step = move.step_of(first + i, pulls[i], {guide_x[i], guide_y[i]});
    step_x[i] = step.x;
    step_y[i] = step.y;
  }
  for (int i = 0; i < count && network.pins != nullptr; ++i)
    if (network.is_pinned(first + i)) step_x[i] = step_y[i] = 0;
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    move.velocity[first + i].x = step_x[i];
    move.velocity[first + i].y = step_y[i];
    move.moved[first + i].x = x[i] + step_x[i];
    move.moved[first + i].y = y[i] + step_y[i];
  }
}

}  // namespace

SlicedBonds::SlicedBonds(const Network& network) : batches_(Chunks{network.size, kBatch}.count()) {
  Chunks{network.size, kBatch}.for_each(
      [&](int batch, int first, int end) { batches_[batch] = slice_batch(network, first, end); });
}

void SlicedBonds::run(const Move& move) const {
  Chunks{move.network.size, kBatch}.for_each(
      [&](int batch, int first, int end) { move_batch(move, batches_[batch], first, end - first); });
}

}  // namespace opweave::force
