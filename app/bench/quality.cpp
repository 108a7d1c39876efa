#include "app/bench/quality.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <unordered_set>

#include "render/scene/path.h"

namespace opweave {
namespace {

struct Segment {
  Vec top, bottom;
  EdgeId edge;
};

std::vector<Segment> inked_segments(const Layout& layout) {
  std::vector<Segment> segments;
  Path path;
  for (EdgeId e = 0; e + 1 < std::ssize(layout.first_point); ++e) {
    path.trace(layout, e, {});
    for (const Piece& piece : path.pieces) {
      const int parts = piece.shared || piece.step == kJump ? 0 : piece.parts(0.01 * kInch);
      for (int part = 0; part < parts; ++part) {
        const Vec a = piece.at(1.0 * part / parts), b = piece.at((part + 1.0) / parts);
        segments.push_back(a.y <= b.y ? Segment{a, b, e} : Segment{b, a, e});
      }
    }
  }
  return segments;
}

std::optional<Vec> meeting_point(const Segment& a, const Segment& b) {
  const auto cross = [](Vec u, Vec v) { return u.x * v.y - u.y * v.x; };
  const Vec along_a = a.bottom - a.top, along_b = b.bottom - b.top, apart = b.top - a.top;
  const double turn = cross(along_a, along_b);
  if (turn == 0) return std::nullopt;
  const double s = cross(apart, along_b) / turn, t = cross(apart, along_a) / turn;
  return s >= 0 && s <= 1 && t >= 0 && t <= 1 ? std::optional(a.top + along_a * s) : std::nullopt;
}

// Sweeps downwards, and tries each segment against those that reach its top.
std::optional<double> count_crossings(const LayoutInput& input, std::vector<Segment> segments) {
  constexpr std::int64_t kMostPairs = 300'000'000;
  constexpr double kSamePoint = 0.01 * kInch;
  std::ranges::sort(segments, {}, [](const Segment& segment) { return segment.top.y; });
  std::vector<Segment> open;
  std::unordered_set<std::int64_t> points;
  std::int64_t pairs = 0;
  for (const Segment& next : segments) {
    std::erase_if(open, [&](const Segment& other) { return other.bottom.y < next.top.y; });
    if ((pairs += std::ssize(open)) > kMostPairs) return std::nullopt;
    const auto [left, right] = std::minmax(next.top.x, next.bottom.x);
    const auto is_end = [&](NodeId v) { return v == input.tail[next.edge] || v == input.head[next.edge]; };
    for (const Segment& other : open) {
      if (std::max(other.top.x, other.bottom.x) < left || std::min(other.top.x, other.bottom.x) > right ||
          is_end(input.tail[other.edge]) || is_end(input.head[other.edge]))
        continue;
      if (const std::optional<Vec> point = meeting_point(next, other))
        points.insert((std::llround(point->x / kSamePoint) << 32) + std::llround(point->y / kSamePoint));
    }
    open.push_back(next);
  }
  return points.size();
}

std::vector<Score> score_layers(const LayoutInput& input, const Layout& layout) {
  std::vector<Segment> segments = inked_segments(layout);
  double ink = 0;
  for (const Segment& segment : segments) ink += length(segment.bottom - segment.top);
  std::vector<Score> scores{
      {"ink_inches", ink / kInch},
      {"area_square_inches", 1.0 * layout.extent.width / kInch * layout.extent.height / kInch}};
  if (const auto crossings = count_crossings(input, std::move(segments)))
    scores.insert(scores.begin(), {"crossings", *crossings});
  return scores;
}

// -1 for what cannot be reached.
std::vector<int> hops_from(NodeId start, const std::vector<std::vector<NodeId>>& neighbours) {
  std::vector<int> hops(neighbours.size(), -1);
  std::vector<NodeId> queue{start};
  hops[start] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next)
    for (const NodeId v : neighbours[queue[next]])
      if (hops[v] < 0) {
        hops[v] = hops[queue[next]] + 1;
        queue.push_back(v);
      }
  return hops;
}

std::vector<Score> score_distances(const LayoutInput& input, const Layout& layout) {
  constexpr NodeId kMostSamples = 200;
  const auto count = static_cast<NodeId>(input.size.size());
  std::vector<std::vector<NodeId>> neighbours(count);
  for (std::size_t e = 0; e < input.tail.size(); ++e) {
    neighbours[input.tail[e]].push_back(input.head[e]);
    neighbours[input.head[e]].push_back(input.tail[e]);
  }
  double pairs = 0, ratios = 0, squares = 0, overlaps = 0, samples = 0;
  std::vector<std::pair<double, NodeId>> others;
  for (NodeId sample = 0; sample < std::min(count, kMostSamples); ++sample) {
    // Steps of the golden ratio never fall in with the period of a repeated block.
    const NodeId start =
        count <= kMostSamples ? sample : static_cast<NodeId>(std::fmod(sample * 0.6180339887, 1) * count);
    const std::vector<int> hops = hops_from(start, neighbours);
    const auto is_near = [&](const auto& other) {
      return hops[other.second] == 1 || hops[other.second] == 2;
    };
    others.clear();
    for (NodeId v = 0; v < count; ++v) {
      const double drawn = length(to_vec(layout.centre[v]) - to_vec(layout.centre[start]));
      if (v != start) others.emplace_back(drawn, v);
      if (hops[v] <= 0) continue;
      ++pairs;
      ratios += drawn / hops[v];
      squares += drawn / hops[v] * drawn / hops[v];
    }
    const auto near = std::ranges::count_if(others, is_near);
    if (near == 0) continue;
    std::nth_element(others.begin(), others.begin() + near - 1, others.end());
    const auto common = std::count_if(others.begin(), others.begin() + near, is_near);
    overlaps += static_cast<double>(common) / static_cast<double>(2 * near - common);
    ++samples;
  }
  if (squares == 0) return {};
  return {{"stress", std::max(0.0, 1 - ratios * ratios / (pairs * squares))},
          {"neighbourhood", overlaps / samples}};
}

}  // namespace

std::vector<Score> score_layout(const LayoutInput& input, const Layout& layout, Method method) {
  if (input.size.size() > kMostNodesScored) return {};
  return method == Method::kLayered ? score_layers(input, layout) : score_distances(input, layout);
}

}  // namespace opweave
