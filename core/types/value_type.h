// The type of a value: its element type and its dimensions, or the types of a tuple's members.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/types/element_type.h"

namespace opweave {

// Known if it has a size, symbolic if it has a symbol, and otherwise unknown.
struct Dimension {
  std::optional<std::int64_t> size{};
  std::string symbol{};                 // A name, such as "batch", or an expression, such as "2*n".
  std::optional<std::int64_t> bound{};  // The most that an unknown size can be, as in HLO's `<=8`.

  bool operator==(const Dimension&) const = default;
  // "768", "batch", "≤8" or "?".
  [[nodiscard]] std::string text() const;
};

struct ValueType {
  enum class Form : std::uint8_t {
    kUnknown,  // The file gives no type, or one whose size cannot be told: a list, a function, a handle.
    kTensor,   // A scalar is a tensor of rank 0.
    kTuple,
    kNothing,  // It holds no data: a token, or a result that was not asked for.
  };

  Form form = Form::kUnknown;
  ElementType element{};                // Of a tensor.
  bool is_ranked = false;               // Whether `dimensions` lists all of a tensor's.
  std::vector<Dimension> dimensions{};  // Outermost first.
  std::vector<ValueType> members{};     // Of a tuple.

  bool operator==(const ValueType&) const = default;

  // These three are NaN unless the type tells them. A tuple has the sum of its members' elements and bytes,
  // and the greatest of their ranks.
  [[nodiscard]] double rank() const;
  [[nodiscard]] double elements() const;
  // Without padding. Elements of fewer than 8 bits are packed, and each tensor is rounded up to whole bytes.
  [[nodiscard]] double bytes() const;

  // "768×3072", "batch×?", "scalar" or "(8×16, 16)". Empty if no rank is known.
  [[nodiscard]] std::string shape_text() const;
  // The names of the element types within it, each once, in order.
  [[nodiscard]] std::vector<std::string> element_names() const;
};

}  // namespace opweave
