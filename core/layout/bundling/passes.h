// Kernel-density edge bundling (Hurter, Ersoy and Telea, 2012), for any machine. Each round splats the
// edges on a grid, blurs it, moves their samples up the density and smooths them; the kernel shrinks
// from round to round. The grid's cells shrink with it, so the blur is always the same few taps.
//
// The grid has a channel for each of four headings. An edge sees only the two nearest to its own, so
// edges that run against each other do not attract, and each ends up a little to its right.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/layout/atomics.h"
#include "core/layout/bundling/strands.h"
#include "core/layout/indexing.h"
#include "core/layout/machine.h"

namespace opweave::bundling {

inline constexpr int kChannels = 4, kTaps = 13, kBorder = 2;
// The binomial blur's variance, in cells.
inline constexpr float kVariance = (kTaps - 1) / 4.0F;

// The two channels of an edge, and its share in each.
struct Heading {
  int channel[2];
  float share[2];

  OPWEAVE_HOST_DEVICE static Heading of(Vector way) {
    const float x = way.x * way.x / way.dot(way);
    return {{way.x < 0 ? 0 : 1, way.y < 0 ? 2 : 3}, {x, 1 - x}};
  }
};

struct Raster {
  int side;  // In cells, a border on each side of the unit square included.

  [[nodiscard]] OPWEAVE_HOST_DEVICE float cells_per_unit() const {
    return static_cast<float>(side - 1 - 2 * kBorder);
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Vector place(Vector p) const {
    return Vector{limit(p.x, 0.0F, 1.0F), limit(p.y, 0.0F, 1.0F)} * cells_per_unit() +
           Vector{kBorder, kBorder};
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int index(int x, int y, int channel) const {
    return (channel * side + y) * side + x;
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int size() const { return kChannels * side * side; }
};

// Adds in integers, so that the order does not matter. Every `stride`-th edge takes part.
struct Splat {
  Strands strands;
  Raster raster;
  int stride;
  unsigned* counts;

  OPWEAVE_HOST_DEVICE void operator()(int task) const {
    const int e = task * stride + static_cast<int>(scramble(0, task) % stride);
    const Heading heading = Heading::of(strands.way(e));
    for (int i = strands.first_sample[e] + 1; i < strands.first_sample[e + 1]; ++i) {
      const Vector a = raster.place(strands.samples[i - 1]), b = raster.place(strands.samples[i]);
      const float length = (b - a).length(), pieces = floorf(length / 2) + 1;
      for (float piece = 0.5F; piece < pieces; ++piece) {
        const Vector at = a + (b - a) * (piece / pieces) + Vector{0.5F, 0.5F};
        for (int k = 0; k < 2; ++k)
          add_atomically(
              counts[raster.index(static_cast<int>(at.x), static_cast<int>(at.y), heading.channel[k])],
              static_cast<unsigned>(256 * heading.share[k] * length / pieces));
      }
    }
  }
};

// A task takes a run of cells, which lies within one row.
template <class Source>
struct Blur {
  Raster raster;
  bool along_rows;
  int run_length;
  const Source* source;
  float* blurred;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int runs_in_row() const {
    return (raster.side + run_length - 1) / run_length;
  }
  [[nodiscard]] int tasks() const { return kChannels * raster.side * runs_in_row(); }

  OPWEAVE_HOST_DEVICE void operator()(int task) const {
    constexpr float kBinomial[kTaps] = {1, 12, 66, 220, 495, 792, 924, 792, 495, 220, 66, 12, 1};
    const int side = raster.side, row = task / runs_in_row(), y = row % side;
    const int first = task % runs_in_row() * run_length, end = least(first + run_length, side);
    float* const sums = blurred + row * side;
    for (int x = first; x < end; ++x) sums[x] = 0;
    for (int tap = -kTaps / 2; tap <= kTaps / 2; ++tap) {
      if (!along_rows && (y + tap < 0 || y + tap >= side)) continue;
      const int shift = along_rows ? tap : 0, from = (along_rows ? row : row + tap) * side + shift;
      for (int x = most(first, -shift), stop = least(end, side - shift); x < stop; ++x)
        sums[x] += kBinomial[tap + kTaps / 2] * static_cast<float>(source[from + x]);
    }
  }
};

// Moves an edge's samples sideways by a mean shift, smooths them, and spaces them evenly again.
struct Advect {
  Strands strands;
  Raster raster;
  const float* density;
  float smoothing;

  OPWEAVE_HOST_DEVICE void operator()(int e) const {
    Vector* const samples = strands.samples + strands.first_sample[e];
    const int last = strands.first_sample[e + 1] - 1 - strands.first_sample[e];
    const Heading heading = Heading::of(strands.way(e));
    Vector moved[kMostSamples];
    moved[0] = samples[0];
    moved[last] = samples[last];
    for (int i = 1; i < last; ++i) {
      const Vector along = samples[i + 1] - samples[i - 1], across{-along.y, along.x};
      moved[i] =
          samples[i] + across * (shift(samples[i], heading).dot(across) / (across.dot(across) + 1e-12F));
    }
    float length = 0;
    Vector before = moved[0];
    for (int i = 1; i <= last; ++i) {
      const Vector here = moved[i];
      if (i < last) moved[i] = here + ((before + moved[i + 1]) * 0.5F - here) * smoothing;
      before = here;
      length += (moved[i] - moved[i - 1]).length();
    }
    float passed = 0;
    for (int i = 1, piece = 1; i < last; ++i) {
      const float wanted = length * static_cast<float>(i) / static_cast<float>(last);
      float span = (moved[piece] - moved[piece - 1]).length();
      for (; passed + span < wanted && piece < last; span = (moved[piece] - moved[piece - 1]).length())
        passed += span, ++piece;
      samples[i] =
          moved[piece - 1] + (moved[piece] - moved[piece - 1]) * ((wanted - passed) / (span + 1e-12F));
    }
  }

 private:
  [[nodiscard]] OPWEAVE_HOST_DEVICE Vector shift(Vector p, const Heading& heading) const {
    // Differences between neighbouring cells lie between them, so they are interpolated half a cell off.
    const Vector at = raster.place(p);
    const float across = at.x + 0.5F, down = at.y + 0.5F;
    const int x = static_cast<int>(across), y = static_cast<int>(down);
    const float u = across - static_cast<float>(x), v = down - static_cast<float>(y);
    Vector slope{0, 0};
    float height = 1;
    for (int k = 0; k < 2; ++k) {
      const float* const cell = density + raster.index(x, y, heading.channel[k]);
      slope = slope + Vector{(cell[0] - cell[-1]) * (1 - u) + (cell[1] - cell[0]) * u,
                             (cell[0] - cell[-raster.side]) * (1 - v) + (cell[raster.side] - cell[0]) * v} *
                          heading.share[k];
      height += cell[0] * heading.share[k];
    }
    const Vector cells = slope * (kVariance / height);
    return cells * (1 / (most(cells.length() / kVariance, 1.0F) * raster.cells_per_unit()));
  }
};

struct KeepRight {
  Strands strands;
  float distance;

  OPWEAVE_HOST_DEVICE void operator()(int e) const {
    Vector* const samples = strands.samples + strands.first_sample[e];
    const int last = strands.first_sample[e + 1] - 1 - strands.first_sample[e];
    Vector before = samples[0];
    for (int i = 1; i < last; ++i) {
      const Vector along = samples[i + 1] - before;
      before = samples[i];
      samples[i] = before + Vector{-along.y, along.x} * (distance / (along.length() + 1e-12F));
    }
  }
};

template <class Machine>
void bundle(Machine& machine, const Strands& strands, float strength) {
  constexpr int kRounds = 12, kFinestSide = 400, kEnoughToSplat = 30'000;
  constexpr float kWidestKernel = 0.045F, kShrinking = 0.82F, kLaneOffset = 0.0015F;
  const int edges = strands.count, stride = std::max(1, edges / kEnoughToSplat);
  const int cells = Raster{kFinestSide}.size();
  auto* const counts = machine.template make<unsigned>(cells);
  float *const rows = machine.template make<float>(cells), *const density =
                                                               machine.template make<float>(cells);

  float kernel = kWidestKernel * std::max(strength, 0.01F);
  for (int round = 0; round < kRounds; ++round, kernel *= kShrinking) {
    const Raster raster{std::min(static_cast<int>(sqrtf(kVariance) / kernel) + 1 + 2 * kBorder, kFinestSide)};
    machine.for_each(raster.size(), Fill<unsigned>{counts, 0});
    machine.for_each(edges / stride, Splat{strands, raster, stride, counts});
    const int run_length = Machine::kIsDevice ? 1 : raster.side;
    const Blur<unsigned> across{raster, true, run_length, counts, rows};
    machine.for_each(across.tasks(), across);
    machine.for_each(across.tasks(), Blur<float>{raster, false, run_length, rows, density});
    machine.for_each(edges, Advect{strands, raster, density, round + 2 < kRounds ? 0.5F : 0.2F});
  }
  machine.for_each(edges, KeepRight{strands, kLaneOffset * strength});
}

}  // namespace opweave::bundling
