// Finds positions on a line that minimise a sum of weighted distances, subject to minimum distances. This is
// the linear programme behind both layer assignment and coordinate assignment (Gansner, Koutsofios, North and
// Vo, 1993).
//
// It is solved as its dual, a minimum-cost circulation, by the primal network simplex method. A distance that
// costs in both directions is then one arc with bounds, where the paper needs an extra variable and two
// edges. cuda/placing.cuh has a twin of solve() for a warp, which must make the same pivots.
#pragma once

#include <cstdint>

#include "core/layout/layered/span.h"

namespace opweave::layered {

// A cost that forbids. It is small enough that sums of two do not overflow.
inline constexpr int kInfinite = 1 << 29;

// Asks that x[to] - x[from] be `length`. Each unit more costs `stretch_cost`, and each unit less
// `squeeze_cost`. An infinite `squeeze_cost` makes `length` a minimum distance.
struct Arc {
  int from = 0, to = 0;
  int length = 0;
  int stretch_cost = 0, squeeze_cost = 0;
  int flow = 0;  // The dual variable, which the solver keeps between -stretch_cost and squeeze_cost.
};

// Variable 0 is the origin, whose x is 0.
inline constexpr int kOrigin = 0;

// An unknown x, and its place in the solver's spanning tree of tight arcs (those that have exactly their
// length).
struct Variable {
  int x = 0;
  int parent = -1, tree_arc = -1;
  int size = 1;                              // Of its subtree.
  int child = -1, next = -1, previous = -1;  // Its first child, and its siblings.
};

struct NetworkSimplex {
  // The arrays may be longer than the counts, so that a caller can build the problem in place.
  Span<Variable> variables;
  int variable_count = 0;
  Span<Arc> arcs;
  int arc_count = 0;

  static constexpr int kRun = 16;

  // Requires: each variable's `tree_arc` leads to a variable with a lower number, and all flows are 0. The
  //           nearer that tree is to the answer, the less work is left.
  // Ensures:  if it returns true, the variables' x have the least cost. It returns false, and leaves them
  //           arbitrary, after about `work_limit` steps or if the minimum distances cannot be met.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool solve(std::int64_t work_limit) const {
    variables[kOrigin] = {};
    for (int v = 1; v < variable_count; ++v) {
      const int tree_arc = variables[v].tree_arc;
      const Arc& arc = arcs[tree_arc];
      const int parent = arc.from + arc.to - v;
      variables[v] = {.x = variables[parent].x + (arc.to == v ? arc.length : -arc.length)};
      attach(v, parent, tree_arc);
    }
    for (int v = variable_count - 1; v > 0; --v) variables[variables[v].parent].size += variables[v].size;
    // The search for an entering arc takes one run of arcs at a time, and stays with it until no arc there
    // violates optimality. The solver is done when it has passed all arcs without a pivot.
    for (int first = 0, quiet = 0; quiet < arc_count;) {
      const int end = least(first + kRun, arc_count);
      int entering = -1;
      for (int a = first, greatest = 0; a < end; ++a)
        if (const int own = strain(arcs[a], stretch(arcs[a])); own > greatest) greatest = own, entering = a;
      work_limit -= end - first;
      if (entering < 0) {
        quiet += end - first;
        first = end == arc_count ? 0 : end;
        continue;
      }
      work_limit -= pivot(entering, stretch(arcs[entering]));
      if (work_limit < 0) return false;
      quiet = 0;
    }
    for (int v = variable_count - 1; v >= 0; --v)
      variables[v].x = minus(variables[v].x, variables[kOrigin].x);
    for (int a = 0; a < arc_count; ++a)
      if (arcs[a].flow == kInfinite || arcs[a].flow == -kInfinite) return false;
    assert(verify_optimal());
    return true;
  }

  // Finds a valid but not optimal answer in linear time, for when solve() gives up. Each round halves the
  // stretch of every arc, and then restores the minimum distances.
  OPWEAVE_HOST_DEVICE void approximate() const {
    constexpr int kRounds = 6;
    for (int v = 0; v < variable_count; ++v) variables[v].x = 0;
    separate();
    for (int round = 0; round < kRounds; ++round) {
      for (int i = 0; i < arc_count; ++i) {
        const Arc& arc = arcs[round % 2 == 0 ? i : arc_count - 1 - i];
        if (arc.squeeze_cost == kInfinite) continue;
        if (round % 2 == 0 || arc.from == kOrigin) {
          variables[arc.to].x -= stretch(arc) / 2;
        } else {
          variables[arc.from].x += stretch(arc) / 2;
        }
      }
      separate();
    }
  }

  // Moves variables apart, as far to the left as to the right, until every minimum distance is met.
  //
  // Requires: the minimum distances form no cycle. One that starts at the origin fixes its variable, and the
  //           fixed variables leave enough room between them.
  // Cost:     O(variables + arcs).
  OPWEAVE_HOST_DEVICE void separate() const {
    // No tree is needed here, so its fields are reused and no memory is allocated:
    //   child             the first minimum distance out of the variable; `flow` chains the others
    //   size              the minimum distances into it that the topological sort has yet to see
    //   next              the topological order
    //   parent, tree_arc  a lower and an upper candidate for its x
    for (int v = 0; v < variable_count; ++v)
      variables[v] = {.x = variables[v].x, .parent = variables[v].x, .size = 0};
    for (int a = 0; a < arc_count; ++a) {
      Arc& arc = arcs[a];
      if (arc.squeeze_cost != kInfinite || arc.from == kOrigin) continue;
      arc.flow = variables[arc.from].child;
      variables[arc.from].child = a;
      ++variables[arc.to].size;
    }
    int queued = 0;
    for (int v = 0; v < variable_count; ++v)
      if (variables[v].size == 0) variables[queued++].next = v;
    for (int i = 0; i < queued; ++i)
      for (int a = variables[variables[i].next].child; a >= 0; a = arcs[a].flow)
        if (--variables[arcs[a].to].size == 0) variables[queued++].next = arcs[a].to;

    // The fixed variables give every other one a lower and an upper bound. An x that starts within those
    // bounds stays within them.
    for (int v = 0; v < variable_count; ++v)
      variables[v].parent = -2 * kInfinite, variables[v].tree_arc = 2 * kInfinite;
    for (int a = 0; a < arc_count; ++a)
      if (arcs[a].squeeze_cost == kInfinite && arcs[a].from == kOrigin)
        variables[arcs[a].to].parent = variables[arcs[a].to].tree_arc = arcs[a].length;
    push_apart(&Variable::parent, &Variable::tree_arc);
    for (int v = 1; v < variable_count; ++v)
      variables[v].parent = variables[v].x =
          limit(variables[v].x, variables[v].parent, variables[v].tree_arc);
    push_apart(&Variable::parent, &Variable::x);
    for (int v = 1; v < variable_count; ++v)
      variables[v].x = static_cast<int>((std::int64_t{variables[v].x} + variables[v].parent) >> 1);
  }

  // Whether the flow proves x optimal: it is conserved, it lies within its bounds, and every arc that is not
  // tight
  // carries all that it can. This overwrites the tree, for which there is no further use after solve().
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool verify_optimal() const {
    const auto balance = [&](int v) -> int& { return variables[v].previous; };
    for (int v = 0; v < variable_count; ++v) balance(v) = 0;
    for (int a = 0; a < arc_count; ++a) {
      const Arc& arc = arcs[a];
      const int least_flow = stretch(arc) < 0 ? arc.squeeze_cost : -arc.stretch_cost;
      const int most_flow = stretch(arc) > 0 ? -arc.stretch_cost : arc.squeeze_cost;
      if (arc.flow < least_flow || arc.flow > most_flow) return false;
      balance(arc.from) = minus(balance(arc.from), arc.flow);
      balance(arc.to) = minus(balance(arc.to), -arc.flow);
    }
    for (int v = 0; v < variable_count; ++v)
      if (balance(v) != 0) return false;
    return true;
  }

  // While the solver works, the origin moves too. All variables may drift together without limit, so
  // differences are taken modulo 2^32.
  OPWEAVE_HOST_DEVICE static int minus(int a, int b) {
    return static_cast<int>(static_cast<unsigned>(a) - static_cast<unsigned>(b));
  }

  // How far an arc that is `excess` too long is from optimal.
  OPWEAVE_HOST_DEVICE static int strain(const Arc& arc, int excess) {
    return arc.flow == (excess < 0 ? arc.squeeze_cost : -arc.stretch_cost) ? 0 : magnitude(excess);
  }

  // How much more flow `arc` can carry away from its end `variable`.
  OPWEAVE_HOST_DEVICE static int spare_capacity(const Arc& arc, int variable) {
    return arc.from == variable ? arc.squeeze_cost - arc.flow : arc.flow + arc.stretch_cost;
  }

  OPWEAVE_HOST_DEVICE static void send(Arc& arc, int variable, int amount) {
    arc.flow += arc.from == variable ? amount : -amount;
  }

 private:
  // Meets the minimum distances twice, in the topological order that separate() has found: once by raising
  // the field `rightwards`, and once by lowering the field `leftwards`.
  OPWEAVE_HOST_DEVICE void push_apart(int Variable::*rightwards, int Variable::*leftwards) const {
    for (int i = 0; i < variable_count; ++i) {
      const Variable& variable = variables[variables[i].next];
      for (int a = variable.child; a >= 0; a = arcs[a].flow) {
        int& other = variables[arcs[a].to].*rightwards;
        other = most(other, variable.*rightwards + arcs[a].length);
      }
    }
    for (int i = variable_count - 1; i >= 0; --i) {
      Variable& variable = variables[variables[i].next];
      for (int a = variable.child; a >= 0; a = arcs[a].flow)
        variable.*leftwards = least(variable.*leftwards, variables[arcs[a].to].*leftwards - arcs[a].length);
    }
  }

  [[nodiscard]] OPWEAVE_HOST_DEVICE int stretch(const Arc& arc) const {
    return minus(variables[arc.to].x, variables[arc.from].x) - arc.length;
  }

  OPWEAVE_HOST_DEVICE void attach(int v, int parent, int tree_arc) const {
    Variable& variable = variables[v];
    variable.parent = parent;
    variable.tree_arc = tree_arc;
    variable.previous = -1;
    variable.next = variables[parent].child;
    if (variable.next >= 0) variables[variable.next].previous = v;
    variables[parent].child = v;
  }

  OPWEAVE_HOST_DEVICE void detach(int v) const {
    const Variable& variable = variables[v];
    (variable.previous >= 0 ? variables[variable.previous].next : variables[variable.parent].child) =
        variable.next;
    if (variable.next >= 0) variables[variable.next].previous = variable.previous;
  }

  // Sends flow round the cycle that `entering` closes in the tree, and exchanges that arc for the one that
  // fills up first. Among equals the last one after the cycle's apex leaves, which rules out cycling. Returns
  // the number of steps taken.
  [[nodiscard]] OPWEAVE_HOST_DEVICE int pivot(int entering, int excess) const {
    Arc& arc = arcs[entering];
    const int source = excess < 0 ? arc.from : arc.to;
    const int target = excess < 0 ? arc.to : arc.from;
    int steps = 1, down_room = spare_capacity(arc, source), down_cut = -1, up_room = 2 * kInfinite,
        up_cut = -1;
    int down = source, up = target;
    for (; down != up; ++steps) {
      if (variables[down].size < variables[up].size) {
        const int free = spare_capacity(arcs[variables[down].tree_arc], variables[down].parent);
        if (free < down_room) down_room = free, down_cut = down;
        down = variables[down].parent;
      } else {
        const int free = spare_capacity(arcs[variables[up].tree_arc], up);
        if (free <= up_room) up_room = free, up_cut = up;
        up = variables[up].parent;
      }
    }
    if (const int amount = least(down_room, up_room); amount > 0) {
      send(arc, source, amount);
      for (int v = source; v != up; v = variables[v].parent) send(arcs[variables[v].tree_arc], v, -amount);
      for (int v = target; v != up; v = variables[v].parent) send(arcs[variables[v].tree_arc], v, amount);
    }
    const bool target_moves = up_cut >= 0 && up_room <= down_room;
    const int cut = target_moves ? up_cut : down_cut;
    if (cut < 0) return steps;

    const int root = target_moves ? target : source, holder = target_moves ? source : target;
    const int moved = variables[cut].size, distance = root == arc.to ? -excess : excess;
    for (int v = variables[cut].parent; v != up; v = variables[v].parent) variables[v].size -= moved;
    for (int v = holder; v != up; v = variables[v].parent) variables[v].size += moved;
    detach(cut);
    // Moving either side of the cut makes the entering arc tight, so the smaller side moves.
    2 * moved <= variable_count ? shift(cut, distance) : shift(kOrigin, -distance);
    for (int v = root, parent = holder, tree_arc = entering, behind = 0;;) {
      const Variable old = variables[v];
      if (v != cut) detach(v);
      attach(v, parent, tree_arc);
      variables[v].size = moved - behind;
      if (v == cut) break;
      parent = v, tree_arc = old.tree_arc, behind = old.size, v = old.parent;
    }
    return steps + least(moved, variable_count - moved);
  }

  // Moves the subtree under `root`.
  OPWEAVE_HOST_DEVICE void shift(int root, int distance) const {
    for (int v = root;;) {
      variables[v].x = minus(variables[v].x, -distance);
      if (variables[v].child >= 0) {
        v = variables[v].child;
        continue;
      }
      while (v != root && variables[v].next < 0) v = variables[v].parent;
      if (v == root) return;
      v = variables[v].next;
    }
  }
};

}  // namespace opweave::layered
