// Repulsion between all pairs in O(n log n), after Barnes and Hut.
//
// The bodies are sorted along a Hilbert curve, so any run of them is compact and the tree needs no
// pointers: a cell of tier 1 holds 8 bodies, and each higher cell 4 cells. A *tile* of 32 bodies walks the
// tree together, as one warp or one set of SIMD lanes.
//
// The walk goes down tier by tier, and through each tier in ascending order. A cell is *opened* if it is too
// near and too large to stand for its bodies, and its children are then looked at in the next tier. All
// others push the tile in the order in which they are met, which is the same on every back end.
#pragma once

#include <cstdint>

#include "core/layout/force/float_bits.h"
#include "core/layout/sort_keys.h"
#include "core/layout/vector.h"

namespace opweave::force {

inline constexpr int kTile = 32, kLeaf = 8, kFanOut = 4, kMostTiers = 16;

// A tile opens only the first so many cells of a tier, which bounds its work wherever the bodies lie.
inline constexpr int kMostOpened = 64;

// A cell's squared radius, over its bodies' mean squared distance from its centre. An even disc has 2.
inline constexpr float kReach = 2.5F;

// A body, or several at their centre of mass.
struct alignas(16) Cell {
  Vector at;
  float mass, radius;
};

// A cell as it pushes a tile.
struct alignas(16) Source {
  Vector at;
  float mass, softness;

  // The push on a unit mass. It is bounded within a squared distance of `softness`, and falls with the cube
  // of the distance beyond, like that of t-FDP (Zhong and others, 2023).
  [[nodiscard]] OPWEAVE_HOST_DEVICE Vector push_at(Vector place) const {
    const Vector apart = place - at;
    const float spread = apart.dot(apart) + softness;
    return apart * (mass * rough_inverse(spread * spread));
  }
};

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

  // Sums up a cell from its children.
  template <int kChildren>
  OPWEAVE_HOST_DEVICE void fit(int tier, int i) const {
    const int present = count(tier - 1) - i * kChildren;
    const Cell* const children = cells + first[tier - 1] + i * kChildren;
    Cell child[kChildren], cell{{0, 0}, 0, 0};
    for (int k = 0; k < kChildren; ++k) {
      child[k] = children[least(k, present - 1)];
      if (k >= present) child[k].mass = 0;
      cell.at = cell.at + (child[k].at - child[0].at) * child[k].mass;
      cell.mass += child[k].mass;
    }
    const float share = 1 / cell.mass;
    cell.at = child[0].at + cell.at * share;
    float spread = 0;
    for (int k = 0; k < kChildren; ++k) {
      const Vector apart = child[k].at - cell.at;
      spread += child[k].mass * (kReach * apart.dot(apart) + child[k].radius * child[k].radius);
    }
    cell.radius = sqrtf(spread * share);
    cells[first[tier] + i] = cell;
  }
};

// Fills the tree. Each back end has its own `fit_tree(machine, this)`, in which a workgroup fits each
// *branch*, a cell of tier kBranchTier with all below it, and then one fits the tiers above.
struct TreeFitting {
  static constexpr int kBranchTier = 4, kBranchBodies = kLeaf * kFanOut * kFanOut * kFanOut;

  Tree tree;
  const std::uint64_t* sorted;
  const Vector* position;
  const float* mass;

  [[nodiscard]] OPWEAVE_HOST_DEVICE int branches() const {
    return (tree.count(0) + kBranchBodies - 1) / kBranchBodies;
  }

  // For these two, `thread` is one of `threads`, and `wait` returns when all have called it.
  template <class Wait>
  OPWEAVE_HOST_DEVICE void fit_branch(int branch, int thread, int threads, Wait wait) const {
    const auto share = [&](int tier, int each, auto fit) {
      const int end = least((branch + 1) * each, tree.count(tier));
      for (int i = branch * each + thread; i < end; i += threads) fit(i);
      wait();
    };
    share(0, kBranchBodies, [&](int i) {
      const int v = low_half(sorted[i]);
      tree.cells[i] = {position[v], mass[v], 0};
    });
    share(1, kBranchBodies / kLeaf, [&](int i) { tree.fit<kLeaf>(1, i); });
    for (int tier = 2, each = kBranchBodies / kTile; each > 0 && tier < tree.tiers; ++tier, each /= kFanOut)
      share(tier, each, [&](int i) { tree.fit<kFanOut>(tier, i); });
  }
  template <class Wait>
  OPWEAVE_HOST_DEVICE void fit_crown(int thread, int threads, Wait wait) const {
    for (int tier = kBranchTier + 1; tier < tree.tiers; ++tier) {
      for (int i = thread; i < tree.count(tier); i += threads) tree.fit<kFanOut>(tier, i);
      wait();
    }
  }
};

// A node's place on the curve in the high half of its key, and its number in the low half.
struct KeyOnCurve {
  static constexpr int kMostDepth = 16;

  const Vector* position;
  Vector low;
  float scale;  // To a square of 65,535.
  int depth;    // The curve visits 4^depth squares.
  std::uint64_t* key;

  OPWEAVE_HOST_DEVICE void operator()(int v) const {
    const Vector p = (position[v] - low) * scale;
    auto x = static_cast<std::uint32_t>(static_cast<int>(limit(p.x, 0.0F, 65535.0F))),
         y = static_cast<std::uint32_t>(static_cast<int>(limit(p.y, 0.0F, 65535.0F)));
    std::uint32_t place = 0;
#ifndef __CUDACC__
#pragma GCC unroll 16
#endif
    for (int bit = kMostDepth - 1; bit >= 0; --bit) {
      const std::uint32_t right = x >> bit & 1U, up = y >> bit & 1U;
      place = place << 2U | (3 * right ^ up);
      // In the lower quadrants the curve is mirrored in a diagonal.
      const std::uint32_t flip = 0U - (right & ~up), swap = (x ^ y) & (up - 1);
      x ^= flip ^ swap;
      y ^= flip ^ swap;
    }
    key[v] = make_key(place >> 2 * (kMostDepth - depth), v);
  }
};

// How the cells of the tree look from one tile.
struct Outlook {
  Cell home;
  float softness;
  float clearance;  // A cell stands for its bodies if it is this many of its radii clear of the tile.
  float finest;     // No cell of a smaller radius is opened.

  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_near(const Cell& cell) const {
    const Vector apart = cell.at - home.at;
    const float clear = home.radius + cell.radius * clearance;
    return apart.dot(apart) <= clear * clear;
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool would_open(const Cell& cell) const {
    return is_near(cell) & (cell.radius > finest);
  }
  // A near cell that stays closed pushes as a blur of its own size.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Source source(const Cell& cell) const {
    return {cell.at, cell.mass, softness + cell.radius * cell.radius * (is_near(cell) ? 1 / kReach : 0)};
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Source body(const Cell& cell) const {
    return {cell.at, cell.mass, softness};
  }
};

// Writes the push on each node, per unit of its mass. Each back end has its own `repel(machine, this)`.
struct Repulsion {
  Tree tree;
  const std::uint64_t* sorted;
  float softness, clearance;
  Vector* push;  // Per node.

  // Detail is lost on a tile that is spread far wider, and within the soft core of the push.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Outlook outlook(int tile) const {
    const Cell home = tree.cells[tree.first[2] + tile];
    return {home, softness, clearance, most(0.2F * home.radius, 0.35F * sqrtf(softness))};
  }
};

}  // namespace opweave::force
