// What one element of a tensor is, under one name whatever the dialect calls it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opweave {

struct ElementType {
  enum class Kind : std::uint8_t { kOther, kBool, kSigned, kUnsigned, kFloat, kComplex };

  // "f32", "bf16", "i32", "u4", "bool", "c64", "f8e4m3fn" or "qi8". A type that is no number, such as
  // "string", keeps its spelling. Empty if the file does not say.
  std::string name{};
  Kind kind = Kind::kOther;
  std::optional<int> bits{};  // In memory, where a bool takes 8.

  bool operator==(const ElementType&) const = default;
};

// `s32`, `si32`, `int32` and `torch.int32` all give "i32".
ElementType parse_element_type(std::string_view spelling);

}  // namespace opweave
