#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "importers/program/program.h"

namespace opweave::torch {

// Says which operands of the higher-order op `op` each of its subgraphs takes. Where the op makes the
// arguments itself, as `flex_attention` does, or the counts do not fit, the op keeps all its operands.
inline void set_passing(const Program& program, std::string_view op, std::int64_t operand_count,
                        std::vector<BodyUse>& uses) {
  constexpr std::array<std::string_view, 4> kLoops{"while_loop", "while_loop_stack_output", "scan",
                                                   "map_impl"};
  const bool is_loop = std::ranges::count(kLoops, op) > 0;
  const bool is_call =
      op == "cond" || (uses.size() == 1 && op != "associative_scan" && !op.starts_with("flex_"));
  const std::int64_t first = op == "cond" ? 1 : 0;
  for (BodyUse& use : uses) {
    // The second subgraph of an autograd function is its backward pass.
    const bool takes_them = is_loop || is_call || (op == "autograd_function_apply" && &use == uses.data());
    use.passing = is_loop ? Passing::kByArgument : Passing::kDirect;
    if (takes_them && std::ssize(program.bodies[use.body].arguments) == operand_count - first)
      use.operand_of_argument = positions(first, operand_count);
  }
}

}  // namespace opweave::torch
