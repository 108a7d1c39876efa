#include "core/layout/force/shaping.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "core/layout/force/quantile.h"
#include "core/layout/indexing.h"

namespace opweave::force {
namespace {

// By the angle whose half has this tangent.
Vector turned(Vector p, float tangent) {
  const float cosine = 1 - tangent * tangent, sine = 2 * tangent;
  return Vector{p.x * cosine - p.y * sine, p.x * sine + p.y * cosine} * (1 / (1 + tangent * tangent));
}

void include(Vector p, Vector& low, Vector& high) {
  low = {std::min(low.x, p.x), std::min(low.y, p.y)};
  high = {std::max(high.x, p.x), std::max(high.y, p.y)};
}

// By about this many radians, which may be many turns.
Vector wound(Vector p, float angle) {
  constexpr int kDoublings = 6;
  Vector turn = turned({1, 0}, angle / (2 << kDoublings));
  for (int i = 0; i < kDoublings; ++i) turn = {turn.x * turn.x - turn.y * turn.y, 2 * turn.x * turn.y};
  return {p.x * turn.x - p.y * turn.y, p.x * turn.y + p.y * turn.x};
}

// A circle round the densest `share` of the nodes.
struct Core {
  Core(const std::vector<Vector>& position, double share) : distance(position.size()) {
    for (const auto axis : {&Vector::x, &Vector::y})
      centre.*axis = quantile(count_of(position), 0.5, [&](int v) { return position[v].*axis; });
    measure(position, share);
    Vector low = centre, high = centre;
    for (int v = 0; v < count_of(position); ++v)
      if (distance[v] <= radius) include(position[v], low, high);
    centre = (low + high) * 0.5F;
    measure(position, share);
  }

  void measure(const std::vector<Vector>& position, double share) {
    for_each_index(count_of(position), [&](int v) { distance[v] = (position[v] - centre).length(); });
    radius = quantile(count_of(position), share, [&](int v) { return distance[v]; });
  }
  [[nodiscard]] bool has_node_beyond(float radii) const {
    return radius > 0 && std::ranges::max(distance) > radii * radius;
  }
  [[nodiscard]] std::ptrdiff_t arcs_across(const std::vector<Arc>& arcs, float radii) const {
    const auto is_within = [&](int v) { return distance[v] <= radii * radius; };
    return std::ranges::count_if(arcs,
                                 [&](const Arc& arc) { return is_within(arc.tail) != is_within(arc.head); });
  }

  Vector centre{};
  float radius = 0;
  std::vector<float> distance;  // Per node.
};

// Moves what lies beyond `rim` onto a spiral. What a tail loses in height it gains along the spiral, so its
// nodes stay as far apart.
void wind_round(const Core& core, float rim, std::vector<Vector>& position) {
  constexpr float kPi = std::numbers::pi_v<float>;
  const float band = 0.2F * rim, pitch = 0.3F * rim;
  for (int v = 0; v < count_of(position); ++v) {
    const float beyond = core.distance[v] - rim;
    if (beyond <= 0) continue;
    const float rise = beyond * band / (beyond + band);
    const float spiral = std::sqrt(rim * rim + pitch * (beyond - rise) / kPi);
    position[v] = core.centre + wound(position[v] - core.centre, 2 * kPi * (spiral - rim) / pitch) *
                                    ((spiral + rise) / core.distance[v]);
  }
}

}  // namespace

void curl_tails(std::vector<Vector>& position, const std::vector<Arc>& arcs) {
  // Lengths are in the core's radii. Where much lies outside, it must be far longer than a chain's ends, and
  // thinner than the petals round a hub.
  constexpr float kLongTail = 4, kWideRim = 1.5F;
  if (const Core core(position, 0.6);
      core.has_node_beyond(kLongTail) &&
      static_cast<double>(core.arcs_across(arcs, kWideRim)) <= std::sqrt(position.size()) / 2)
    return wind_round(core, kWideRim * core.radius, position);
  // The corners of a square mesh lie at 1.27.
  constexpr float kShortTail = 1.4F, kRim = 1.1F;
  if (const Core core(position, 0.9); core.has_node_beyond(kShortTail))
    wind_round(core, kRim * core.radius, position);
}

void turn_to_fit(std::vector<Vector>& position, Size aspect) {
  constexpr int kSteps = 12;  // In a quarter turn.
  const auto tangent_of = [](int step) { return static_cast<float>(step - kSteps) / kSteps; };
  const auto size_at = [&](int step) {
    const float tangent = tangent_of(step);
    float left = FLT_MAX, top = FLT_MAX, right = -FLT_MAX, bottom = -FLT_MAX;
#pragma omp simd reduction(min : left, top) reduction(max : right, bottom)
    for (std::size_t v = 0; v < position.size(); ++v) {
      const Vector p = turned(position[v], tangent);
      left = least(left, p.x), top = least(top, p.y), right = most(right, p.x), bottom = most(bottom, p.y);
    }
    return std::max((right - left) / static_cast<float>(aspect.width),
                    (bottom - top) / static_cast<float>(aspect.height));
  };
  const Array<float> sizes = tabulate(2 * kSteps, size_at, coarse_grain(position.size()));
  const float best = tangent_of(static_cast<int>(std::ranges::min_element(sizes) - sizes.begin()));
  for (Vector& p : position) p = turned(p, best);
}

}  // namespace opweave::force
