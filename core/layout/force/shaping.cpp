#include "core/layout/force/shaping.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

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

float quantile(std::vector<float> values, double share) {
  const auto chosen = values.begin() + static_cast<int>(share * (count_of(values) - 1));
  std::ranges::nth_element(values, chosen);
  return *chosen;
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
    for (const auto axis : {&Vector::x, &Vector::y}) {
      std::ranges::transform(position, distance.begin(), axis);
      centre.*axis = quantile(distance, 0.5);
    }
    measure(position, share);
    Vector low = centre, high = centre;
    for (int v = 0; v < count_of(position); ++v)
      if (distance[v] <= radius) include(position[v], low, high);
    centre = (low + high) * 0.5F;
    measure(position, share);
  }

  void measure(const std::vector<Vector>& position, double share) {
    for (int v = 0; v < count_of(position); ++v) distance[v] = (position[v] - centre).length();
    radius = quantile(distance, share);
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
  float best_tangent = 0, least_size = FLT_MAX;
  for (int step = -kSteps; step < kSteps; ++step) {
    const float tangent = static_cast<float>(step) / kSteps;
    Vector low{FLT_MAX, FLT_MAX}, high{-FLT_MAX, -FLT_MAX};
    for (const Vector p : position) include(turned(p, tangent), low, high);
    const float size = std::max((high.x - low.x) / static_cast<float>(aspect.width),
                                (high.y - low.y) / static_cast<float>(aspect.height));
    if (size < least_size) best_tangent = tangent, least_size = size;
  }
  for (Vector& p : position) p = turned(p, best_tangent);
}

}  // namespace opweave::force
