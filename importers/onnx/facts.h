// What is known of an ONNX value without running the model.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/types/size_expr.h"

namespace opweave::onnx {

// Longer tensors are weights or data, and say nothing about shapes.
inline constexpr std::int64_t kMostValues = 256;
// The type of a tensor with more dimensions is shown, but nothing is inferred from it.
inline constexpr std::size_t kHighestRank = 64;

// TensorProto.DataType.
namespace element {
enum : std::uint8_t {
  kUnknown,
  kFloat,
  kUint8,
  kInt8,
  kUint16,
  kInt16,
  kInt32,
  kInt64,
  kString,
  kBool,
  kHalf,
  kDouble,
  kUint32,
  kUint64,
};
}

std::string element_name(std::int64_t element);
bool is_integral(std::int64_t element);

using Shape = std::vector<SizeExpr>;

// One element of a small tensor. Exporters compute sizes in floating point too.
struct Number {
  SizeRatio exact{};
  double real = std::numeric_limits<double>::quiet_NaN();

  static Number of(const SizeExpr& size);
  static Number of_real(double real);
  // Unknown for a fraction.
  [[nodiscard]] SizeExpr whole() const { return exact.bottom == 1 ? exact.top : SizeExpr(); }
};

struct Fact {
  // These describe a tensor, or each member of a sequence.
  std::int64_t element = element::kUnknown;
  bool is_ranked = false;
  Shape shape{};

  bool is_sequence = false, is_optional = false;
  std::vector<Number> values{};  // None, or all of a small tensor's, in row-major order.
  std::vector<Shape> members{};  // None, or the shapes of all of a short sequence's members.
  std::string other_type{};      // The text of a type that the fields above cannot hold, such as a map.

  [[nodiscard]] std::int64_t rank() const { return std::ssize(shape); }
  void set_shape(Shape sizes) {
    is_ranked = true;
    shape = std::move(sizes);
  }
  // The number of elements, if it is known and at most kMostValues.
  [[nodiscard]] std::optional<std::int64_t> small_count() const;
  // "f32[batch,3]", or empty if nothing is known.
  [[nodiscard]] std::string text() const;
  // Equal for facts that say the same.
  [[nodiscard]] std::string key() const;
};

SizeExpr product(const Shape& shape, std::int64_t first = 0,
                 std::int64_t last = std::numeric_limits<std::int64_t>::max());

// What holds of a value that may be either.
Fact either(const Fact& a, const Fact& b);

}  // namespace opweave::onnx
