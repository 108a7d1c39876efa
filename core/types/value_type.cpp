#include "core/types/value_type.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace opweave {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

double sum_over(const std::vector<ValueType>& members, double (ValueType::*measure)() const) {
  double sum = 0;
  for (const ValueType& member : members) sum += (member.*measure)();
  return sum;
}

}  // namespace

std::string Dimension::text() const {
  if (size) return std::to_string(*size);
  if (!symbol.empty()) return symbol;
  return bound ? "≤" + std::to_string(*bound) : "?";
}

double ValueType::rank() const {
  if (form == Form::kTensor && is_ranked) return static_cast<double>(dimensions.size());
  double greatest = kNaN;
  for (const ValueType& member : members) {
    if (member.form == Form::kNothing) continue;
    const double own = member.rank();
    if (std::isnan(own)) return kNaN;
    greatest = std::fmax(greatest, own);
  }
  return greatest;
}

double ValueType::elements() const {
  if (form == Form::kTuple || form == Form::kNothing) return sum_over(members, &ValueType::elements);
  if (!is_ranked) return kNaN;
  double product = 1;
  for (const Dimension& dimension : dimensions) {
    if (dimension.size == 0) return 0;
    product *= dimension.size ? static_cast<double>(*dimension.size) : kNaN;
  }
  return std::isfinite(product) ? product : kNaN;
}

double ValueType::bytes() const {
  if (form == Form::kTuple || form == Form::kNothing) return sum_over(members, &ValueType::bytes);
  const double count = elements();
  if (count == 0) return 0;
  return element.bits ? std::ceil(count * *element.bits / 8) : kNaN;
}

std::string ValueType::shape_text() const {
  std::string text;
  if (form == Form::kTuple) {
    bool any_known = false;
    for (const ValueType& member : members) {
      const std::string own = member.shape_text();
      any_known = any_known || !own.empty();
      text.append(text.empty() ? "(" : ", ");
      text.append(member.form == Form::kNothing ? "none" : own.empty() ? "?" : own);
    }
    return any_known ? text + ")" : "";
  }
  if (is_ranked && dimensions.empty()) return "scalar";
  for (const Dimension& dimension : dimensions) {
    const bool is_sum = dimensions.size() > 1 && dimension.symbol.find_first_of("+-") != std::string::npos;
    text.append(text.empty() ? "" : "×").append(is_sum ? "(" + dimension.symbol + ")" : dimension.text());
  }
  return text;
}

std::vector<std::string> ValueType::element_names() const {
  // More than all dialects have together. It keeps a tuple of made-up names from taking quadratic time.
  constexpr std::size_t kMostNames = 64;
  std::vector<std::string> names;
  if (!element.name.empty()) names.push_back(element.name);
  for (const ValueType& member : members)
    for (std::string& name : member.element_names())
      if (names.size() < kMostNames && std::ranges::find(names, name) == names.end())
        names.push_back(std::move(name));
  return names;
}

}  // namespace opweave
