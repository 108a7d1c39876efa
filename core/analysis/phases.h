// The forward pass, the backward pass and the update of a training step, and the weights that they work on.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "core/analysis/roles.h"

namespace opweave {

enum class Phase : std::uint8_t { kForward, kBackward, kUpdate };
inline constexpr std::array<std::string_view, 3> kPhaseNames{"forward", "backward", "update"};

struct Gradient {
  NodeId weight = kNone, gradient = kNone;
};

struct Phases {
  // From structure, and from JAX's scopes where there are any. O(nodes + edges).
  Phases(const Flow& flow, const Roles& roles);

  // Per node. An input or a constant is in the first phase that uses it.
  std::vector<Phase> phase;
  // Per node: the forward pass needs it, and does not merely keep it for the backward pass.
  std::vector<std::uint8_t> is_essential;
  // Per node: the elements of a weight that is used. 0 for buffers, optimiser state and all else.
  std::vector<double> parameters;
  std::vector<Gradient> gradients;  // By weight.
  // The graph is a backward pass of torch.compile alone. Its saved values cannot be told from its weights.
  bool is_lone_backward = false;

  // A weight's gradient, or a gradient's weight; else kNone.
  [[nodiscard]] NodeId partner_of(NodeId v) const;
};

}  // namespace opweave
