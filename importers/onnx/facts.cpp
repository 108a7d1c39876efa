#include "importers/onnx/facts.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "importers/text/numbers.h"

namespace opweave::onnx {

std::string element_name(std::int64_t element) {
  static constexpr std::array<std::string_view, 29> kNames{
      "?",          "f32", "u8",  "i8",     "u16",    "i16",  "i32",  "i64",      "string",     "bool",
      "f16",        "f64", "u32", "u64",    "c64",    "c128", "bf16", "f8e4m3fn", "f8e4m3fnuz", "f8e5m2",
      "f8e5m2fnuz", "u4",  "i4",  "f4e2m1", "f8e8m0", "u2",   "i2",   "f6e2m3",   "f6e3m2"};
  return element >= 0 && element < std::ssize(kNames) ? std::string(kNames[element])
                                                      : "type" + spell(element);
}

bool is_integral(std::int64_t type) {
  using namespace element;
  return (type >= kUint8 && type <= kInt64) || type == kBool || type == kUint32 || type == kUint64;
}

Number Number::of(const SizeExpr& size) {
  Number number{{size}};
  if (size.number()) number.real = static_cast<double>(*size.number());
  return number;
}

Number Number::of_real(double real) {
  constexpr std::int64_t kFinest = 1024;
  Number number{.real = real};
  for (std::int64_t bottom = 1; bottom <= kFinest && std::abs(real) < 1e15; bottom *= 2)
    if (const double top = real * static_cast<double>(bottom); top == std::floor(top)) {
      number.exact = {static_cast<std::int64_t>(top), bottom};
      break;
    }
  return number;
}

std::optional<std::int64_t> Fact::small_count() const {
  if (!is_ranked || is_sequence) return std::nullopt;
  std::int64_t count = 1;
  for (const SizeExpr& size : shape) {
    const std::int64_t number = size.number().value_or(-1);
    if (number < 0 || number > kMostValues || (count *= number) > kMostValues) return std::nullopt;
  }
  return count;
}

std::string Fact::text() const {
  if (!other_type.empty()) return other_type;
  std::string text = element == element::kUnknown && !is_ranked ? "" : element_name(element);
  if (is_ranked) {
    text += '[';
    for (const SizeExpr& size : shape) text.append(text.back() == '[' ? "" : ",").append(size.text());
    text += ']';
  }
  if (is_sequence) text = "sequence<" + text + ">";
  return is_optional ? "optional<" + text + ">" : text;
}

std::string Fact::key() const {
  std::string key = text();
  for (const SizeExpr& size : shape) key.append(" ").append(size.key());
  for (const Number& value : values)
    key.append(" ").append(std::isnan(value.real) || value.exact.top.number()
                               ? value.exact.top.key() + "/" + value.exact.bottom.key()
                               : spell(value.real));
  for (const Shape& member : members)
    for (const SizeExpr& size : member) key.append(";").append(size.key());
  return key;
}

SizeExpr product(const Shape& shape, std::int64_t first, std::int64_t last) {
  SizeExpr all = 1;
  for (std::int64_t i = first; i < std::min<std::int64_t>(last, std::ssize(shape)); ++i) all = all * shape[i];
  return all;
}

Fact either(const Fact& a, const Fact& b) {
  if (a.is_sequence != b.is_sequence) return {};
  Fact both{.element = a.element == element::kUnknown ? b.element : a.element,
            .is_sequence = a.is_sequence,
            .is_optional = a.is_optional || b.is_optional};
  if (!a.is_ranked || !b.is_ranked || a.rank() != b.rank()) return both;
  both.set_shape(a.shape);
  for (std::int64_t i = 0; i < a.rank(); ++i)
    if (a.shape[i] != b.shape[i]) both.shape[i] = {};
  return both;
}

}  // namespace opweave::onnx
