#include "importers/dot/lexer.h"

#include <algorithm>
#include <utility>

#include "importers/text/strings.h"

namespace opweave::dot {

TokenKind kind_of_word(std::string_view word) {
  static constexpr std::array<std::pair<std::string_view, TokenKind>, 6> kKeywords{{
      {"node", TokenKind::kNode},
      {"edge", TokenKind::kEdge},
      {"graph", TokenKind::kGraph},
      {"digraph", TokenKind::kDigraph},
      {"subgraph", TokenKind::kSubgraph},
      {"strict", TokenKind::kStrict},
  }};
  static constexpr CharSet kLastLetters("ehtEHT");
  if (!kLastLetters(word.back())) return TokenKind::kId;
  for (const auto& [keyword, kind] : kKeywords)
    if (std::ranges::equal(word, keyword, [](char given, char lower) { return (given | 0x20) == lower; }))
      return kind;
  return TokenKind::kId;
}

void Lexer::advance() {
  const char c = scanner_.next();
  token_.offset = scanner_.offset();
  token_.html = false;
  token_.kind = TokenKind::kId;
  if (kLetter(c)) {
    token_.text = scanner_.take(kWord);
    token_.kind = kind_of_word(token_.text);
  } else if (c == '"' || c == '<') {
    read_string();
  } else if (c == '-' && (scanner_.peek(1) == '>' || scanner_.peek(1) == '-')) {
    token_.kind = scanner_.peek(1) == '>' ? TokenKind::kArrow : TokenKind::kDashes;
    scanner_.advance(2);
  } else if (const int sign = c == '-' ? 1 : 0;
             kDigit(scanner_.peek(scanner_.peek(sign) == '.' ? sign + 1 : sign))) {
    read_numeral();
  } else if (scanner_.at_end()) {
    token_.kind = TokenKind::kEnd;
  } else {
    scanner_.advance();
    token_.kind = TokenKind::kSymbol;
    token_.text = scanner_.since(token_.offset);
  }
}

void Lexer::read_numeral() {
  scanner_.take('-');
  scanner_.take(kDigit);
  if (scanner_.take('.')) scanner_.take(kDigit);
  token_.text = scanner_.since(token_.offset);
  if ((!kLetter(scanner_.peek()) && scanner_.peek() != '.') || token_.offset <= last_split_) return;
  last_split_ = token_.offset;
  if (splits_++ == 0) first_split_ = token_.offset;
}

std::string Lexer::split_names() const {
  static constexpr CharSet kInName = kWord.with(".-");
  if (splits_ == 0) return {};
  Scanner at_name = scanner_;
  at_name.seek(first_split_);
  std::string_view name = at_name.take(kInName);
  while (name.ends_with('-')) name.remove_suffix(1);
  return scanner_.place(first_split_) + ": " + quoted(name) +
         " begins as a number, so it splits into two names, as in Graphviz; put it in quotes" +
         (splits_ > 1 ? " (" + std::to_string(splits_) + " names split in all)" : "");
}

// Strings may be joined with +.
void Lexer::read_string() {
  token_.html = scanner_.peek() == '<';
  token_.text = token_.html ? take_html() : scanner_.take_quoted();
  const bool verbatim = token_.html || token_.text.find('\\') == std::string_view::npos;
  if (verbatim && scanner_.next() != '+') return;
  joined_.assign(verbatim ? token_.text : "");
  if (!verbatim) append_unquoted(token_.text);
  while (scanner_.accept('+')) {
    token_.html = false;
    if (scanner_.next() == '"') {
      append_unquoted(scanner_.take_quoted());
    } else if (scanner_.peek() == '<') {
      joined_.append(take_html());
    } else {
      scanner_.fail_expected("a quoted string after '+'");
    }
    if (joined_.size() > kMaxTokenBytes) scanner_.fail_long_token(token_.offset);
  }
  token_.text = joined_;
}

std::string_view Lexer::take_html() {
  static constexpr CharSet kNotAngle = CharSet("<>").complement();
  const std::size_t opening = scanner_.offset();
  for (std::int64_t depth = 0;; scanner_.take(kNotAngle)) {
    if (scanner_.at_end()) scanner_.fail_unclosed(opening);
    depth += scanner_.peek() == '<' ? 1 : -1;
    scanner_.advance();
    if (depth == 0) break;
  }
  const std::string_view text = scanner_.since(opening + 1);
  if (text.size() > kMaxTokenBytes) scanner_.fail_long_token(opening);
  return text.substr(0, text.size() - 1);
}

// Only \" and a continued line belong to the language. Other escapes belong to labels, and stay.
void Lexer::append_unquoted(std::string_view text) {
  for (std::size_t at = 0; (at = text.find('\\')) != std::string_view::npos; text.remove_prefix(at + 2)) {
    joined_.append(text.substr(0, at));
    if (text[at + 1] == '"') {
      joined_ += '"';
    } else if (text[at + 1] != '\n') {
      joined_.append(text.substr(at, 2));
    }
  }
  joined_.append(text);
}

}  // namespace opweave::dot
