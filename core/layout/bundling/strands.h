// Chooses the edges that are bundled, and makes a *strand* of samples for each, on any machine.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/layout/layout.h"
#include "core/layout/machine.h"
#include "core/layout/sort_keys.h"
#include "core/layout/vector.h"

namespace opweave::bundling {

inline constexpr int kMostSamples = 48;

// They lie in the unit square. Strand s has the samples first_sample[s] .. first_sample[s + 1]: at least
// three and at most kMostSamples, its ends included.
struct Strands {
  int count = 0, sample_count = 0;
  int* first_sample = nullptr;
  Vector* samples = nullptr;

  [[nodiscard]] OPWEAVE_HOST_DEVICE Vector way(int s) const {
    return samples[first_sample[s + 1] - 1] - samples[first_sample[s]];
  }
};

// The square round the nodes' centres.
struct Square {
  double x = 0, y = 0, side = 1;

  static Square round(const std::vector<Point>& centre) {
    const auto [left, right] = std::ranges::minmax(centre, {}, &Point::x);
    const auto [top, bottom] = std::ranges::minmax(centre, {}, &Point::y);
    return {1.0 * left.x, 1.0 * top.y, std::max({1.0 * right.x - left.x, 1.0 * bottom.y - top.y, 1.0})};
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Vector within(Point p) const {
    return Vector{static_cast<float>(p.x - x), static_cast<float>(p.y - y)} * (1 / static_cast<float>(side));
  }
};

struct Edges {
  const NodeId *tail, *head;
  const Point* centre;
  const std::uint32_t* first_old_point;  // May be null.
  Square square;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int old_points(EdgeId e) const {
    return first_old_point == nullptr ? 0 : static_cast<int>(first_old_point[e + 1] - first_old_point[e]);
  }
  // In the square's side. It is 0 for an edge that is not bundled, since it is short or has a path.
  [[nodiscard]] OPWEAVE_HOST_DEVICE float bundled_length(EdgeId e) const {
    constexpr float kShortestBundled = 0.03F;
    const float length = (square.within(centre[head[e]]) - square.within(centre[tail[e]])).length();
    return length < kShortestBundled || old_points(e) > 0 ? 0 : length;
  }
};

struct MeasureStrand {
  static constexpr float kUnit = 65536;

  Edges edges;

  OPWEAVE_HOST_DEVICE std::int64_t operator()(EdgeId e) const {
    return static_cast<std::int64_t>(edges.bundled_length(e) * kUnit);
  }
};

// Counts a strand in the high half, and its samples in the low.
struct CountSamples {
  Edges edges;
  float spacing;
  std::int64_t* counts;

  OPWEAVE_HOST_DEVICE void operator()(EdgeId e) const {
    const float length = edges.bundled_length(e);
    counts[e] = length == 0 ? 0 : make_key(1, least(static_cast<int>(length / spacing) + 3, kMostSamples));
  }
};

// The strand of each edge.
struct StrandsOfEdges {
  Strands strands;
  const std::int64_t* counted = nullptr;  // The running sum of CountSamples. Null if nothing is bundled.

  // The edge's samples are first_sample(e) .. first_sample(e + 1).
  [[nodiscard]] OPWEAVE_HOST_DEVICE int first_sample(EdgeId e) const {
    return counted == nullptr || e == 0 ? 0 : low_half(counted[e - 1]);
  }
};

struct LayStraight {
  Edges edges;
  StrandsOfEdges all;

  OPWEAVE_HOST_DEVICE void operator()(EdgeId e) const {
    const int first = all.first_sample(e), last = all.first_sample(e + 1) - 1 - first;
    if (e == 0) all.strands.first_sample[0] = 0;
    if (last < 0) return;
    all.strands.first_sample[high_half(all.counted[e])] = first + last + 1;
    const Vector from = edges.square.within(edges.centre[edges.tail[e]]),
                 to = edges.square.within(edges.centre[edges.head[e]]);
    for (int i = 0; i <= last; ++i)
      all.strands.samples[first + i] =
          from + (to - from) * (static_cast<float>(i) / static_cast<float>(last));
  }
};

template <class Machine>
StrandsOfEdges make_strands(Machine& machine, const Edges& edges, int edge_count) {
  // In the square's side. Beyond so many samples in all, they are spaced wider.
  constexpr double kSampleSpacing = 1.0 / 56, kMostSamplesInAll = 2'500'000;
  const double lengths =
      static_cast<double>(machine.reduce(edge_count, MeasureStrand{edges})) / MeasureStrand::kUnit;
  if (lengths == 0) return {};
  auto* const counts = machine.template make<std::int64_t>(edge_count);
  machine.for_each(
      edge_count,
      CountSamples{edges, static_cast<float>(std::max(kSampleSpacing, lengths / kMostSamplesInAll)), counts});
  machine.running_sum(counts, edge_count);
  const std::int64_t total = read_one(machine, counts + edge_count - 1);
  const StrandsOfEdges all{
      {high_half(total), low_half(total), machine.template make<int>(high_half(total) + 1),
       machine.template make<Vector>(low_half(total))},
      counts};
  machine.for_each(edge_count, LayStraight{edges, all});
  return all;
}

}  // namespace opweave::bundling
