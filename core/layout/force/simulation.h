// Lets a network settle, from its coarsest level to its finest, on any machine. Positions stay in the
// machine's memory; the host sees one small summary every few steps.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include "core/layout/force/backends.h"
#include "core/layout/force/coarsening.h"
#include "core/layout/force/forces.h"
#include "core/layout/force/landmarks.h"
#include "core/layout/force/repulsion.h"
#include "core/layout/force/schedule.h"
#include "core/layout/machine.h"

namespace opweave::force {

// The CPU has its own of these two, which fill its SIMD lanes.
template <class Machine>
void key_nodes(Machine& machine, int nodes, const KeyOnCurve& keying) {
  machine.for_each(nodes, keying);
}

// Returns what runs the Moves of one network.
template <class Machine>
auto prepare_moves(Machine& machine, const Network& /*network*/) {
  struct Moves {
    Machine& machine;
    void run(const Move& move) const {
      machine.for_each_row(move.network.size, move.network.first_bond, move);
    }
  };
  return Moves{machine};
}

template <class Machine>
class Repeller {
 public:
  // `room` holds a key for each node.
  Repeller(Machine& machine, SortRoom<Machine>& room, int most_nodes) : machine_(machine), room_(room) {
    const Tree largest = Tree::shaped_for(most_nodes);
    // SIMD lanes read whole sets of children, even past the end of the last tier.
    cells_ = machine.template make<Cell>(largest.first[largest.tiers] + kLeaf);
    machine.for_each(largest.first[largest.tiers] + kLeaf, Fill<Cell>{cells_, {}});
    arrivals_ = machine.template make<int>(1);
    machine.for_each(1, Fill<int>{arrivals_, 0});
  }

  // The order only affects speed and error, and serves for some steps.
  void sort(const Vector* position, int nodes, const Summary& bounds, float softness) {
    const float side = std::max({bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y, FLT_EPSILON});
    // Within squares far smaller than the push is soft, any order will do.
    int depth = 1;
    for (float square = side / 2; depth < KeyOnCurve::kMostDepth && square * square > softness / 16;
         square /= 2)
      ++depth;
    key_nodes(machine_, nodes, KeyOnCurve{position, bounds.low, 65535 / side, depth, room_.keys});
    room_.sort(nodes, UINT32_MAX >> 2 * (KeyOnCurve::kMostDepth - depth));
  }

  void push(const Vector* position, const float* mass, int nodes, float softness, float clearance,
            Vector* push) {
    Tree tree = Tree::shaped_for(nodes);
    tree.cells = cells_;
    fit_tree(machine_, TreeFitting{tree, room_.keys, position, mass}, arrivals_);
    repel(machine_, Repulsion{tree, room_.keys, softness, clearance, push});
  }

 private:
  Machine& machine_;
  SortRoom<Machine>& room_;
  Cell* cells_;
  int* arrivals_;  // Counts the workgroups that have fitted their branch. It is 0 between steps.
};

template <class Machine>
class Simulation {
 public:
  // Coarsens `finest` until a level has at most `enough` nodes.
  Simulation(Machine& machine, SortRoom<Machine>& room, const Job& job, const Network& finest, int enough)
      : machine_(machine),
        job_(job),
        levels_(coarsen(machine, room, finest, enough, job.seed)),
        repeller_(machine, room, finest.size),
        position_(vectors()),
        spare_(vectors()),
        velocity_(vectors()),
        push_(vectors()),
        next_(count_of(levels_) - 1) {}

  [[nodiscard]] bool is_done() const { return next_ < 0; }
  [[nodiscard]] const Network& next_level() const { return levels_[next_]; }

  void settle_next_level() {
    const Network& network = levels_[next_];
    const float jitter =
        network.parent == nullptr ? std::sqrt(static_cast<float>(job_.nodes)) : bond_length_ * kJitter;
    machine_.for_each_row(network.size, network.first_bond,
                          Scatter{network, position_, jitter, job_.seed + network.level, spare_, velocity_});
    std::swap(position_, spare_);
    settle(network);
    --next_;
  }

  [[nodiscard]] Settled last_settled() {
    if (next_ + 1 == count_of(levels_)) return {};
    const Network& network = levels_[next_ + 1];
    return {network.level, read_all(machine_, position_, network.size), bond_length_};
  }

  // Takes over one of its levels, which has settled elsewhere.
  void go_on_from(const Settled& settled) {
    next_ = settled.level - levels_.front().level - 1;
    machine_.write(position_, settled.position.data(), settled.position.size());
    bond_length_ = settled.bond_length;
  }

  // Tells the job's watcher the positions of the next level.
  void show(std::vector<Vector> position) {
    for (int i = count_of(parents_); i < next_; ++i)
      parents_.push_back(read_all(machine_, levels_[i].parent, levels_[i].size));
    for (int i = next_ - 1; i >= 0; --i) {
      std::vector<Vector> finer(parents_[i].size());
      for_each_index(count_of(finer), [&](int v) { finer[v] = position[parents_[i][v]]; });
      position = std::move(finer);
    }
    job_.watch(position);
  }

 private:
  // In typical bond lengths.
  static constexpr float kJitter = 0.05F, kAtRest = 0.003F;

  Vector* vectors() { return machine_.template make<Vector>(levels_.front().size); }

  Summary summarise(const Network& network, const Vector* push, Vector centre) {
    // Runs grow until there are about so many samples, while a thread's run stays short.
    constexpr int kSamples = 2048, kLongestRun = 16;
    const int run = std::clamp(network.size / kSamples, 1, kLongestRun);
    return machine_.reduce((network.size + run - 1) / run,
                           Summarise{network, position_, velocity_, push, centre, run,
                                     std::clamp(kSamples / 8 / network.size, 1, network.landmark_count),
                                     (network.bond_count + network.size - 1) / network.size});
  }

  void settle(const Network& network) {
    const int nodes = network.size;
    const double share = 1.0 * nodes / job_.nodes;
    // The push is softened over a mean node's mass. In a tiny graph that would leave it too weak for the
    // bonds.
    const auto softness = static_cast<float>(std::min(1.0, job_.nodes / 128.0) / share);
    const Schedule schedule(job_, network);
    const auto moves = prepare_moves(machine_, network);
    Summary summary = summarise(network, nullptr, {});
    for (int round = 0;; ++round) {
      const Gait gait = schedule.gait(round);
      bond_length_ = std::max(ratio(summary.bond_length, nodes) / Summary::kUnit, 0.01F);
      for (int step = 0, stride = schedule.landmark_stride(); step < kStepsPerRound; ++step) {
        if (schedule.sorts_before(step)) repeller_.sort(position_, nodes, summary, softness);
        repeller_.push(position_, network.mass, nodes, softness, gait.clearance, push_);
        moves.run(Move{.network = network,
                       .flow = job_.flow,
                       .position = position_,
                       .push = push_,
                       .velocity = velocity_,
                       .moved = spare_,
                       .momentum = gait.momentum,
                       .rate = gait.rate,
                       .longest_step = gait.longest_step * bond_length_,
                       .hop_length = ratio(summary.drawn, summary.hops + 1),
                       .landmark_stiffness = gait.landmark_stiffness * bond_stiffness(bond_length_),
                       .first_landmark = gait.landmark_stiffness > 0 ? step % stride : network.landmark_count,
                       .landmark_stride = stride});
        std::swap(position_, spare_);
      }
      if (job_.progress) job_.progress(share * (1 - schedule.heat(round) / 2));
      if (job_.watch && job_.wants_frame()) show(read_all(machine_, position_, nodes));
      if (round + 1 == schedule.rounds()) return;
      const Vector centre = (summary.low + summary.high) * 0.5F;
      summary = summarise(network, push_, centre);
      if (ratio(summary.travel, summary.bond_length + 1) < kAtRest) return;
      if (network.pins == nullptr && summary.outward > 0 && summary.inward > 0)
        rescale(nodes, centre, summary);
    }
  }

  // Growing or shrinking as a whole would take many steps, so it is done at once, towards the size at
  // which pull and push balance.
  void rescale(int nodes, Vector centre, Summary& summary) {
    const float factor =
        std::sqrt(std::sqrt(std::clamp(ratio(summary.outward, summary.inward), 0.1F, 10.0F)));
    machine_.for_each(nodes, Rescale{position_, centre, factor});
    summary.drawn = static_cast<std::int64_t>(static_cast<double>(summary.drawn) * factor);
    summary.low = (summary.low - centre) * factor;
    summary.high = (summary.high - centre) * factor;
  }

  static float ratio(std::int64_t a, std::int64_t b) { return static_cast<float>(a) / static_cast<float>(b); }

  Machine& machine_;
  const Job& job_;
  std::vector<Network> levels_;
  Repeller<Machine> repeller_;
  Vector *position_, *spare_, *velocity_, *push_;
  int next_;  // Among `levels_`.
  float bond_length_ = 1;
  std::vector<std::vector<int>> parents_;  // The host's copy of each level's, once a frame has needed it.
};

// The job's own network, with its landmarks, and room to sort its nodes and its bonds.
template <class Machine>
struct Finest {
  Finest(Machine& machine, const Job& job)
      : room(machine, std::max<std::size_t>(job.nodes, 2 * job.arcs.size())),
        network(make_network(machine, room, job.nodes, job.arcs, job.pins)) {
    add_landmarks(machine, network);
  }

  SortRoom<Machine> room;
  Network network;
};

}  // namespace opweave::force
