// The text that a rule's `show` adds to labels and titles.
#pragma once

#include <string>
#include <vector>

#include "core/query/fields.h"

namespace opweave {

// A field's numbers with their unit and, where they add up, their share of the drawing's total.
class ShownNumbers {
 public:
  ShownNumbers(const std::string& name, NodeFields& fields);

  // "12.5 ms · 23%". Empty for zero or no number, but "not counted" for FLOPs that could not be.
  [[nodiscard]] std::string of_node(NodeId v) const;
  [[nodiscard]] std::string of_group(GroupId g) const { return text(of_group_[g]); }

 private:
  [[nodiscard]] std::string text(double value) const;

  Unit unit_;
  std::vector<double> of_node_, of_group_;
  std::vector<bool> is_uncounted_;
  double total_ = 0;  // 0 if shares mean nothing.
};

}  // namespace opweave
