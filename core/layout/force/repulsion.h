// Repulsion between all pairs in O(n log n), after Barnes and Hut.
//
// The bodies are sorted along a Hilbert curve, so any run of them is compact and the tree needs no
// pointers: a cell of tier 1 holds 8 bodies, and each higher cell 4 cells. A *tile* of 32 bodies walks the
// tree together, as one warp or one set of SIMD lanes.
#pragma once

#include <cstdint>

#include "core/layout/vector.h"

namespace opweave::force {

inline constexpr int kTile = 32, kLeaf = 8, kFanOut = 4, kMostTiers = 14;

// A cell's squared radius, over its bodies' mean squared distance from its centre. An even disc has 2.
inline constexpr float kReach = 2.5F;

// A body, or several at their centre of mass.
struct alignas(16) Cell {
  Vector at;
  float mass, radius;
};

// A cell stands for its bodies if it is this many of its radii clear of the tile.
inline constexpr float kClearance = 1.2F;

// The push that `source` gives a unit mass at `at`. It is bounded within a squared distance of `softness`,
// and falls with the cube of the distance beyond, like that of t-FDP (Zhong and others, 2023).
OPWEAVE_HOST_DEVICE inline Vector push_from(const Cell& source, Vector at, float softness) {
  const Vector apart = at - source.at;
  const float closeness = 1 / (apart.dot(apart) + softness);
  return apart * (source.mass * closeness * closeness);
}

struct Tree {
  Cell* cells;  // Tier 0 is the bodies.
  int tiers;
  int first[kMostTiers + 1];

  static Tree shaped_for(int bodies) {
    Tree tree{nullptr, 0, {0}};
    for (int count = bodies; tree.tiers < 3 || count > kFanOut; ++tree.tiers) {
      const int children = tree.tiers == 1 ? kLeaf : kFanOut;
      if (tree.tiers > 0) count = (count + children - 1) / children;
      tree.first[tree.tiers + 1] = tree.first[tree.tiers] + count;
    }
    return tree;
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE int count(int tier) const { return first[tier + 1] - first[tier]; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int tiles() const { return count(2); }

  // Calls visit(cell) for cells that together hold every body once, each far enough from the tile to
  // stand for its bodies.
  template <class Visit>
  OPWEAVE_HOST_DEVICE void walk(int tile, Visit visit) const {
    const Cell home = cells[first[2] + tile];
    for (int tier = tiers - 1, i = 0; i < count(tier);) {
      const Cell& cell = cells[first[tier] + i];
      const Vector apart = cell.at - home.at;
      const float clear = home.radius + cell.radius * kClearance;
      if (apart.dot(apart) > clear * clear) {
        visit(cell);
      } else if (tier == 1) {
        for (int body = i * kLeaf; body < least((i + 1) * kLeaf, count(0)); ++body) visit(cells[body]);
      } else {
        --tier;
        i *= kFanOut;
        continue;
      }
      for (++i; i % kFanOut == 0 && tier + 1 < tiers; i /= kFanOut) ++tier;
    }
  }
};

// Sums up one tier of the tree from the tier below.
struct FitCells {
  Tree tree;
  int tier;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int children = tier == 1 ? kLeaf : kFanOut,
              count = least(children, tree.count(tier - 1) - i * children);
    const Cell* const child = tree.cells + tree.first[tier - 1] + i * children;
    Cell cell{{0, 0}, 0, 0};
    for (int k = 0; k < count; ++k) {
      cell.at = cell.at + (child[k].at - child[0].at) * child[k].mass;
      cell.mass += child[k].mass;
    }
    cell.at = child[0].at + cell.at * (1 / cell.mass);
    float spread = 0;
    for (int k = 0; k < count; ++k) {
      const Vector apart = child[k].at - cell.at;
      spread += child[k].mass * (kReach * apart.dot(apart) + child[k].radius * child[k].radius);
    }
    cell.radius = sqrtf(spread / cell.mass);
    tree.cells[tree.first[tier] + i] = cell;
  }
};

// A node's place on the curve in the high half of its key, and its number in the low half.
struct KeyOnCurve {
  const Vector* position;
  Vector low;
  float scale;  // To a square of 65,535.
  std::uint64_t* key;

  OPWEAVE_HOST_DEVICE void operator()(int v) const {
    const Vector p = (position[v] - low) * scale;
    auto x = static_cast<std::uint32_t>(static_cast<int>(limit(p.x, 0.0F, 65535.0F))),
         y = static_cast<std::uint32_t>(static_cast<int>(limit(p.y, 0.0F, 65535.0F)));
    std::uint32_t place = 0;
#ifndef __CUDACC__
#pragma GCC unroll 16
#endif
    for (int bit = 15; bit >= 0; --bit) {
      const std::uint32_t right = x >> bit & 1U, up = y >> bit & 1U;
      place = place << 2U | (3 * right ^ up);
      // In the lower quadrants the curve is mirrored in a diagonal.
      const std::uint32_t flip = 0U - (right & ~up), swap = (x ^ y) & (up - 1);
      x ^= flip ^ swap;
      y ^= flip ^ swap;
    }
    key[v] = std::uint64_t{place} << 32U | static_cast<std::uint32_t>(v);
  }
};

OPWEAVE_HOST_DEVICE inline int node_of(std::uint64_t key) { return static_cast<int>(key & 0xffffffffU); }

struct GatherBodies {
  const std::uint64_t* sorted;
  const Vector* position;
  const float* mass;
  Cell* bodies;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    bodies[i] = {position[node_of(sorted[i])], mass[node_of(sorted[i])], 0};
  }
};

// Writes the push on each node, per unit of its mass. Each back end has its own `repel(machine, this)`.
struct Repulsion {
  Tree tree;
  const std::uint64_t* sorted;
  float softness;
  Vector* push;  // Per node.
};

}  // namespace opweave::force
