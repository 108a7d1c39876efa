#include "importers/jaxpr/passing.h"

#include <algorithm>
#include <array>

#include "importers/text/strings.h"

namespace opweave::jaxpr {
namespace {

bool is_call(std::string_view primitive) {
  constexpr std::array<std::string_view, 12> kCalls{
      "jit",    "pjit",  "closed_call", "core_call",       "named_call",      "xla_call",
      "remat2", "remat", "checkpoint",  "custom_jvp_call", "custom_vjp_call", "custom_vjp_call_jaxpr"};
  return std::ranges::find(kCalls, primitive) != kCalls.end();
}

}  // namespace

void set_passing(const Graph& graph, const OpRecord& equation, std::int64_t operand_count,
                 std::vector<BodyUse>& uses) {
  const std::string_view primitive = graph.strings[equation.op];
  const auto count = [&](std::string_view parameter) {
    return std::min<std::int64_t>(parse_count(graph.attr(equation.attrs, parameter)).value_or(0),
                                  operand_count);
  };
  for (BodyUse& use : uses) {
    use.passing = is_call(primitive) || primitive == "cond" ? Passing::kDirect : Passing::kIfCountsMatch;
    use.operand_of_argument = positions(primitive == "cond" ? 1 : 0, operand_count);
    if (primitive != "while") continue;
    // Operands: the condition's constants, the body's constants, the carried values.
    const auto first = use.operand_of_argument.begin();
    const auto body_constants = first + count("cond_nconsts");
    if (graph.strings[use.role] == "cond_jaxpr") {
      use.operand_of_argument.erase(
          body_constants, first + std::min(count("cond_nconsts") + count("body_nconsts"), operand_count));
    } else {
      use.operand_of_argument.erase(first, body_constants);
    }
  }
}

}  // namespace opweave::jaxpr
