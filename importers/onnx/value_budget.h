// Keeps the time and memory that go into following values in proportion to the number of nodes.
#pragma once

#include <forward_list>

#include "importers/onnx/rules.h"

namespace opweave::onnx {

// Lists as short as a shape are always followed. Longer ones are forgotten while the budget is spent.
class ValueBudget {
 public:
  // Before inference. Returns what the inputs that it has replaced point to.
  [[nodiscard]] std::forward_list<Fact> limit_inputs(Call& call) {
    left_ += kPerNode;
    std::forward_list<Fact> lighter;
    for (const Fact*& input : call.inputs)
      if (input != nullptr && !affords(*input)) input = &lighter.emplace_front(without_values(*input));
    return lighter;
  }

  void limit_results(Call& call) {
    for (Fact& result : call.results)
      if (!affords(result)) result = without_values(result);
  }

 private:
  static constexpr std::size_t kFree = 16, kPerNode = 4;

  static Fact without_values(const Fact& fact) {
    return {fact.element, fact.is_ranked, fact.shape, fact.is_sequence, fact.is_optional};
  }

  bool affords(const Fact& fact) {
    const std::size_t cost = fact.values.size() + fact.members.size() * (1 + fact.shape.size());
    if (cost <= kFree) return true;
    if (cost > left_) return false;
    left_ -= cost;
    return true;
  }

  std::size_t left_ = 1 << 19;
};

}  // namespace opweave::onnx
