// What an op does, in broad terms that hold across frameworks.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/graph.h"

namespace opweave {

enum class OpClass : std::uint8_t {
  kOther,
  kInput,
  kParameter,
  kConstant,
  kOutput,
  kLinear,
  kActivation,
  kNormalization,
  kReduction,
  kElementwise,
  kMovement,
  kControl,
};

// As in the query `class:linear`.
std::string_view name_of(OpClass op_class);

// Ignores case, underscores, namespaces, overloads, and suffixes such as `2d` and `Backward0`.
OpClass classify_op(std::string_view op);

// By kind, else by op. A DOT graph whose nodes are mostly not named after ops has only kOther.
std::vector<OpClass> classify_nodes(const Graph& graph);

}  // namespace opweave
