// Positions on a line that are best for a set of constant-force springs: the linear programme behind
// both the choice of layers and the placement within them (Gansner, Koutsofios, North and Vo, 1993).
//
// It is solved as its dual, a minimum-cost circulation, by the primal network simplex method. A spring
// that resists both ways is then one arc with bounds, where the paper needs a variable and two edges.
#pragma once

#include <cstdint>

#include "core/layout/portable.h"

namespace opweave::layered {

inline constexpr int kRigid = 1 << 29;

// With stretch = x[to] - x[from] - rest, costs `pull` per unit of stretch and `push` per unit of
// compression. A `push` of kRigid makes `rest` a minimum distance.
struct Spring {
  int from, to;
  int rest;
  int pull, push;
  int force = 0;  // The solver's: between -pull and push.
};

// A variable, and its place in the solver's tree of springs at rest. Knot 0 is the ground, at x = 0.
struct Knot {
  int x;
  int parent, via;
  int size;  // Of its subtree.
  int child, next, previous;
};

struct SpringSystem {
  Knot* knots;
  int knot_count;
  Spring* springs;
  int spring_count;

  // Requires: each knot's `via` is a spring to a knot with a lower number; all forces are 0. The nearer
  //           that tree is to the answer, the less work is left.
  // Ensures:  if it returns true, the knots' x have the least cost. It returns false, leaving them
  //           arbitrary, after about `work_limit` steps or if the minimum distances cannot be met.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool relax(std::int64_t work_limit) const {
    knots[0] = {0, -1, -1, 1, -1, -1, -1};
    for (int k = 1; k < knot_count; ++k) {
      const int via = knots[k].via;
      const Spring& spring = springs[via];
      const int parent = spring.from + spring.to - k;
      knots[k] = {knots[parent].x + (spring.to == k ? spring.rest : -spring.rest), -1, -1, 1, -1, -1, -1};
      attach(k, parent, via);
    }
    for (int k = knot_count - 1; k > 0; --k) knots[knots[k].parent].size += knots[k].size;
    // Each run of springs is settled in turn, the most strained first.
    constexpr int kRun = 16;
    for (int first = 0, quiet = 0; quiet < spring_count;) {
      const int end = least(first + kRun, spring_count);
      int entering = -1;
      for (int s = first, greatest = 0; s < end; ++s) {
        const int length = stretch(springs[s]);
        const int strain =
            springs[s].force == (length < 0 ? springs[s].push : -springs[s].pull) ? 0 : magnitude(length);
        if (strain > greatest) greatest = strain, entering = s;
      }
      work_limit -= end - first;
      if (entering < 0) {
        quiet += end - first;
        first = end == spring_count ? 0 : end;
        continue;
      }
      work_limit -= pivot(entering, stretch(springs[entering]));
      if (work_limit < 0) return false;
      quiet = 0;
    }
    for (int k = knot_count - 1; k >= 0; --k) knots[k].x = minus(knots[k].x, knots[0].x);
    for (int s = 0; s < spring_count; ++s)
      if (springs[s].force == kRigid || springs[s].force == -kRigid) return false;
    return true;
  }

  // A valid answer in linear time, for when relax() gives up: pulls knots together and apart in turn.
  OPWEAVE_HOST_DEVICE void approximate() const {
    constexpr int kRounds = 6;
    for (int k = 0; k < knot_count; ++k) knots[k].x = 0;
    separate();
    for (int round = 0; round < kRounds; ++round) {
      for (int i = 0; i < spring_count; ++i) {
        const Spring& spring = springs[round % 2 == 0 ? i : spring_count - 1 - i];
        if (spring.push == kRigid) continue;
        if (round % 2 == 0 || spring.from == 0) {
          knots[spring.to].x -= stretch(spring) / 2;
        } else {
          knots[spring.from].x += stretch(spring) / 2;
        }
      }
      separate();
    }
  }

  // Moves knots apart, as far to the left as to the right, until every minimum distance is met.
  //
  // Requires: the rigid springs form no cycle. One on the ground pins its knot; the pins leave room.
  // Cost:     O(knots + springs).
  OPWEAVE_HOST_DEVICE void separate() const {
    // The tree's fields serve as: child = first rigid spring out, chained through `force`;
    // size = rigid springs still to arrive; next = a topological order; parent and via = spare x.
    for (int k = 0; k < knot_count; ++k) knots[k] = {knots[k].x, knots[k].x, -1, 0, -1, -1, -1};
    for (int s = 0; s < spring_count; ++s) {
      Spring& spring = springs[s];
      if (spring.push != kRigid || spring.from == 0) continue;
      spring.force = knots[spring.from].child;
      knots[spring.from].child = s;
      ++knots[spring.to].size;
    }
    int queued = 0;
    for (int k = 0; k < knot_count; ++k)
      if (knots[k].size == 0) knots[queued++].next = k;
    for (int i = 0; i < queued; ++i)
      for (int s = knots[knots[i].next].child; s >= 0; s = springs[s].force)
        if (--knots[springs[s].to].size == 0) knots[queued++].next = springs[s].to;

    // The pins bound each knot on both sides. What starts within those bounds stays within them.
    for (int k = 0; k < knot_count; ++k) knots[k].parent = -2 * kRigid, knots[k].via = 2 * kRigid;
    for (int s = 0; s < spring_count; ++s)
      if (springs[s].push == kRigid && springs[s].from == 0)
        knots[springs[s].to].parent = knots[springs[s].to].via = springs[s].rest;
    push_apart(&Knot::parent, &Knot::via);
    for (int k = 1; k < knot_count; ++k)
      knots[k].parent = knots[k].x = limit(knots[k].x, knots[k].parent, knots[k].via);
    push_apart(&Knot::parent, &Knot::x);
    for (int k = 1; k < knot_count; ++k)
      knots[k].x = static_cast<int>((std::int64_t{knots[k].x} + knots[k].parent) >> 1);
  }

 private:
  OPWEAVE_HOST_DEVICE void push_apart(int Knot::*rightwards, int Knot::*leftwards) const {
    for (int i = 0; i < knot_count; ++i) {
      const Knot& knot = knots[knots[i].next];
      for (int s = knot.child; s >= 0; s = springs[s].force) {
        int& other = knots[springs[s].to].*rightwards;
        other = most(other, knot.*rightwards + springs[s].rest);
      }
    }
    for (int i = knot_count - 1; i >= 0; --i) {
      Knot& knot = knots[knots[i].next];
      for (int s = knot.child; s >= 0; s = springs[s].force)
        knot.*leftwards = least(knot.*leftwards, knots[springs[s].to].*leftwards - springs[s].rest);
    }
  }

  // While the solver works, the ground moves too. All knots may drift together, so x wraps round.
  OPWEAVE_HOST_DEVICE static int minus(int a, int b) {
    return static_cast<int>(static_cast<unsigned>(a) - static_cast<unsigned>(b));
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE int stretch(const Spring& spring) const {
    return minus(knots[spring.to].x, knots[spring.from].x) - spring.rest;
  }

  // How much more force can flow through `spring` away from its end `knot`.
  OPWEAVE_HOST_DEVICE static int room(const Spring& spring, int knot) {
    return spring.from == knot ? spring.push - spring.force : spring.force + spring.pull;
  }

  OPWEAVE_HOST_DEVICE static void send(Spring& spring, int knot, int amount) {
    spring.force += spring.from == knot ? amount : -amount;
  }

  OPWEAVE_HOST_DEVICE void attach(int k, int parent, int via) const {
    Knot& knot = knots[k];
    knot.parent = parent;
    knot.via = via;
    knot.previous = -1;
    knot.next = knots[parent].child;
    if (knot.next >= 0) knots[knot.next].previous = k;
    knots[parent].child = k;
  }

  OPWEAVE_HOST_DEVICE void detach(int k) const {
    const Knot& knot = knots[k];
    (knot.previous >= 0 ? knots[knot.previous].next : knots[knot.parent].child) = knot.next;
    if (knot.next >= 0) knots[knot.next].previous = knot.previous;
  }

  // Sends force round the cycle that `entering` closes, and swaps it for the tree spring that gives
  // way. Ties go to the last such spring after the cycle's apex, which rules out cycling.
  // Returns the steps taken.
  [[nodiscard]] OPWEAVE_HOST_DEVICE int pivot(int entering, int length) const {
    Spring& spring = springs[entering];
    const int source = length < 0 ? spring.from : spring.to;
    const int target = length < 0 ? spring.to : spring.from;
    int steps = 1, down_room = room(spring, source), down_cut = -1, up_room = 2 * kRigid, up_cut = -1;
    int down = source, up = target;
    for (; down != up; ++steps) {
      if (knots[down].size < knots[up].size) {
        const int free = room(springs[knots[down].via], knots[down].parent);
        if (free < down_room) down_room = free, down_cut = down;
        down = knots[down].parent;
      } else {
        const int free = room(springs[knots[up].via], up);
        if (free <= up_room) up_room = free, up_cut = up;
        up = knots[up].parent;
      }
    }
    if (const int amount = least(down_room, up_room); amount > 0) {
      send(spring, source, amount);
      for (int k = source; k != up; k = knots[k].parent) send(springs[knots[k].via], k, -amount);
      for (int k = target; k != up; k = knots[k].parent) send(springs[knots[k].via], k, amount);
    }
    const bool target_moves = up_cut >= 0 && up_room <= down_room;
    const int cut = target_moves ? up_cut : down_cut;
    if (cut < 0) return steps;

    const int root = target_moves ? target : source, holder = target_moves ? source : target;
    const int moved = knots[cut].size, distance = root == spring.to ? -length : length;
    for (int k = knots[cut].parent; k != up; k = knots[k].parent) knots[k].size -= moved;
    for (int k = holder; k != up; k = knots[k].parent) knots[k].size += moved;
    detach(cut);
    // Either side of the cut may move, so the smaller does.
    2 * moved <= knot_count ? shift(cut, distance) : shift(0, -distance);
    for (int k = root, parent = holder, via = entering, behind = 0;;) {
      const Knot old = knots[k];
      if (k != cut) detach(k);
      attach(k, parent, via);
      knots[k].size = moved - behind;
      if (k == cut) break;
      parent = k, via = old.via, behind = old.size, k = old.parent;
    }
    return steps + least(moved, knot_count - moved);
  }

  // Moves the subtree under `root`.
  OPWEAVE_HOST_DEVICE void shift(int root, int distance) const {
    for (int k = root;;) {
      knots[k].x = minus(knots[k].x, -distance);
      if (knots[k].child >= 0) {
        k = knots[k].child;
        continue;
      }
      while (k != root && knots[k].next < 0) k = knots[k].parent;
      if (k == root) return;
      k = knots[k].next;
    }
  }
};

}  // namespace opweave::layered
