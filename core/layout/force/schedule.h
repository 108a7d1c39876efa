// How much work each level of a force layout gets, and how each step is taken.
//
// The constants were chosen by the stress and the neighbourhoods of 23 networks and meshes of 200 to 100,000
// nodes.
#pragma once

#include <algorithm>

#include "core/layout/force/backends.h"

namespace opweave::force {

inline constexpr int kStepsPerRound = 6;

// The manner of the steps of one round.
struct Gait {
  float momentum, rate;
  float longest_step;        // In typical bond lengths.
  float landmark_stiffness;  // Of all of them together, against a typical bond.
  float clearance;           // See Outlook.
};

class Schedule {
 public:
  Schedule(const Job& job, const Network& network)
      : nodes_(network.size),
        is_finest_(network.level == 0),
        has_time_(has_time(job)),
        is_tiny_(job.nodes <= 64),
        rounds_(rounds_for(job, network)) {}

  [[nodiscard]] int rounds() const { return rounds_; }
  // Falls from 1 towards 0.
  [[nodiscard]] float heat(int round) const {
    return 1 - static_cast<float>(round) / static_cast<float>(rounds_);
  }

  [[nodiscard]] Gait gait(int round) const {
    const float longest_step = 0.5F * heat(round);
    // The very last round only tidies the neighbourhoods: calmly, with a more exact push, and without
    // landmarks. On a network with hubs, that makes them a tenth better for 2% more stress.
    if (is_finest_ && round + 1 == rounds_) return {0.5F, 0.7F, longest_step, 0, 1.8F};
    // In a tiny graph, gentle steps would leave a ring twisted.
    if (has_time_ && !is_tiny_) return {0.8F, 0.6F, longest_step, 0.21F, 1.2F};
    // On the smallest levels, firm landmarks would hold a mesh in its folds.
    constexpr int kUnfoldingNodes = 300;
    return {0.85F, 0.8F, longest_step, is_finest_ ? 0.2F : nodes_ < kUnfoldingNodes ? 0.1F : 0.3F, 1.2F};
  }

  // Round the hubs of a large level, one step carries a node past many others. Tiles that have spread are
  // slow, and push less exactly.
  [[nodiscard]] bool sorts_before(int step) const { return step == 0 || nodes_ > 4000; }

  // In a large graph, every third landmark acts in a step. Momentum evens that out.
  [[nodiscard]] int landmark_stride() const { return nodes_ > 128 && !has_time_ ? 3 : 1; }

 private:
  // A small graph can afford many gentle steps, which give it less stress than a few bold ones.
  static bool has_time(const Job& job) { return job.nodes < 4000; }

  // Small levels are cheap and decide the overall shape, so each level gets about the same work, within
  // limits.
  static int rounds_for(const Job& job, const Network& network) {
    const int scale = job.effort == Effort::kFast ? 1 : job.effort == Effort::kNormal ? 2 : 8;
    const int work = std::clamp(200'000'000 / job.nodes, 6000, 40'000) + job.nodes / 4;
    const int fewest = network.level == 0 ? 2 * scale : (3 * scale + 1) / 2;
    return std::clamp(work * scale / (network.size + network.bond_count / 4), fewest,
                      (has_time(job) ? 20 : 15) * scale);
  }

  int nodes_;
  bool is_finest_, has_time_, is_tiny_;
  int rounds_;
};

}  // namespace opweave::force
