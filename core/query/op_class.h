// What an op does, in broad terms that hold across frameworks.
#pragma once

#include <cstdint>
#include <string>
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

// The parts of an op's name between its dots and colons, in the form in which they are looked up:
// `aten.conv2d.default` gives "aten", "conv" and "default".
std::vector<std::string> words_of_op(std::string_view op);

// By kind, else by op. A DOT graph whose nodes are mostly not named after ops has only kOther.
std::vector<OpClass> classify_nodes(const Graph& graph);

}  // namespace opweave
