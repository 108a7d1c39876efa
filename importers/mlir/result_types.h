// Tells the types of an op's results from the types that its text lists.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph_builder.h"

namespace opweave::mlir {

// Generic syntax, and the custom syntax of most ops, lists the results' types last. These are the others.
enum class ResultRule : std::uint8_t {
  kLast,
  kFirst,      // `tt.addptr %p, %i : result, offsets`
  kEach,       // `arith.mulsi_extended %a, %b : each_result`
  kIndex,      // `tensor.dim %t, %i : operand`
  kElement,    // `tensor.extract %t[%i] : operand`
  kPredicate,  // `arith.cmpf olt, %a, %b : operand`
  kPointee,    // `tt.load %p : operand`
};

// For the op's custom syntax.
ResultRule result_rule_of(std::string_view op);

// Fills `types` with one type for each result, or leaves it empty if the text does not tell them all.
void find_result_types(ResultRule rule, std::span<const std::string_view> listed, std::int64_t results,
                       GraphBuilder& builder, std::vector<StringId>& types);

}  // namespace opweave::mlir
