#include "importers/mlir/result_types.h"

#include <algorithm>
#include <array>
#include <utility>

#include "importers/text/scanner.h"

namespace opweave::mlir {
namespace {

using enum ResultRule;

constexpr auto kRules = std::to_array<std::pair<std::string_view, ResultRule>>({
    {"affine.load", kElement},       {"arith.cmpf", kPredicate},
    {"arith.cmpi", kPredicate},      {"arith.mulsi_extended", kEach},
    {"arith.mului_extended", kEach}, {"llvm.fcmp", kPredicate},
    {"llvm.icmp", kPredicate},       {"math.isfinite", kPredicate},
    {"math.isinf", kPredicate},      {"math.isnan", kPredicate},
    {"memref.dim", kIndex},          {"memref.load", kElement},
    {"memref.rank", kIndex},         {"scf.for", kFirst},
    {"tensor.dim", kIndex},          {"tensor.extract", kElement},
    {"tensor.rank", kIndex},         {"tt.addptr", kFirst},
    {"tt.load", kPointee},           {"vector.extractelement", kElement},
});

// A type around its element type, which is all of a scalar's: `tensor<8x`, `f32` and `, #encoding>`.
struct Parts {
  std::string_view before, element, after;
};

Parts parts_of(std::string_view type) {
  if (!type.starts_with("tensor<") && !type.starts_with("memref<") && !type.starts_with("vector<"))
    return {{}, type, {}};
  static constexpr CharSet kSize = kDigit.with("?*[]x");
  std::size_t start = type.find('<') + 1;
  while (start < type.size() && kSize(type[start])) ++start;
  std::size_t end = start;
  for (int depth = 0; end < type.size() && (depth > 0 || (type[end] != ',' && type[end] != '>')); ++end)
    depth += type[end] == '<' ? 1 : type[end] == '>' ? -1 : 0;
  return {type.substr(0, start), type.substr(start, end - start), type.substr(end)};
}

std::string from_operand(ResultRule rule, std::string_view operand) {
  constexpr std::string_view kPointer = "!tt.ptr<";
  if (rule == kIndex) return "index";
  Parts parts = parts_of(operand);
  if (rule == kElement) return std::string(parts.element);
  if (rule == kPredicate) {
    parts.element = "i1";
  } else if (parts.element.starts_with(kPointer) && parts.element.ends_with('>')) {
    // An address space may follow what is pointed to: `!tt.ptr<f16, 1>`.
    parts.element = parts.element.substr(kPointer.size(), parts.element.size() - kPointer.size() - 1);
    if (!parts.element.ends_with('>')) parts.element = parts.element.substr(0, parts.element.rfind(','));
  }
  return std::string(parts.before).append(parts.element).append(parts.after);
}

}  // namespace

ResultRule result_rule_of(std::string_view op) {
  const auto* found = std::ranges::find(kRules, op, &std::pair<std::string_view, ResultRule>::first);
  return found == kRules.end() ? kLast : found->second;
}

void find_result_types(ResultRule rule, std::span<const std::string_view> listed, std::int64_t results,
                       GraphBuilder& builder, std::vector<StringId>& types) {
  types.clear();
  if (rule == kEach && listed.size() == 1 && results == 2) return types.assign(2, builder.intern(listed[0]));
  if (std::ssize(listed) < results || results == 0) return;
  if (rule == kLast || rule == kFirst || rule == kEach || results > 1) {
    for (const std::string_view type : rule == kFirst ? listed.first(results) : listed.last(results))
      types.push_back(builder.intern(type));
  } else {
    types.push_back(builder.intern(from_operand(rule, listed.back())));
  }
}

}  // namespace opweave::mlir
