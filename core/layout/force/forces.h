// One step of the force layout, and what is needed round it. Three forces act on a node: its bonds pull,
// all other nodes push (repulsion.h), and a few landmarks hold it at about its distance from them in the
// graph, which keeps meshes flat and chains open.
#pragma once

#include <cfloat>
#include <cstdint>

#include "core/layout/force/network.h"

namespace opweave::force {

// A bond's pull is its length times this. The first term keeps long bonds in check, and the second draws
// close neighbours closer. Both constants trade stress against neighbourhoods: see docs/layout.md.
OPWEAVE_HOST_DEVICE inline float bond_stiffness(float length) { return length + 8 / (1 + length * length); }
inline constexpr float kLandmarkStiffness = 0.2F;  // All of them together, against a typical bond.

// What some of a node's bonds do to it.
struct Pull {
  Vector force{0, 0};
  float stiffness = 0, inward = 0, lengths = 0, weights = 0;

  OPWEAVE_HOST_DEVICE Pull operator+(const Pull& other) const {
    return {force + other.force, stiffness + other.stiffness, inward + other.inward, lengths + other.lengths,
            weights + other.weights};
  }
};

// All bonds are cut into *sheaves* of this many. A sheaf that belongs to one node is summed by a thread of
// its own, so that no step waits for one thread to go through a hub.
inline constexpr int kSheaf = 16;

struct NetworkView {
  int size;
  const int* first_bond;
  const Bond* bonds;
  const float* mass;
  const Pin* pins;  // May be null.
  int landmark_count;
  const int* landmarks;
  const float* hops;
  Vector flow;
  Pull* sheaves;  // PullSheaf fills them.

  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_pinned(int v) const { return pins != nullptr && pins[v].holds; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE const float* hops_to(int landmark) const {
    return hops + std::int64_t{landmark} * size;
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE Pull pull_of(const Bond& bond, Vector at, const Vector* position) const {
    const Vector apart = position[bond.other] - at;
    const float length = apart.length();
    return pull_of(bond, apart, length, bond_stiffness(length));
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Pull pull_of(const Bond& bond, Vector apart, float length,
                                                 float firmness) const {
    return {(apart * bond.weight - flow * (bond.onward * length)) * firmness,
            bond.weight * (firmness + length), bond.weight * firmness * length * length / 2,
            bond.weight * length, bond.weight};
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE Pull pull_on(int v, const Vector* position) const {
    const Vector at = position[v];
    Pull sum;
    for (int b = first_bond[v], end = first_bond[v + 1]; b < end;) {
      const bool is_sheaf = b + kSheaf <= end && b % kSheaf == 0;
      sum = sum + (is_sheaf ? sheaves[b / kSheaf] : pull_of(bonds[b], at, position));
      b += is_sheaf ? kSheaf : 1;
    }
    return sum;
  }
};

struct Sheaf {
  int number, node;
};

struct PullSheaf {
  NetworkView network;
  const Sheaf* list;
  const Vector* position;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const Vector at = position[list[i].node];
    Pull sum;
    for (int k = 0; k < kSheaf; ++k)
      sum = sum + network.pull_of(network.bonds[list[i].number * kSheaf + k], at, position);
    network.sheaves[list[i].number] = sum;
  }
};

// How a landmark moves a node that is `apart` from it, and should be `distance` away if that is positive.
OPWEAVE_HOST_DEVICE inline Vector guidance(Vector apart, float distance) {
  return apart * ((distance / (apart.length() + 1e-12F) - 1) * static_cast<float>(distance > 0));
}

// Starts each node near its cluster, on the side of its neighbours.
struct Scatter {
  NetworkView network;
  const int* parent;  // Null on the coarsest level.
  const Vector* coarse;
  float jitter;
  std::uint32_t seed;
  Vector *position, *velocity;

  OPWEAVE_HOST_DEVICE void operator()(int v) const {
    const std::uint32_t dice = scramble(seed, v);
    Vector at = Vector{static_cast<float>(dice & 0xffffU) - 32768, static_cast<float>(dice >> 16U) - 32768} *
                (jitter / 32768);
    if (parent != nullptr) {
      const Vector home = coarse[parent[v]];
      Vector lean{0, 0};
      float weights = FLT_MIN;
      for (int b = network.first_bond[v]; b < network.first_bond[v + 1]; ++b) {
        const Bond& bond = network.bonds[b];
        lean = lean + (coarse[parent[bond.other]] - home) * bond.weight;
        weights += bond.weight;
      }
      at = at + home + lean * (0.5F / weights);
    }
    position[v] = network.is_pinned(v) ? network.pins[v].at : at;
    velocity[v] = {0, 0};
  }
};

// Sums are in fixed point, so that their grouping does not matter.
struct Summary {
  static constexpr float kUnit = 1024;

  Vector low{FLT_MAX, FLT_MAX}, high{-FLT_MAX, -FLT_MAX};
  std::int64_t inward = 0, outward = 0;  // What the two forces would gain from shrinking or growing.
  std::int64_t travel = 0, bond_length = 0;
  std::int64_t drawn = 0, hops = 0;  // The distances to the landmarks.

  OPWEAVE_HOST_DEVICE static std::int64_t fixed(float value) {
    return static_cast<std::int64_t>(limit(value * kUnit, -1e16F, 1e16F));
  }
  OPWEAVE_HOST_DEVICE Summary operator+(const Summary& other) const {
    return {{least(low.x, other.low.x), least(low.y, other.low.y)},
            {most(high.x, other.high.x), most(high.y, other.high.y)},
            inward + other.inward,
            outward + other.outward,
            travel + other.travel,
            bond_length + other.bond_length,
            drawn + other.drawn,
            hops + other.hops};
  }
};

struct Summarise {
  NetworkView network;
  const Vector *position, *velocity, *push;  // `push` may be null.
  Vector centre;

  OPWEAVE_HOST_DEVICE Summary operator()(int v) const {
    Vector distances{0, 0};
    for (int k = 0; k < network.landmark_count; ++k)
      distances = distances + survey(position[v] - position[network.landmarks[k]], network.hops_to(k)[v]);
    return sum_with(v, distances);
  }

  // A landmark's distance in the drawing and in the graph, if it has one there.
  OPWEAVE_HOST_DEVICE static Vector survey(Vector apart, float hops) {
    return Vector{apart.length(), hops} * static_cast<float>(hops > 0);
  }

  // `distances` is the sum of the landmarks' surveys.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Summary sum_with(int v, Vector distances) const {
    const Vector at = position[v];
    const Pull pull = network.pull_on(v, position);
    const float outward = push == nullptr ? 0 : push[v].dot(at - centre) * network.mass[v];
    return {at,
            at,
            Summary::fixed(pull.inward),
            Summary::fixed(outward),
            Summary::fixed(velocity[v].length()),
            Summary::fixed(pull.lengths / (pull.weights + FLT_MIN)),
            Summary::fixed(distances.x * network.mass[v] / 32),
            Summary::fixed(distances.y * network.mass[v] / 32)};
  }
};

// One step with momentum. Dividing by a node's stiffness lets hubs and leaves settle equally fast.
struct Move {
  NetworkView network;
  const Vector *position, *push;
  Vector *velocity, *moved;
  float longest_step;
  float hop_length;  // What an edge on the way to a landmark should measure.
  float landmark_stiffness;

  static constexpr float kMomentum = 0.8F, kRate = 0.6F;

  OPWEAVE_HOST_DEVICE void operator()(int v) const {
    const Vector at = position[v];
    Vector guide{0, 0};
    for (int k = 0; k < network.landmark_count; ++k)
      guide = guide + guidance(at - position[network.landmarks[k]], network.hops_to(k)[v] * hop_length);
    step_with(v, guide);
  }

  // `guide` is the sum of the landmarks' guidance.
  OPWEAVE_HOST_DEVICE void step_with(int v, Vector guide) const {
    const Vector at = moved[v] = position[v];
    if (network.is_pinned(v)) return;
    const Pull pull = network.pull_on(v, position);
    const float held = landmark_stiffness * network.mass[v], stiffness = held + pull.stiffness;
    const Vector force =
        push[v] * network.mass[v] + pull.force + guide * (held / static_cast<float>(network.landmark_count));
    Vector step = velocity[v] * kMomentum + force * (kRate / stiffness);
    if (const float length = step.length(); length > longest_step) step = step * (longest_step / length);
    velocity[v] = step;
    moved[v] = at + step;
  }
};

struct Rescale {
  Vector* position;
  Vector centre;
  float factor;

  OPWEAVE_HOST_DEVICE void operator()(int v) const { position[v] = (position[v] - centre) * factor; }
};

}  // namespace opweave::force
