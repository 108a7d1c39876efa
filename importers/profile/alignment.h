// Lines up the ops that ran with the ops of a graph, which has run through any number of times.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ids.h"

namespace opweave::profile {

struct Step {
  std::int32_t op = 0;
  std::uint64_t shapes = 0;  // A hash, or 0 if they are unknown.
  bool is_landmark = false;  // In the graph: no trace lacks it, and few other ops are like it.

  [[nodiscard]] bool fits(const Step& other) const {
    return op == other.op && (shapes == other.shapes || shapes == 0 || other.shapes == 0);
  }
};

struct Alignment {
  struct Match {
    std::int32_t run = kNone, step = kNone;
  };
  std::vector<Match> of_event;
  std::int32_t runs = 0;
  bool is_whole = false;  // Each run has nearly all landmarks, and all runs have the same.
};

// The landmarks are matched in order, and the steps between them by their longest common subsequence.
Alignment align(std::span<const Step> events, std::span<const Step> graph);

}  // namespace opweave::profile
