#include "core/views/tidy_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/analysis/roles.h"
#include "core/query/fields.h"
#include "core/query/short_names.h"

namespace opweave {
namespace {

using What = Inlined::What;

constexpr std::size_t kMostEntries = 4;

std::string with_shape(std::string_view word, const Flow& flow, NodeId s) {
  const std::string shape = flow.types.of_all(s).shape_text();
  return shape.empty() ? std::string(word) : fmt::format("{} {}", word, shape);
}

// From its name where that tells, else from its use.
std::string_view word_for_weight(const Flow& flow, NodeId named, NodeId shaped, NodeId user) {
  const std::string_view name = flow.graph.strings[flow.graph.name[named]];
  const std::string_view end = name.substr(name.size() - std::min<std::size_t>(name.size(), 12));
  const auto has = [&](std::string_view part) { return end.find(part) != std::string_view::npos; };
  if (has("bias")) return "b";
  if (has("_mean")) return "mean";
  if (has("_var")) return "var";
  const bool is_added = flow.verb[user] == Verb::kAdd || is_linear(flow.verb[user]);
  return is_added && flow.types.rank(shaped) == 1 && !has("weight") && !has("scale") ? "b" : "W";
}

// "4" for "{ { 4 } }", "[4]" and "dense<4>".
std::string_view without_brackets(std::string_view value) {
  if (value.starts_with("dense<")) value.remove_prefix(5);
  value.remove_prefix(std::min(value.find_first_not_of("{[< "), value.size()));
  return value.substr(0, value.find_last_not_of("}]> ") + 1);
}

std::string text_of_constant(const Flow& flow, NodeId named, NodeId shaped) {
  if (flow.graph.kind[named] == NodeKind::kOp) return short_op_name(flow.graph, named);
  const std::string_view value = flow.graph.attr(flow.graph.node_attrs[named], "value");
  if (const double number = parse_number(without_brackets(value)); !std::isnan(number))
    return number == std::trunc(number) && std::abs(number) < 1e7 ? fmt::format("{:.0f}", number)
                                                                  : fmt::format("{:.4g}", number);
  constexpr std::size_t kLongestValue = 14;
  if (!value.empty() && value.size() <= kLongestValue && value.find("...") == std::string_view::npos)
    return std::string(value);
  return with_shape("const", flow, shaped);
}

std::string entry_for(const TidyInput& input, NodeId user, const InlinedOperand& operand, bool is_alone) {
  const Flow& flow = input.source.flow();
  const NodeId named = input.origin[operand.value.named], shaped = input.origin[operand.value.shaped];
  const Verb verb = flow.verb[user];
  switch (operand.value.what) {
    case What::kWeight:
      return with_shape(word_for_weight(flow, named, shaped, user), flow, shaped);
    case What::kState:
      return with_shape("state", flow, shaped);
    case What::kIndex:
      return {};
    case What::kConstant:
      break;
  }
  const Verbs take_settings = Verb::kLeaf | Verb::kMove | Verb::kSlice | Verb::kStore | Verb::kReduce |
                              Verb::kPool | Verb::kResample | Verb::kTopK;
  if (take_settings.has(verb) && !operand.is_first) return {};
  std::string text = text_of_constant(flow, named, shaped);
  if (!operand.is_first || !is_alone) return text;
  return text + (verb == Verb::kSubtract ? " − x"
                 : verb == Verb::kDivide ? " / x"
                 : verb == Verb::kPower  ? " ^ x"
                                         : "");
}

}  // namespace

std::string note_on(const TidyInput& input, NodeId user, std::span<const InlinedOperand> operands) {
  std::vector<std::string> entries;
  for (const InlinedOperand& operand : operands)
    if (std::string entry = entry_for(input, input.origin[user], operand, operands.size() == 1);
        !entry.empty())
      entries.push_back(std::move(entry));
  if (const std::size_t count = entries.size(); count > kMostEntries) {
    entries.resize(1);
    entries.push_back(fmt::format("{} more", count - 1));
  }
  return fmt::format("{}", fmt::join(entries, ", "));
}

}  // namespace opweave
