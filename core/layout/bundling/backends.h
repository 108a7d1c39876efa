// Bundling, once for each back end.
#pragma once

#include <vector>

#include "core/layout/vector.h"

namespace opweave::bundling {

inline constexpr int kMostSamples = 48;

// Edges lie in the unit square. Edge e gets the samples first_sample[e] .. first_sample[e + 1]: at least
// three and at most kMostSamples, its ends included.
struct Job {
  std::vector<Vector> from, to;
  std::vector<int> first_sample{0};
  float strength = 0;
};

// Each returns the samples.
std::vector<Vector> run_on_cpu(const Job& job);
std::vector<Vector> run_on_cuda(const Job& job);

}  // namespace opweave::bundling
