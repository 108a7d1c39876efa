// One step of the force layout, and what is needed round it. Three forces act on a node: its bonds pull,
// all other nodes push (repulsion.h), and a few landmarks hold it at about its distance from them in the
// graph, which keeps meshes flat and chains open.
#pragma once

#include <cfloat>
#include <cstdint>

#include "core/layout/force/float_bits.h"
#include "core/layout/force/network.h"

namespace opweave::force {

// A bond's pull is its length times this. The first term keeps long bonds in check, and the second draws
// close neighbours closer. Both constants trade stress against neighbourhoods: see docs/layout.md.
OPWEAVE_HOST_DEVICE inline float bond_stiffness(float length) { return length + 8 / (1 + length * length); }

// What some of a node's bonds do to it.
struct Pull {
  Vector force{0, 0};
  float stiffness = 0;

  OPWEAVE_HOST_DEVICE Pull operator+(const Pull& other) const {
    return {force + other.force, stiffness + other.stiffness};
  }
};

// How a landmark moves a node that is `apart` from it, and should be `distance` away if that is positive.
OPWEAVE_HOST_DEVICE inline Vector guidance(Vector apart, float distance) {
  return apart * (distance > 0 ? distance * rough_inverse_root(apart.dot(apart)) - 1 : 0);
}

// Starts each node near its cluster, on the side of its neighbours. It sums over each node's bonds.
struct Scatter {
  Network network;
  const Vector* coarse;  // The next level's positions. Not read on the coarsest.
  float jitter;
  std::uint32_t seed;
  Vector *position, *velocity;

  [[nodiscard]] OPWEAVE_HOST_DEVICE Pull term(int v, int b) const {
    if (network.parent == nullptr) return {};
    const Bond bond = network.bonds[b];
    return {(coarse[network.parent[bond.other]] - coarse[network.parent[v]]) * bond.weight, bond.weight};
  }
  OPWEAVE_HOST_DEVICE void finish(int v, Pull lean) const {
    const std::uint32_t dice = scramble(seed, v);
    Vector at = Vector{static_cast<float>(dice & 0xffffU) - 32768, static_cast<float>(dice >> 16U) - 32768} *
                (jitter / 32768);
    if (network.parent != nullptr)
      at = at + coarse[network.parent[v]] + lean.force * (0.5F / (lean.stiffness + FLT_MIN));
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

// The part of the Summary that a run of nodes has. For what varies little, one of them stands for all.
struct Summarise {
  Network network;
  const Vector *position, *velocity;
  const Vector* push;  // If it is null, the forces are left out.
  Vector centre;
  int run_length;
  int landmarks_each;
  int bonds_each;  // The bonds are dealt out evenly, so that no thread goes through a hub's.

  OPWEAVE_HOST_DEVICE Summary operator()(int run) const {
    const int first = run * run_length, count = least(run_length, network.size - first);
    Summary sum;
    float outward = 0;
    for (int v = first; v < first + count; ++v) {
      sum = sum + Summary{position[v], position[v]};
      if (push != nullptr) outward += push[v].dot(position[v] - centre) * network.mass[v];
    }
    const std::uint32_t dice = scramble(0, run);
    const int v = first + pick(dice, count), degree = network.first_bond[v + 1] - network.first_bond[v];
    const auto for_all = [&](float value) { return Summary::fixed(value * static_cast<float>(count)); };
    const Vector distances = survey(v, pick(dice << 8U, network.landmark_count)) * (network.mass[v] / 32);
    sum.inward = push == nullptr ? 0 : for_all(strain(v));
    sum.outward = Summary::fixed(outward);
    sum.travel = for_all(velocity[v].length());
    if (degree > 0)
      sum.bond_length = for_all(length_of(network.bonds[network.first_bond[v] + pick(dice << 16U, degree)]));
    sum.drawn = for_all(distances.x);
    sum.hops = for_all(distances.y);
    return sum;
  }

 private:
  // One of 0 .. count, by the high bits of `dice`.
  OPWEAVE_HOST_DEVICE static int pick(std::uint32_t dice, int count) {
    return static_cast<int>(std::uint64_t{dice} * count >> 32U);
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE float length_of(const Bond& bond) const {
    return (position[bond.other] - position[bond.node]).length();
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE float strain(int v) const {
    float sum = 0;
    const std::int64_t first = std::int64_t{v} * bonds_each;
    for (std::int64_t b = first; b < least<std::int64_t>(first + bonds_each, network.bond_count); ++b) {
      const float length = length_of(network.bonds[b]);
      sum += network.bonds[b].weight * bond_stiffness(length) * length * length;
    }
    return sum / 2;
  }

  // The distances to some landmarks from the k-th on: in the drawing, and in the graph.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Vector survey(int v, int k) const {
    Vector sum{0, 0};
    for (int i = 0; i < landmarks_each; ++i) {
      const Landmark landmark = network.landmarks[k];
      if (const Hops hops = network.hops_to(k)[v]; hops > 0)
        sum = sum + Vector{(position[v] - position[landmark.node]).length(), hops * landmark.unit};
      if (++k == network.landmark_count) k = 0;
    }
    return sum;
  }
};

// One step with momentum. It sums over each node's bonds. Dividing by a node's stiffness lets hubs and leaves
// settle equally fast.
struct Move {
  Network network;
  Vector flow;  // Arcs are turned this way, as firmly as it is long.
  const Vector *position, *push;
  Vector *velocity, *moved;
  float momentum, rate, longest_step;
  float hop_length;  // What an edge on the way to a landmark should measure.
  float landmark_stiffness;
  int first_landmark, landmark_stride;  // Those that act in this step.

  [[nodiscard]] OPWEAVE_HOST_DEVICE Pull term(int v, int b) const {
    const Bond bond = network.bonds[b];
    return pull_of(position[bond.other] - position[v], bond.weight, bond.onward);
  }
  OPWEAVE_HOST_DEVICE void finish(int v, Pull pull) const {
    const Vector at = position[v];
    Vector guide{0, 0};
    for (int k = first_landmark; k < network.landmark_count; k += landmark_stride) {
      const Landmark landmark = network.landmarks[k];
      guide = guide +
              guidance(at - position[landmark.node], network.hops_to(k)[v] * (landmark.unit * hop_length));
    }
    velocity[v] = network.is_pinned(v) ? Vector{0, 0} : step_of(v, pull, guide);
    moved[v] = at + velocity[v];
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE Pull pull_of(Vector apart, float weight, float onward) const {
    const float length = apart.length(), firmness = bond_stiffness(length);
    return {(apart * weight - flow * (onward * length)) * firmness, weight * (firmness + length)};
  }

  // `guide` is the sum of the landmarks' guidance.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Vector step_of(int v, Pull pull, Vector guide) const {
    constexpr float kLeastStiffness = 0.01F;  // For a node that neither a bond nor a landmark holds.
    const float held = landmark_stiffness * network.mass[v],
                stiffness = held + pull.stiffness + kLeastStiffness;
    const Vector force =
        push[v] * network.mass[v] + pull.force +
        guide * (held * (static_cast<float>(landmark_stride) / static_cast<float>(network.landmark_count)));
    const Vector step = velocity[v] * momentum + force * (rate / stiffness);
    return step * (longest_step / most(step.length(), longest_step));
  }
};

struct Rescale {
  Vector* position;
  Vector centre;
  float factor;

  OPWEAVE_HOST_DEVICE void operator()(int v) const { position[v] = (position[v] - centre) * factor; }
};

}  // namespace opweave::force
