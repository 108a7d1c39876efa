// The tokens of the DOT language.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "importers/text/scanner.h"

namespace opweave::dot {

enum class TokenKind : std::uint8_t {
  kEnd,
  kId,
  kSymbol,  // Any one other character.
  kArrow,   // ->
  kDashes,  // --
  kStrict,
  kGraph,
  kDigraph,
  kSubgraph,
  kNode,
  kEdge,
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  bool html = false;
  std::string_view text;  // Without quotes. Valid until the next token is read.
  std::size_t offset = 0;

  [[nodiscard]] bool is(char symbol) const { return kind == TokenKind::kSymbol && text[0] == symbol; }
};

class Lexer {
 public:
  explicit Lexer(const Text& text) : scanner_(text, {.hash = true, .slash = true}) {}

  [[nodiscard]] const Token& token() const { return token_; }
  void advance();
  Scanner& scanner() { return scanner_; }
  // A warning about the names that began as numbers and were split, as `1a` is; or nothing.
  [[nodiscard]] std::string split_names() const;

 private:
  void read_numeral();
  void read_string();
  std::string_view take_html();
  void append_unquoted(std::string_view text);

  Scanner scanner_;
  Token token_;
  std::string joined_;
  std::size_t first_split_ = 0, last_split_ = 0, splits_ = 0;
};

TokenKind kind_of_word(std::string_view word);

// A name, a whole number, or a string without escapes. Empty for any other token, with `in` anywhere.
inline std::string_view take_plain_id(Scanner& in) {
  static constexpr CharSet kUnescaped = CharSet("\"\\").complement(), kEndsKeyword("ehtEHT");
  if (in.next() == '"') {
    in.advance();
    const std::string_view text = in.take(kUnescaped);
    return in.take('"') ? text : "";
  }
  const std::string_view word = in.take(kDigit(in.peek()) ? kDigit : kWord);
  if (!word.empty() && kDigit(word[0]) && (kLetter(in.peek()) || in.peek() == '.')) return "";
  return word.empty() || !kEndsKeyword(word.back()) || kind_of_word(word) == TokenKind::kId ? word : "";
}

}  // namespace opweave::dot
