// Finds a backward pass from structure. Its mark is the gradient of a weight: a product that takes what a
// layer took, gives a value as large as that layer's weight, and feeds no further product.
#pragma once

#include <vector>

#include "core/analysis/phases.h"

namespace opweave {

struct BackwardPass {
  // Per node. Both are empty if there is no backward pass.
  std::vector<std::uint8_t> is_after;     // It is a cotangent, or depends on one.
  std::vector<std::uint8_t> feeds_layer;  // A product or a convolution depends on it.
  std::vector<NodeId> first_cotangents;   // Those that depend on no other.
};

BackwardPass find_backward_pass(const Flow& flow, const Roles& roles);

struct Update {
  std::vector<Gradient> gradients;  // Of the weights that are updated.
  std::vector<NodeId> taken;        // All gradients that the optimiser takes.
};

// Follows pointwise ops from the gradients to the results. Empty unless a result is a weight that has been
// changed.
Update find_update(const Flow& flow, const BackwardPass& backward,
                   const std::vector<std::uint8_t>& is_forward);

// For a graph whose results are the gradients themselves.
std::vector<Gradient> match_gradients(const Flow& flow, const Roles& roles, const BackwardPass& backward);

}  // namespace opweave
