#include "core/types/size_expr.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace opweave {
namespace {

constexpr std::size_t kMostTerms = 8;
// With smaller coefficients than this, negation and division cannot overflow.
constexpr std::int64_t kGreatestFactor = std::int64_t{1} << 62;

// What a polynomial cannot look into.
struct Atom {
  enum Kind : std::uint8_t { kName, kQuotient, kMin, kMax };
  Kind kind;
  std::string text;
  bool is_spelled;
  SizeExpr a{}, b{};
};
using AtomPtr = std::shared_ptr<const Atom>;

struct Term {
  std::int64_t factor;
  std::vector<AtomPtr> atoms{};  // Sorted by text. None in the constant term.
};
using Terms = std::vector<Term>;

bool by_text(const AtomPtr& a, const AtomPtr& b) { return a->text < b->text; }

// The highest degree first. Multiplication keeps this order, which long division relies on.
bool comes_first(const Term& a, const Term& b) {
  if (a.atoms.size() != b.atoms.size()) return a.atoms.size() > b.atoms.size();
  return std::ranges::lexicographical_compare(a.atoms, b.atoms, by_text);
}

std::string spelled(const Term& term) {
  const std::int64_t factor = std::abs(term.factor);
  std::string text = factor != 1 || term.atoms.empty() ? std::to_string(factor) : "";
  const bool is_product = term.factor != 1 || term.atoms.size() > 1;
  for (const AtomPtr& atom : term.atoms)
    text.append(text.empty() ? "" : "*")
        .append(is_product && atom->kind == Atom::kQuotient ? "(" + atom->text + ")" : atom->text);
  return text;
}

std::int64_t rounded_down(std::int64_t a, std::int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

}  // namespace

struct SizeExpr::Sum {
  Terms terms;
  std::string text;
  bool is_spelled = true;
};

struct SizeAlgebra {
  // Requires: `size` is not unknown.
  static Terms terms_of(const SizeExpr& size) {
    if (size.sum_) return size.sum_->terms;
    return size.number_ == 0 ? Terms{} : Terms{{size.number_.value_or(0)}};
  }

  static SizeExpr sum_of(Terms terms) {
    std::ranges::sort(terms, comes_first);
    SizeExpr::Sum sum;
    for (Term& term : terms) {
      if (sum.terms.empty() || comes_first(sum.terms.back(), term)) {
        sum.terms.push_back(std::move(term));
      } else if (__builtin_add_overflow(sum.terms.back().factor, term.factor, &sum.terms.back().factor)) {
        return {};
      }
    }
    std::erase_if(sum.terms, [](const Term& term) { return term.factor == 0; });
    if (sum.terms.empty()) return 0;
    if (sum.terms[0].atoms.empty()) return sum.terms[0].factor;
    for (const Term& term : sum.terms) {
      if (term.factor <= -kGreatestFactor || term.factor >= kGreatestFactor) return {};
      sum.text.append(term.factor < 0 ? "-" : sum.text.empty() ? "" : "+").append(spelled(term));
      for (const AtomPtr& atom : term.atoms) sum.is_spelled = sum.is_spelled && atom->is_spelled;
    }
    SizeExpr size;
    if (sum.terms.size() <= kMostTerms && sum.text.size() <= SizeExpr::kLongestText)
      size.sum_ = std::make_shared<const SizeExpr::Sum>(std::move(sum));
    return size;
  }

  static SizeExpr of_atom(Atom atom) {
    return sum_of({{1, {std::make_shared<const Atom>(std::move(atom))}}});
  }

  static SizeExpr of_pair(Atom::Kind kind, std::string text, const SizeExpr& a, const SizeExpr& b) {
    if (a.is_unknown() || b.is_unknown()) return {};
    return of_atom({kind, std::move(text), a.is_spelled() && b.is_spelled(), a, b});
  }
};

namespace {

using Algebra = SizeAlgebra;

// Unknown unless `b` divides `a`.
SizeExpr exact_quotient(SizeExpr a, const SizeExpr& b) {
  const Term divisor = Algebra::terms_of(b)[0];
  SizeExpr quotient = 0;
  for (std::size_t step = 0; step < kMostTerms && !a.is_unknown() && a != 0; ++step) {
    const Term first = Algebra::terms_of(a)[0];
    if (!std::ranges::includes(first.atoms, divisor.atoms, by_text) || first.factor % divisor.factor != 0)
      return {};
    Term part{first.factor / divisor.factor};
    std::ranges::set_difference(first.atoms, divisor.atoms, std::back_inserter(part.atoms), by_text);
    const SizeExpr more = Algebra::sum_of({part});
    quotient = quotient + more;
    a = a - more * b;
  }
  return a == 0 ? quotient : SizeExpr();
}

SizeExpr quotient_atom(const SizeExpr& a, const SizeExpr& b) {
  const auto wrapped = [](const SizeExpr& size) {
    const std::string key = size.key();
    return key.find_first_of("+-*/") == std::string::npos ? key : "(" + key + ")";
  };
  return Algebra::of_pair(Atom::kQuotient, wrapped(a) + "//" + wrapped(b), a, b);
}

// Takes out of the quotient all that `divisor`, which is above 1, divides.
SizeExpr divided_by_number(const SizeExpr& a, std::int64_t divisor) {
  Terms whole, rest;
  std::int64_t remainder = 0, shared = divisor;
  for (Term& term : Algebra::terms_of(a)) {
    if (term.atoms.empty()) {
      whole.push_back({rounded_down(term.factor, divisor)});
      remainder = term.factor - whole.back().factor * divisor;
    } else if (term.factor % divisor == 0) {
      whole.push_back({term.factor / divisor, std::move(term.atoms)});
    } else {
      shared = std::gcd(shared, term.factor);
      rest.push_back(std::move(term));
    }
  }
  if (rest.empty()) return Algebra::sum_of(whole);
  for (Term& term : rest) term.factor /= shared;
  remainder /= shared;
  divisor /= shared;
  // (x//m + r)//n is (x + r*m)//(m*n).
  if (const Atom& inner = *rest[0].atoms[0]; rest.size() == 1 && rest[0].factor == 1 &&
                                             rest[0].atoms.size() == 1 && inner.kind == Atom::kQuotient &&
                                             inner.b.number() > 0)
    return Algebra::sum_of(whole) + floor_div(inner.a + inner.b * remainder, inner.b * divisor);
  return Algebra::sum_of(whole) + quotient_atom(Algebra::sum_of(rest) + remainder, divisor);
}

bool never_negative(const SizeExpr& size, int tries);

bool never_negative(const AtomPtr& atom) {
  if (atom->kind == Atom::kName) return true;
  return atom->kind == Atom::kMax ? never_negative(atom->a, 0) || never_negative(atom->b, 0)
                                  : never_negative(atom->a, 0) && never_negative(atom->b, 0);
}

// Each of the `tries` replaces a minimum or a maximum with a bound on it.
bool never_negative(const SizeExpr& size, int tries) {
  if (size.number() || size.is_unknown()) return size.number() >= 0;
  double lowest = 0;
  bool terms_are_positive = true;
  for (const Term& term : Algebra::terms_of(size)) {
    if (tries > 0 && term.atoms.size() == 1 &&
        term.atoms[0]->kind == (term.factor < 0 ? Atom::kMin : Atom::kMax)) {
      const SizeExpr others = size - Algebra::sum_of({term});
      return never_negative(others + term.atoms[0]->a * term.factor, tries - 1) ||
             never_negative(others + term.atoms[0]->b * term.factor, tries - 1);
    }
    if (!term.atoms.empty() && term.factor < 0) terms_are_positive = false;
    bool at_least_one = true;
    for (const AtomPtr& atom : term.atoms) {
      terms_are_positive = terms_are_positive && never_negative(atom);
      at_least_one = at_least_one && atom->kind == Atom::kName;
    }
    if (at_least_one) lowest += static_cast<double>(term.factor);
  }
  return terms_are_positive && lowest >= 0;
}

SizeExpr extreme(Atom::Kind kind, const SizeExpr& a, const SizeExpr& b) {
  if (a.number() && b.number()) return (a.number() < b.number()) == (kind == Atom::kMin) ? a : b;
  if (a == b || (a - b).is_never_negative()) return kind == Atom::kMin ? b : a;
  if ((b - a).is_never_negative()) return kind == Atom::kMin ? a : b;
  const bool in_order = b.number() || (!a.number() && a.key() < b.key());
  const SizeExpr &first = in_order ? a : b, &second = in_order ? b : a;
  return Algebra::of_pair(
      kind, (kind == Atom::kMin ? "min(" : "max(") + first.key() + "," + second.key() + ")", first, second);
}

}  // namespace

SizeExpr SizeExpr::named(std::string_view name) {
  return Algebra::of_atom({Atom::kName, std::string(name), true});
}

SizeExpr SizeExpr::nameless(std::int64_t identity) {
  return Algebra::of_atom({Atom::kName, "?" + std::to_string(identity), false});
}

bool SizeExpr::is_spelled() const { return number_ || (sum_ && sum_->is_spelled); }

bool SizeExpr::is_never_negative() const { return never_negative(*this, 3); }

std::string SizeExpr::text() const { return is_spelled() ? key() : "?"; }

std::string SizeExpr::key() const { return number_ ? std::to_string(*number_) : sum_ ? sum_->text : "?"; }

bool SizeExpr::operator==(const SizeExpr& other) const {
  if (number_ || other.number_) return number_ == other.number_;
  return sum_ && other.sum_ && (sum_ == other.sum_ || sum_->text == other.sum_->text);
}

SizeExpr operator+(const SizeExpr& a, const SizeExpr& b) {
  if (std::int64_t sum = 0; a.number() && b.number())
    return __builtin_add_overflow(*a.number(), *b.number(), &sum) ? SizeExpr() : sum;
  if (a.is_unknown() || b == 0) return a;
  if (b.is_unknown() || a == 0) return b;
  Terms terms = Algebra::terms_of(a);
  std::ranges::move(Algebra::terms_of(b), std::back_inserter(terms));
  return Algebra::sum_of(std::move(terms));
}

SizeExpr operator-(const SizeExpr& a, const SizeExpr& b) { return a + b * -1; }

SizeExpr operator*(const SizeExpr& a, const SizeExpr& b) {
  if (std::int64_t product = 0; a.number() && b.number())
    return __builtin_mul_overflow(*a.number(), *b.number(), &product) ? SizeExpr() : product;
  if (a.is_unknown() || b == 1) return a;
  if (b.is_unknown() || a == 1) return b;
  Terms terms;
  const Terms right = Algebra::terms_of(b);
  for (const Term& x : Algebra::terms_of(a))
    for (const Term& y : right) {
      Term& term = terms.emplace_back();
      if (__builtin_mul_overflow(x.factor, y.factor, &term.factor)) return {};
      std::ranges::merge(x.atoms, y.atoms, std::back_inserter(term.atoms), by_text);
    }
  return Algebra::sum_of(std::move(terms));
}

SizeExpr floor_div(const SizeExpr& a, const SizeExpr& b) {
  if (a.is_unknown() || b.is_unknown() || b == 0) return {};
  if (b == 1 || b == -1) return a * b;
  if (!b.number()) {
    if (a.number()) return a == 0 ? a : quotient_atom(a, b);
    const SizeExpr exact = exact_quotient(a, b);
    return exact.is_unknown() ? quotient_atom(a, b) : exact;
  }
  if (a.number()) return rounded_down(*a.number(), *b.number());
  if (*b.number() < 0) return floor_div(a * -1, b * -1);
  return *b.number() < kGreatestFactor ? divided_by_number(a, *b.number()) : SizeExpr();
}

SizeExpr ceil_div(const SizeExpr& a, const SizeExpr& b) {
  if (b.number() < 0 && b.number()) return ceil_div(a * -1, b * -1);
  return a.number() && b.number() ? floor_div(a * -1, b) * -1 : floor_div(a + b - 1, b);
}

SizeExpr least(const SizeExpr& a, const SizeExpr& b) { return extreme(Atom::kMin, a, b); }

SizeExpr greatest(const SizeExpr& a, const SizeExpr& b) { return extreme(Atom::kMax, a, b); }

SizeRatio combine(const SizeRatio& a, char sign, const SizeRatio& b) {
  if (sign == '*') return {a.top * b.top, a.bottom * b.bottom};
  if (sign == '/') return {a.top * b.bottom, a.bottom * b.top};
  const SizeExpr other = sign == '+' ? b.top : b.top * -1;
  if (a.bottom == b.bottom) return {a.top + other, a.bottom};
  return {a.top * b.bottom + other * a.bottom, a.bottom * b.bottom};
}

}  // namespace opweave
