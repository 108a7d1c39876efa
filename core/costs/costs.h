// The arithmetic that each op of a graph does, from its kind and its shapes. See docs/costs.md.
#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/flow.h"

namespace opweave {

struct Costs {
  // O(nodes + edges).
  explicit Costs(const Flow& flow);

  // Per node, over all trips of the loops round it. NaN where they cannot be counted.
  std::vector<double> flops;
  std::vector<double> matmul_flops;  // The part of `flops` that is in matrix products.

  std::int64_t untyped_ops = 0;    // Their results have no full shape.
  std::int64_t uncounted_ops = 0;  // They have one, but no rule gives their FLOPs.
};

}  // namespace opweave
