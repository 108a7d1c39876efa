#include "importers/onnx/stated_types.h"

#include <algorithm>

#include "importers/onnx/values.h"

namespace opweave::onnx {
namespace {

bool contradict(const Fact& a, const Fact& b) {
  if (a.element != b.element && a.element != element::kUnknown && b.element != element::kUnknown) return true;
  const auto may_be_equal = [](const SizeExpr& x, const SizeExpr& y) {
    return !x.number() || !y.number() || x == y;
  };
  return a.is_ranked && b.is_ranked && !std::ranges::equal(a.shape, b.shape, may_be_equal);
}

}  // namespace

SizeExpr StatedTypes::size_named(const std::string& text) {
  const auto [known, is_new] = sizes_.try_emplace(text);
  if (!is_new) return known->second;
  SizeNames own;
  known->second = size_of_symbol(text, fixed_, own);
  if (known->second.number().value_or(0) < 0) known->second = {};
  if (reads_inputs_) input_names_.insert(own.begin(), own.end());
  if (!std::ranges::all_of(own, [&](const std::string& name) { return input_names_.contains(name); }))
    made_up_.insert(known->second.key());
  names_.merge(own);
  return known->second;
}

std::string StatedTypes::merge_into(Fact& fact, std::string_view type_proto) {
  Fact stated = read_type(type_proto, [&](const std::string& text) { return size_named(text); });
  if (!stated.other_type.empty()) {
    fact = std::move(stated);
    return {};
  }
  if (contradict(fact, stated)) {
    const std::string problem = " is given as " + stated.text() + ", but comes out as " + fact.text();
    if (fixed_.empty()) fact = std::move(stated);
    return problem + "; " + fact.text() + " is shown";
  }
  fact.other_type.clear();
  fact.is_sequence = stated.is_sequence;
  fact.is_optional = stated.is_optional;
  if (stated.element != element::kUnknown) fact.element = stated.element;
  if (stated.is_ranked && !fact.is_ranked) fact.set_shape(stated.shape);
  for (std::int64_t i = 0; i < stated.rank(); ++i) {
    const SizeExpr& size = stated.shape[i];
    SizeExpr& inferred = fact.shape[i];
    if (size.is_unknown() || inferred.number()) continue;
    if (size.number() || !inferred.is_spelled() || !made_up_.contains(size.key())) inferred = size;
  }
  return {};
}

void StatedTypes::tell_unknown_sizes_apart(Fact& fact) {
  for (SizeExpr& size : fact.shape)
    if (size.is_unknown()) size = SizeExpr::nameless(nameless_count_++);
}

}  // namespace opweave::onnx
