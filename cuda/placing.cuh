// The kernel of coordinate assignment, with one warp for each strip. Its solver makes the same pivots as
// NetworkSimplex::solve, and so gives the same x, but no lane ever walks round a cycle or through a subtree.
//
// The tree is kept as the *interval* that each subtree takes in a preorder. One comparison then tells whether
// a variable lies above another, so the lanes share out the variables: each sees for itself whether it is on
// the cycle, whether it moves, and where it comes to lie in the preorder.
#pragma once

#include <cstdint>

#include "core/layout/layered/passes/coordinate_assignment.h"
#include "cuda/ordering.cuh"

namespace opweave::layered {

class WarpSimplex {
 public:
  struct alignas(8) Subtree {
    int first, size;
    __device__ bool holds(int place) const {
      return static_cast<unsigned>(place - first) < static_cast<unsigned>(size);
    }
  };
  static constexpr std::size_t kBytesPerVariable = sizeof(Subtree) + 3 * sizeof(int);

  // `memory` has room for the variables. `arcs` are those of `system`, or a copy.
  __device__ WarpSimplex(const NetworkSimplex& system, Arc* arcs, void* memory)
      : system_(system),
        count_(system.variable_count),
        arc_count_(system.arc_count),
        arcs_(arcs),
        subtree_(static_cast<Subtree*>(memory)),
        x_(reinterpret_cast<int*>(subtree_ + count_)),
        parent_(x_ + count_),
        tree_arc_(parent_ + count_) {}

  __device__ bool solve(std::int64_t work_limit) const {
    plant_tree();
    // Each half of the warp prices one run.
    static_assert(2 * kRun == kWarpSize);
    const auto after = [&](int run) { return run + kRun < arc_count_ ? run + kRun : 0; };
    for (int run = 0, quiet = 0; quiet < arc_count_;) {
      const int a = (lane() < kRun ? run : after(run)) + lane() % kRun;
      const int excess = a < arc_count_ ? stretch(arcs_[a]) : 0;
      const int strain = excess == 0 ? 0 : NetworkSimplex::strain(arcs_[a], excess);
      const unsigned strained = __ballot_sync(Warp::kAll, strain > 0);
      unsigned half = 0xffffU;
      for (; half != 0 && quiet < arc_count_; half <<= kRun, run = after(run)) {
        const int length = least(+kRun, arc_count_ - run);
        work_limit -= length;
        if ((strained & half) != 0) break;
        quiet += length;
      }
      if (half == 0 || quiet >= arc_count_) continue;
      int greatest = strain;
      for (int distance = kRun / 2; distance > 0; distance /= 2)
        greatest = most(greatest, __shfl_xor_sync(Warp::kAll, greatest, distance));
      const int chosen = __ffs(__ballot_sync(Warp::kAll, strain == greatest) & half) - 1;
      work_limit -= pivot(__shfl_sync(Warp::kAll, a, chosen), __shfl_sync(Warp::kAll, excess, chosen));
      if (work_limit < 0) return false;
      quiet = 0;
    }
    for (int v = lane(); v < count_; v += kWarpSize)
      system_.variables[v].x = NetworkSimplex::minus(x_[v], x_[kOrigin]);
    bool is_infeasible = false;
    for (int a = lane(); a < arc_count_; a += kWarpSize)
      is_infeasible |= magnitude(arcs_[a].flow) == kInfinite;
    __syncwarp();
    return !__any_sync(Warp::kAll, is_infeasible);
  }

 private:
  static constexpr int kRun = NetworkSimplex::kRun;

  __device__ static int lane() { return static_cast<int>(threadIdx.x); }
  __device__ int stretch(const Arc& arc) const {
    return NetworkSimplex::minus(x_[arc.to], x_[arc.from]) - arc.length;
  }

  __device__ void plant_tree() const {
    for (int v = lane(); v < count_; v += kWarpSize) tree_arc_[v] = kNone, subtree_[v] = {0, 1}, x_[v] = 0;
    __syncwarp();
    if (lane() == 0) {
      choose_first_tree(arcs_, arc_count_, [this](int v) -> int& { return tree_arc_[v]; });
      // Parents have lower numbers. Until the last loop, `first` is a subtree's offset within its parent's.
      for (int v = count_ - 1; v > 0; --v) {
        const int parent = parent_[v] = arcs_[tree_arc_[v]].from + arcs_[tree_arc_[v]].to - v;
        subtree_[v].first = subtree_[parent].size;
        subtree_[parent].size += subtree_[v].size;
      }
      for (int v = 1; v < count_; ++v) {
        const Arc& arc = arcs_[tree_arc_[v]];
        x_[v] = x_[parent_[v]] + (arc.to == v ? arc.length : -arc.length);
        subtree_[v].first += subtree_[parent_[v]].first;
      }
    }
    __syncwarp();
  }

  // The arc of a cycle that fills up first.
  struct Bottleneck {
    int room;
    int cut;     // The variable below it, or kNone for the entering arc.
    int length;  // Of the cycle.
  };

  // `source` and `target` are places in the preorder. The low half of a key breaks ties as the serial solver
  // does: first the arcs above the target from the top, then the entering arc, then the others from the
  // bottom.
  __device__ Bottleneck find_bottleneck(int entering_room, int source, int target) const {
    std::int64_t key = std::int64_t{entering_room} << 32 | count_;
    int cut = kNone, length = 0;
    for (int v = lane(); v < count_; v += kWarpSize) {
      const Subtree own = subtree_[v];
      const bool leads_up = own.holds(target);
      if (leads_up == own.holds(source)) continue;
      ++length;
      const int room = NetworkSimplex::spare_capacity(arcs_[tree_arc_[v]], leads_up ? v : parent_[v]);
      const std::int64_t offer = std::int64_t{room} << 32 | (count_ + (leads_up ? -own.size : own.size));
      if (offer < key) key = offer, cut = v;
    }
    std::int64_t best = key;
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
      best = least(best, __shfl_xor_sync(Warp::kAll, best, distance));
      length += __shfl_xor_sync(Warp::kAll, length, distance);
    }
    return {.room = static_cast<int>(best >> 32),
            .cut = __shfl_sync(Warp::kAll, cut, __ffs(__ballot_sync(Warp::kAll, key == best)) - 1),
            .length = length + 1};
  }

  // Returns the number of steps that the serial solver would take.
  __device__ int pivot(int entering, int excess) const {
    const Arc arc = arcs_[entering];
    const int source = excess < 0 ? arc.from : arc.to, target = arc.from + arc.to - source;
    const int source_place = subtree_[source].first, target_place = subtree_[target].first;
    const Bottleneck neck =
        find_bottleneck(NetworkSimplex::spare_capacity(arc, source), source_place, target_place);

    // The subtree under the cut turns round to have `root` on top, and goes right after `holder`. If the
    // entering arc is the bottleneck, that subtree is empty.
    const Subtree moved = neck.cut == kNone ? Subtree{0, 0} : subtree_[neck.cut];
    const bool target_moves = moved.holds(target_place);
    const int root = target_moves ? target : source, holder = source + target - root;
    const int held_at = target_moves ? source_place : target_place,
              distance = root == arc.to ? -excess : excess;
    const bool goes_back = held_at < moved.first;
    const int start = held_at + 1 - (goes_back ? 0 : moved.size);
    const Subtree passed = goes_back ? Subtree{start, moved.first - start}
                                     : Subtree{moved.first + moved.size, start - moved.first};
    __syncwarp();
    for (int v = lane(); v < count_; v += kWarpSize) {
      Subtree own = subtree_[v];
      const bool leads_up = own.holds(target_place), is_on_cycle = leads_up != own.holds(source_place);
      if (is_on_cycle) NetworkSimplex::send(arcs_[tree_arc_[v]], v, leads_up ? neck.room : -neck.room);
      if (moved.holds(own.first)) {
        x_[v] = NetworkSimplex::minus(x_[v], -distance);
        if (!is_on_cycle) subtree_[v].first = start + place_after_turning(own.first, root);
        continue;
      }
      if (is_on_cycle) own.size += leads_up == target_moves ? -moved.size : moved.size;
      if (passed.holds(own.first)) own.first += goes_back ? moved.size : -moved.size;
      subtree_[v] = own;
    }
    __syncwarp();
    if (lane() == 0) {
      NetworkSimplex::send(arcs_[entering], source, neck.room);
      for (int v = root, parent = holder, tree_arc = entering, behind = 0; behind < moved.size;) {
        const int size = subtree_[v].size, next = parent_[v];
        subtree_[v] = {start + behind, moved.size - behind};
        parent_[v] = parent;
        exchange(tree_arc_[v], tree_arc);
        parent = v, behind = size, v = next;
      }
    }
    __syncwarp();
    return neck.length + least(moved.size, count_ - moved.size);
  }

  // Each variable on the way up from `root` becomes the last child of the one before it, and keeps its other
  // children in their order.
  __device__ int place_after_turning(int place, int root) const {
    Subtree inner{0, 0}, outer = subtree_[root];
    for (int v = root; !outer.holds(place); outer = subtree_[v = parent_[v]]) inner = outer;
    return place - outer.first + (place < inner.first ? inner.size : 0);
  }

  const NetworkSimplex& system_;
  int count_, arc_count_;
  Arc* arcs_;
  Subtree* subtree_;
  int *x_, *parent_, *tree_arc_;
};

struct PlaceStripByWarp {
  // A multiprocessor with 228 KB has room for five. A larger problem is solved in global memory.
  static constexpr std::size_t kSharedBytes = 44 << 10;

  PlaceStrip placing;

  struct Memory {
    PlaceStrip::Memory problem;
    char* tree;
  };

  __host__ __device__ Memory carve(Scratch& scratch) const {
    const PlaceStrip::Memory problem = placing.carve(scratch);
    return {problem, scratch.take<char>(problem.variables.size() * WarpSimplex::kBytesPerVariable)};
  }

  __device__ void operator()(int task, Scratch scratch) const {
    __shared__ std::int64_t near[kSharedBytes / sizeof(std::int64_t)];
    const Memory memory = carve(scratch);
    placing.place(Warp{nullptr}, task, memory.problem, [&](const NetworkSimplex& system) {
      // Every pivot reads the whole tree but few of the arcs, so the tree has the first claim.
      const std::size_t tree_bytes = system.variable_count * WarpSimplex::kBytesPerVariable;
      Arc* arcs = system.arcs.data();
      if (tree_bytes + system.arc_count * sizeof(Arc) <= kSharedBytes) {
        arcs = reinterpret_cast<Arc*>(reinterpret_cast<char*>(near) + tree_bytes);
        for (int a = static_cast<int>(threadIdx.x); a < system.arc_count; a += kWarpSize)
          arcs[a] = system.arcs[a];
      }
      const WarpSimplex solver(system, arcs,
                               tree_bytes <= kSharedBytes ? static_cast<void*>(near) : memory.tree);
      if (!solver.solve(placing.work_limit(system)) && threadIdx.x == 0) system.approximate();
      __syncwarp();
    });
  }
};

inline void place_strips(CudaMachine& machine, int count, const PlaceStrip& placing) {
  machine.for_each_warp(count, PlaceStripByWarp{placing});
}

}  // namespace opweave::layered
