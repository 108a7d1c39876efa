// One op as the rules of costs see it: its name in a spelling that holds across dialects, its shapes and its
// attributes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/flow.h"

namespace opweave {

// A tensor's sizes. Each is NaN unless the file tells it, so that an unknown size spoils all that follows
// from it.
class Shape {
 public:
  // Of a tuple, the first member.
  explicit Shape(const ValueType& type);

  // -1 if it is unknown.
  [[nodiscard]] int rank() const {
    return type_->is_ranked ? static_cast<int>(type_->dimensions.size()) : -1;
  }
  [[nodiscard]] double elements() const { return type_->elements(); }
  // A negative axis counts from the end.
  [[nodiscard]] double operator[](double axis) const;

 private:
  const ValueType* type_;
};

class OpView {
 public:
  // `words` are those of the op's name, or of the kernel that it calls.
  OpView(const Flow& flow, NodeId v, const std::vector<std::string>& words)
      : flow_(flow), v_(v), words_(words) {}

  [[nodiscard]] std::string_view format() const { return flow_.graph.format; }
  // As the file spells it.
  [[nodiscard]] std::string_view op() const { return flow_.graph.strings[flow_.graph.op[v_]]; }
  // Whether a word of its name is one of `words`, each of which ends in a space.
  [[nodiscard]] bool is(std::string_view words) const;
  // Whether a word of its name contains `part`.
  [[nodiscard]] bool mentions(std::string_view part) const;
  [[nodiscard]] bool is_backward() const;

  [[nodiscard]] int operand_count() const {
    return flow_.graph.first_operand[v_ + 1] - flow_.graph.first_operand[v_];
  }
  [[nodiscard]] Shape operand(int index) const;
  [[nodiscard]] Shape result(int index = 0) const { return Shape(flow_.types.of(v_, index)); }

  [[nodiscard]] std::string_view attr(std::string_view key) const {
    return flow_.graph.attr(flow_.graph.node_attrs[v_], key);
  }
  // What follows `key`, be it an attribute or a name within one's value, as `size` is in `window={size=3x3}`.
  [[nodiscard]] std::string_view after(std::string_view key) const;
  // Whether the attribute is 1 or true.
  [[nodiscard]] bool is_set(std::string_view key) const;

 private:
  const Flow& flow_;
  NodeId v_;
  const std::vector<std::string>& words_;
};

// The first list of whole numbers in `text`, however it is written: `{1,2}`, `(([1, 2], [0]))`, `3x3`,
// `array<i64: 1, 2>` or `["1","2"]`.
std::vector<double> first_list(std::string_view text);
double product_of(const std::vector<double>& numbers);

}  // namespace opweave
