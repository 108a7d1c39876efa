#include <algorithm>
#include <cctype>
#include <charconv>
#include <vector>

#include "core/types/size_expr.h"

namespace opweave {
namespace {

SizeExpr rounded(const SizeRatio& ratio) { return floor_div(ratio.top, ratio.bottom); }
SizeExpr quotient(const SizeRatio& a, const SizeRatio& b) { return rounded(combine(a, '/', b)); }
SizeRatio remainder(const SizeRatio& a, const SizeRatio& b) {
  return combine(a, '-', combine({quotient(a, b)}, '*', b));
}

// Unknown unless the quotient is whole.
SizeExpr whole(const SizeRatio& ratio) {
  const SizeExpr size = rounded(ratio);
  return size * ratio.bottom == ratio.top ? size : SizeExpr();
}

SizeRatio power(const SizeRatio& base, const SizeRatio& exponent) {
  constexpr std::int64_t kHighest = 62;
  const std::int64_t count = whole(exponent).number().value_or(-1);
  if (count < 0 || count > kHighest) return {};
  SizeRatio product{1};
  for (std::int64_t i = 0; i < count; ++i) product = combine(product, '*', base);
  return product;
}

SizeRatio call(std::string_view function, const std::vector<SizeRatio>& arguments) {
  std::string name;
  for (const unsigned char c : function.substr(function.rfind('.') + 1))
    name += static_cast<char>(std::tolower(c));
  const SizeRatio &a = arguments.front(), &b = arguments.back();
  if (name == "min" || name == "max") {
    SizeExpr best = whole(a);
    for (const SizeRatio& other : arguments) best = (name == "min" ? least : greatest)(best, whole(other));
    return {best};
  }
  if (arguments.size() == 1) {
    if (name == "floor" || name == "floortoint" || name == "trunctoint") return {rounded(a)};
    if (name == "ceil" || name == "ceiling" || name == "ceiltoint") return {ceil_div(a.top, a.bottom)};
    if (name == "int32" || name == "int64" || name == "tofloat") return a;
  } else if (arguments.size() == 2) {
    if (name == "floordiv" || name == "cleandiv") return {quotient(a, b)};
    if (name == "ceildiv") return {ceil_div(whole(a), whole(b))};
    if (name == "inttruediv" || name == "floattruediv") return combine(a, '/', b);
    if (name == "mod" || name == "pythonmod" || name == "floormod") return remainder(a, b);
    if (name == "pow" || name == "powbynatural") return power(a, b);
  }
  return {};
}

// The length of the text bounds its recursion.
class Parser {
 public:
  Parser(std::string_view text, const std::function<SizeExpr(std::string_view)>& size_named)
      : rest_(text), size_named_(size_named) {}

  SizeExpr parse() {
    const SizeRatio value = sum();
    skip_blanks();
    return rest_.empty() ? whole(value) : SizeExpr();
  }

 private:
  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  bool accept(std::string_view sign) {
    skip_blanks();
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  SizeRatio sum() {
    SizeRatio value = product();
    for (bool adds = false; (adds = accept("+")) || accept("-");)
      value = combine(value, adds ? '+' : '-', product());
    return value;
  }

  SizeRatio product() {
    for (SizeRatio value = factor();;) {
      if (accept("//")) {
        value = {quotient(value, factor())};
      } else if (accept("%")) {
        value = remainder(value, factor());
      } else if (const bool divides = accept("/"); divides || accept("*")) {
        value = combine(value, divides ? '/' : '*', factor());
      } else {
        return value;
      }
    }
  }

  SizeRatio factor() {
    if (accept("-")) return combine({-1}, '*', factor());
    const SizeRatio base = operand();
    return accept("**") || accept("^") ? power(base, factor()) : base;
  }

  SizeRatio operand() {
    if (accept("(")) {
      const SizeRatio inner = sum();
      return accept(")") ? inner : SizeRatio();
    }
    const auto in_word = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '.' || c >= 128; };
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, in_word));
    rest_.remove_prefix(word.size());
    if (word.empty()) return {};
    if (std::int64_t number = 0; std::isdigit(static_cast<unsigned char>(word[0]))) {
      const char* const end = word.data() + word.size();
      const auto read = std::from_chars(word.data(), end, number);
      return read.ec == std::errc() && read.ptr == end ? SizeRatio{number} : SizeRatio();
    }
    if (!accept("(")) return {size_named_(word)};
    std::vector<SizeRatio> arguments{sum()};
    while (accept(",")) arguments.push_back(sum());
    return accept(")") ? call(word, arguments) : SizeRatio();
  }

  std::string_view rest_;
  const std::function<SizeExpr(std::string_view)>& size_named_;
};

}  // namespace

SizeExpr parse_size(std::string_view text, const std::function<SizeExpr(std::string_view)>& size_named) {
  return text.size() > 2 * SizeExpr::kLongestText ? SizeExpr() : Parser(text, size_named).parse();
}

}  // namespace opweave
