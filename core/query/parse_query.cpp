//   either  = both {"or" both}
//   both    = negated {["and"] negated}
//   negated = {"not"} ("(" either ")" | function "(" either ["," argument] ")" | field operator value | word)
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/query/query.h"

namespace opweave {
namespace {

using Kind = QueryStep::Kind;

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

// Allows the suffixes k, M and G.
double parse_amount(std::string_view text) {
  const std::size_t suffix =
      text.empty() ? std::string_view::npos : std::string_view("kMG").find(text.back());
  if (suffix == std::string_view::npos) return parse_number(text);
  return parse_number(text.substr(0, text.size() - 1)) * std::pow(1000.0, static_cast<double>(suffix + 1));
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Query parse() && {
    either();
    if (!at_end()) fail(fmt::format("unexpected '{}'", text_[at_]));
    return {std::move(steps_)};
  }

 private:
  static constexpr int kDeepest = 64;

  [[noreturn]] void fail(std::string_view problem) const {
    throw QueryError(fmt::format("column {} of the query: {}", at_ + 1, problem));
  }
  bool at_end() {
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
    return at_ == text_.size();
  }
  [[nodiscard]] bool ends_word(std::size_t at) const {
    return at >= text_.size() || is_space(text_[at]) || text_[at] == ')' || text_[at] == ',';
  }
  bool take(std::string_view symbol) {
    if (at_end() || !text_.substr(at_).starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }
  bool sees_keyword(std::string_view word) {
    if (at_end() || !text_.substr(at_).starts_with(word)) return false;
    return ends_word(at_ + word.size()) || text_[at_ + word.size()] == '(';
  }
  bool take_keyword(std::string_view word) { return sees_keyword(word) && take(word); }

  void either() {
    if (++depth_ > kDeepest) fail(fmt::format("brackets nest more than {} deep", kDeepest));
    both();
    while (take_keyword("or")) {
      both();
      steps_.push_back({Kind::kOr});
    }
    --depth_;
  }

  void both() {
    negated();
    while (!at_end() && !ends_word(at_) && !sees_keyword("or")) {
      take_keyword("and");
      negated();
      steps_.push_back({Kind::kAnd});
    }
  }

  void negated() {
    bool negate = false;
    while (take_keyword("not")) negate = !negate;
    if (at_end() || ends_word(at_) || sees_keyword("and") || sees_keyword("or"))
      fail("expected a term, such as op:Conv");
    if (take("(")) {
      either();
      close();
    } else if (take("upstream(")) {
      follow(Kind::kUpstream);
    } else if (take("downstream(")) {
      follow(Kind::kDownstream);
    } else if (take("first(")) {
      either();
      close();
      steps_.push_back({Kind::kFirst});
    } else if (take("between(")) {
      either();
      if (!take(",")) fail("expected ',' and a second query");
      either();
      close();
      steps_.push_back({Kind::kBetween});
    } else {
      term();
    }
    if (negate) steps_.push_back({Kind::kNot});
  }

  void close() {
    if (!take(")")) fail("expected ')'");
  }

  void follow(Kind kind) {
    either();
    double steps = kAnyDistance;
    if (take(",")) steps = amount();
    if (steps < 0) fail("a number of steps cannot be negative");
    close();
    steps_.push_back({.kind = kind, .number = std::min<double>(steps, kAnyDistance)});
  }

  void term() {
    const std::size_t start = at_;
    std::string field = text_[at_] == '"' ? quoted() : field_name();
    // `aten::add` is a word, not the field `aten`.
    if (!field.empty() && !text_.substr(at_).starts_with("::") && test(std::move(field))) return;
    at_ = start;
    const Pattern pattern = value(Pattern::Kind::kContains);
    const bool all = pattern.kind() == Pattern::Kind::kGlob && pattern.text() == "*";
    steps_.push_back({.kind = all ? Kind::kAll : Kind::kWord, .pattern = pattern});
  }

  // Reads what follows a field's name, if that is an operator.
  bool test(std::string field) {
    constexpr std::array<std::pair<std::string_view, Kind>, 4> kComparisons{
        {{"<=", Kind::kAtMost}, {">=", Kind::kAtLeast}, {"<", Kind::kLess}, {">", Kind::kGreater}}};
    for (const auto& [symbol, kind] : kComparisons) {
      if (!take(symbol)) continue;
      steps_.push_back({.kind = kind, .field = std::move(field), .number = amount()});
      return true;
    }
    const bool differs = take("!=");
    const bool by_value = differs || take("==") || take("=");
    if (!by_value && !take(":")) return false;
    if (at_end() || ends_word(at_)) fail(fmt::format("expected a value for '{}'", field));
    const Pattern pattern = value(Pattern::Kind::kWhole);
    const double number = parse_amount(pattern.text());
    const bool numeric = by_value && pattern.kind() == Pattern::Kind::kWhole && !std::isnan(number);
    steps_.push_back({numeric ? Kind::kEqual : Kind::kMatch, std::move(field), pattern, number});
    if (differs) steps_.push_back({Kind::kNot});
    return true;
  }

  std::string field_name() {
    const std::size_t start = at_;
    for (; at_ < text_.size(); ++at_) {
      const auto c = static_cast<unsigned char>(text_[at_]);
      if (!std::isalnum(c) && c < 0x80 && c != '_' && c != '.' && c != '-') break;
    }
    return std::string(text_.substr(start, at_ - start));
  }

  double amount() {
    at_end();
    const std::size_t start = at_;
    const double number = parse_amount(bare());
    if (!std::isnan(number)) return number;
    at_ = start;
    fail("expected a number");
  }

  // Up to a space, comma or closing bracket that no bracket within it holds.
  std::string_view bare() {
    const std::size_t start = at_;
    for (int depth = 0; at_ < text_.size() && (depth > 0 || !ends_word(at_)); ++at_) {
      if (text_[at_] == '(' || text_[at_] == '[') ++depth;
      if (depth > 0 && (text_[at_] == ')' || text_[at_] == ']')) --depth;
    }
    return text_.substr(start, at_ - start);
  }

  std::string quoted() {
    std::string text;
    const std::size_t start = at_;
    for (++at_; at_ < text_.size(); ++at_) {
      if (text_[at_] == '"') {
        ++at_;
        return text;
      }
      if (text_[at_] == '\\' && at_ + 1 < text_.size()) ++at_;
      text += text_[at_];
    }
    at_ = start;
    fail("this quote is never closed");
  }

  // `/layer1/conv` is a name. Only a second slash that ends the word makes a regular expression.
  bool regex(Pattern& pattern) {
    if (text_[at_] != '/') return false;
    std::size_t end = at_ + 1;
    while (end < text_.size() && text_[end] != '/') end += text_[end] == '\\' ? 2 : 1;
    if (end >= text_.size()) return false;
    const bool any_case = text_.substr(end).starts_with("/i");
    const std::size_t after = end + (any_case ? 2 : 1);
    if (!ends_word(after)) return false;
    try {
      pattern = {Pattern::Kind::kRegex,
                 (any_case ? "(?i)" : "") + std::string(text_.substr(at_ + 1, end - at_ - 1))};
    } catch (const std::invalid_argument& error) {
      fail(fmt::format("bad regular expression: {}", error.what()));
    }
    at_ = after;
    return true;
  }

  Pattern value(Pattern::Kind plain) {
    if (text_[at_] == '"') return {plain, quoted()};
    if (Pattern pattern; regex(pattern)) return pattern;
    const std::string_view word = bare();
    return {word.find_first_of("*?") == std::string_view::npos ? plain : Pattern::Kind::kGlob,
            std::string(word)};
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int depth_ = 0;
  std::vector<QueryStep> steps_;
};

}  // namespace

std::string query_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) literal.append(c == '"' || c == '\\' ? "\\" : "") += c;
  return literal + '"';
}

Query parse_query(std::string_view text) { return Parser(text).parse(); }

}  // namespace opweave
