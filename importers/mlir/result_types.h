// Tells the types of an op's results from the types that its text lists.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/graph_builder.h"

namespace opweave::mlir {

// Generic syntax, and the custom syntax of most ops, lists the results' types last. A rule says what else an
// op of the standard dialects or of Triton does.
struct ResultRule {
  std::string_view steps;  // One word for each result, of which the last may repeat. Empty: the last types.
  bool holds_after_arrow = false;  // Else `-> types` lists the results.
  bool is_known = false;           // Else the dialect is not, and its rule is a guess.
};

// For the op's custom syntax.
ResultRule result_rule_of(std::string_view op);

// What an op's text gives a rule to work with.
struct ListedTypes {
  std::span<const std::string_view> types;
  std::span<const StringId> of_operands;  // Each is empty if it is not known.
  std::string_view words;                 // What has no key: `[3, 0]`, `true`.
};

// Fills `types` with one type for each result, or leaves it empty if the text does not tell them.
void find_result_types(std::string_view steps, const ListedTypes& listed, std::int64_t results,
                       GraphBuilder& builder, std::vector<StringId>& types);

}  // namespace opweave::mlir
