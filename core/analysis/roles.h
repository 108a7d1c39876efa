// What each value depends on. Most dumps do not say which inputs are weights, so that is told from their use.
#pragma once

#include <vector>

#include "core/analysis/flow.h"

namespace opweave {

// In rising order: a value has the highest role of its operands, or a higher one.
enum class Role : std::uint8_t {
  kConstant,
  kWeight,      // Made from weights and constants alone.
  kGiven,       // Made from the data without any weight: a token, an image, a mask or a position.
  kActivation,  // The data after it has met a weight.
};

struct Roles {
  explicit Roles(const Flow& flow);

  // Per node.
  std::vector<Role> role;
  std::vector<NodeId> weight;       // For Role::kWeight: the largest weight that it is made from.
  std::vector<std::int32_t> stage;  // The most matrix products and convolutions on a path to it.

  [[nodiscard]] bool is_data(NodeId v) const { return role[v] >= Role::kGiven; }
};

// Whether its elements are floating-point numbers, or the file does not say.
bool may_be_real(const Flow& flow, NodeId v);

}  // namespace opweave
