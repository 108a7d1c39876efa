// Arithmetic on sizes that are not all numbers, such as `batch*seq` or `(height+1)//2`.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace opweave {

// A whole number, a polynomial in named sizes and in their quotients, minima and maxima, or unknown.
// Polynomials have one normal form, so `(2*n+4)//2` equals `n+2`. A named size is taken to be at least 1.
// A result that overflows or grows too long is unknown, so each operation takes bounded time.
class SizeExpr {
 public:
  static constexpr std::size_t kLongestText = 200;

  SizeExpr() = default;
  SizeExpr(std::int64_t number) : number_(number) {}  // NOLINT: a number is an expression.
  static SizeExpr named(std::string_view name);
  // A size that is spelled "?", but is equal to itself and so can cancel.
  static SizeExpr nameless(std::int64_t identity);

  [[nodiscard]] const std::optional<std::int64_t>& number() const { return number_; }
  [[nodiscard]] bool is_unknown() const { return !number_ && !sum_; }
  // Whether its text is more than "?".
  [[nodiscard]] bool is_spelled() const;
  // False also where it cannot be shown.
  [[nodiscard]] bool is_never_negative() const;
  [[nodiscard]] std::string text() const;
  // Differs for expressions that differ, nameless ones included.
  [[nodiscard]] std::string key() const;

  // An unknown size equals nothing, not even itself.
  bool operator==(const SizeExpr& other) const;

 private:
  friend struct SizeAlgebra;
  struct Sum;

  std::optional<std::int64_t> number_;
  std::shared_ptr<const Sum> sum_;
};

SizeExpr operator+(const SizeExpr& a, const SizeExpr& b);
SizeExpr operator-(const SizeExpr& a, const SizeExpr& b);
SizeExpr operator*(const SizeExpr& a, const SizeExpr& b);
SizeExpr floor_div(const SizeExpr& a, const SizeExpr& b);
SizeExpr ceil_div(const SizeExpr& a, const SizeExpr& b);
SizeExpr least(const SizeExpr& a, const SizeExpr& b);
SizeExpr greatest(const SizeExpr& a, const SizeExpr& b);

// A quotient that has not been rounded yet.
struct SizeRatio {
  SizeExpr top{}, bottom = 1;
};

// `sign` is one of + - * /.
SizeRatio combine(const SizeRatio& a, char sign, const SizeRatio& b);

// Reads an expression as SymPy, JAX, TVM or `text` spells it. `size_named` gives what each name stands for.
// Unknown if the text is no such expression.
SizeExpr parse_size(std::string_view text, const std::function<SizeExpr(std::string_view)>& size_named);

}  // namespace opweave
