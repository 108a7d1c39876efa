// Lets a network settle, from its coarsest level to its finest, on any machine. Positions stay in the
// machine's memory; the host sees one small summary every few steps.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include "core/layout/force/backends.h"
#include "core/layout/force/forces.h"
#include "core/layout/force/repulsion.h"
#include "core/layout/machine.h"

namespace opweave::force {

// The CPU has its own of these, which fill its SIMD lanes.
template <class Machine>
void key_nodes(Machine& machine, int nodes, const KeyOnCurve& keying) {
  machine.for_each(nodes, keying);
}

template <class Machine>
void move_nodes(Machine& machine, const Move& move) {
  machine.for_each(move.network.size, move);
}

template <class Machine>
void pull_sheaves(Machine& machine, int count, const PullSheaf& pulling) {
  machine.for_each(count, pulling);
}

template <class Machine>
Summary summarise(Machine& machine, const Summarise& summing) {
  return machine.reduce(summing.network.size, summing);
}

template <class Machine>
class Repeller {
 public:
  Repeller(Machine& machine, int most_nodes)
      : machine_(machine),
        keys_(machine.template make<std::uint64_t>(most_nodes)),
        spare_(machine.template make<std::uint64_t>(most_nodes)) {
    const Tree largest = Tree::shaped_for(most_nodes);
    cells_ = machine.template make<Cell>(largest.first[largest.tiers]);
  }

  // The order only affects speed and error, and serves for some steps.
  void sort(const Vector* position, int nodes, const Summary& bounds) {
    const float side = std::max({bounds.high.x - bounds.low.x, bounds.high.y - bounds.low.y, FLT_EPSILON});
    key_nodes(machine_, nodes, KeyOnCurve{position, bounds.low, 65535 / side, keys_});
    sorted_ = machine_.sort(keys_, spare_, nodes);
  }

  void push(const Vector* position, const float* mass, int nodes, float softness, Vector* push) {
    Tree tree = Tree::shaped_for(nodes);
    tree.cells = cells_;

    machine_.for_each(nodes, GatherBodies{sorted_, position, mass, cells_});
    for (int tier = 1; tier < tree.tiers; ++tier) machine_.for_each(tree.count(tier), FitCells{tree, tier});
    repel(machine_, Repulsion{tree, sorted_, softness, push});
  }

 private:
  Machine& machine_;
  std::uint64_t *keys_, *spare_;
  const std::uint64_t* sorted_ = nullptr;
  Cell* cells_;
};

template <class Machine>
class Simulation {
 public:
  Simulation(Machine& machine, const Job& job)
      : machine_(machine),
        job_(job),
        repeller_(machine, job.levels.front().size()),
        position_(vectors()),
        spare_(vectors()),
        velocity_(vectors()),
        push_(vectors()),
        sheaves_(machine.template make<Pull>(job.levels.front().bonds.size() / kSheaf)) {}

  std::vector<Vector> run() {
    for (level_ = count_of(job_.levels) - 1; level_ >= 0; --level_) {
      begin_level();
      settle();
    }
    return positions();
  }

 private:
  static constexpr int kStepsPerRound = 6, kMostRounds = 40, kSortEveryStep = 4000;
  // In typical bond lengths.
  static constexpr float kJitter = 0.05F, kLongestStep = 0.5F, kAtRest = 0.003F;

  Vector* vectors() { return machine_.template make<Vector>(job_.levels.front().size()); }

  std::vector<Vector> positions() {
    std::vector<Vector> result;
    compute(machine_, result, nodes_, [&](Vector* room) { return Copy<Vector>{position_, room}; });
    return result;
  }

  void begin_level() {
    const Network& network = job_.levels[level_];
    nodes_ = network.size();
    sheaf_list_ = collect<Sheaf>(nodes_, [&](int v, std::vector<Sheaf>& list) {
      for (int s = (network.first_bond[v] + kSheaf - 1) / kSheaf; s < network.first_bond[v + 1] / kSheaf; ++s)
        list.push_back({s, v});
    });
    shared_sheaf_list_ = machine_.share(sheaf_list_);
    network_ = {nodes_,
                machine_.share(network.first_bond),
                machine_.share(network.bonds),
                machine_.share(network.mass),
                network.pins.empty() ? nullptr : machine_.share(network.pins),
                count_of(network.landmarks),
                machine_.share(network.landmarks),
                machine_.share(network.hops),
                job_.flow,
                sheaves_};
    const bool is_coarsest = network.parent.empty();
    const float jitter =
        is_coarsest ? std::sqrt(static_cast<float>(job_.levels.front().size())) : bond_length_ * kJitter;
    machine_.for_each(nodes_, Scatter{network_, is_coarsest ? nullptr : machine_.share(network.parent),
                                      position_, jitter, job_.seed + level_, spare_, velocity_});
    std::swap(position_, spare_);
  }

  // Small levels are cheap and decide the overall shape, so they get more rounds.
  [[nodiscard]] int rounds() const {
    const int scale = job_.effort == Effort::kFast ? 2 : job_.effort == Effort::kNormal ? 4 : 16;
    return std::clamp(10'000 * scale / nodes_, scale, kMostRounds * scale / 4);
  }

  // After every change of the positions.
  void renew_sheaves() {
    pull_sheaves(machine_, count_of(sheaf_list_), PullSheaf{network_, shared_sheaf_list_, position_});
  }

  void settle() {
    const double share = 1.0 * nodes_ / job_.levels.front().size();
    // The push is softened over a mean node's mass. In a tiny graph that would leave it too weak for the
    // bonds.
    const auto softness = static_cast<float>(std::min(1.0, job_.levels.front().size() / 128.0) / share);
    renew_sheaves();
    Summary summary = summarise(machine_, Summarise{network_, position_, velocity_, nullptr, {}});
    for (int round = 0, last = rounds() - 1; round <= last; ++round) {
      const float heat = 1 - static_cast<float>(round) / static_cast<float>(last + 1);
      bond_length_ = std::max(ratio(summary.bond_length, nodes_) / Summary::kUnit, 0.01F);
      for (int step = 0; step < kStepsPerRound; ++step) {
        // Round hubs, one step carries a node past many others, and tiles that have spread are slow.
        if (step == 0 || nodes_ > kSortEveryStep) repeller_.sort(position_, nodes_, summary);
        repeller_.push(position_, network_.mass, nodes_, softness, push_);
        move_nodes(machine_, Move{network_, position_, push_, velocity_, spare_,
                                  bond_length_ * kLongestStep * heat, ratio(summary.drawn, summary.hops + 1),
                                  kLandmarkStiffness * bond_stiffness(bond_length_)});
        std::swap(position_, spare_);
        renew_sheaves();
      }
      const Vector centre = (summary.low + summary.high) * 0.5F;
      summary = summarise(machine_, Summarise{network_, position_, velocity_, push_, centre});
      if (job_.progress) job_.progress(share * (1 - heat / 2));
      if (job_.watch) job_.watch(level_, positions());
      if (round == last || ratio(summary.travel, summary.bond_length + 1) < kAtRest) break;
      if (network_.pins == nullptr && summary.outward > 0 && summary.inward > 0) rescale(centre, summary);
    }
  }

  // Growing or shrinking as a whole would take many steps, so it is done at once, towards the size at
  // which pull and push balance.
  void rescale(Vector centre, Summary& summary) {
    const float factor =
        std::sqrt(std::sqrt(std::clamp(ratio(summary.outward, summary.inward), 0.1F, 10.0F)));
    machine_.for_each(nodes_, Rescale{position_, centre, factor});
    renew_sheaves();
    summary.drawn = static_cast<std::int64_t>(static_cast<double>(summary.drawn) * factor);
    summary.low = (summary.low - centre) * factor;
    summary.high = (summary.high - centre) * factor;
  }

  static float ratio(std::int64_t a, std::int64_t b) { return static_cast<float>(a) / static_cast<float>(b); }

  Machine& machine_;
  const Job& job_;
  Repeller<Machine> repeller_;
  Vector *position_, *spare_, *velocity_, *push_;
  Pull* sheaves_;
  Array<Sheaf> sheaf_list_;
  const Sheaf* shared_sheaf_list_ = nullptr;
  NetworkView network_{};
  int level_ = 0, nodes_ = 0;
  float bond_length_ = 1;
};

}  // namespace opweave::force
