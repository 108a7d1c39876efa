// The lexer toolkit that every text importer shares: a cursor, character classes and errors with a place.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/limits.h"

namespace opweave {

class CharSet {
 public:
  constexpr explicit CharSet(std::string_view members) { add(members); }
  [[nodiscard]] constexpr CharSet with(std::string_view members) const {
    CharSet larger = *this;
    larger.add(members);
    return larger;
  }
  [[nodiscard]] constexpr CharSet with_non_ascii() const {
    CharSet larger = *this;
    for (int c = 128; c < 256; ++c) larger.member_[c] = true;
    return larger;
  }
  [[nodiscard]] constexpr CharSet complement() const {
    CharSet others = *this;
    for (bool& member : others.member_) member = !member;
    return others;
  }
  constexpr bool operator()(char c) const { return member_[static_cast<unsigned char>(c)]; }

 private:
  constexpr void add(std::string_view members) {
    for (const char c : members) member_[static_cast<unsigned char>(c)] = true;
  }
  std::array<bool, 256> member_{};
};

inline constexpr CharSet kSpace(" \t\r\n\f\v");
inline constexpr CharSet kBlank(" \t");
inline constexpr CharSet kDigit("0123456789");
inline constexpr CharSet kLetter =
    CharSet("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_").with_non_ascii();
inline constexpr CharSet kWord = kLetter.with("0123456789");

struct Comments {
  bool hash = false;   // # to the end of the line
  bool slash = false;  // // to the end of the line, and /* ... */
};

// A file's text, and where in it the graph begins. `name` stands for the file in messages.
struct Text {
  std::string_view name;
  std::string_view bytes;
  std::size_t start = 0;
};

// Every failure throws InputError as `file:line:column: problem`.
class Scanner {
 public:
  Scanner(const Text& text, Comments comments)
      : name_(text.name), text_(text.bytes), at_(text.start), comments_(comments) {}

  [[nodiscard]] std::size_t offset() const { return at_; }
  [[nodiscard]] bool at_end() const { return at_ >= text_.size(); }
  // NUL past the end.
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] std::string_view since(std::size_t start) const { return text_.substr(start, at_ - start); }
  void advance(std::size_t bytes = 1) { at_ += bytes; }
  void seek(std::size_t offset) { at_ = offset; }

  // These move from exactly where the cursor is.
  std::string_view take(const CharSet& members) {
    const std::size_t start = at_;
    std::size_t end = start;
    while (end < text_.size() && members(text_[end])) ++end;
    at_ = end;
    if (end - start > kMaxTokenBytes) fail_long_token(start);
    return {text_.data() + start, end - start};
  }
  bool take(char c) {
    if (peek() != c) return false;
    ++at_;
    return true;
  }
  // Up to the line break, which stays.
  std::string_view take_line();
  // At a quote: the text up to the matching one, with its backslash escapes still in it.
  std::string_view take_quoted();
  // At one of ( [ { <: through its partner, stepping over strings and nested brackets. < and > pair up
  // only if `angles`, and never as part of -> or >=.
  std::string_view take_bracketed(bool angles = false);
  // Up to the first of `stops`, or a closing bracket, that lies outside strings and brackets.
  std::string_view take_until(const CharSet& stops, bool angles = false);

  // These skip space and comments first.
  char next() {
    for (std::size_t at = at_; at < text_.size(); ++at) {
      const char c = text_[at];
      if (kSpace(c)) continue;
      at_ = at;
      return c == '/' || c == '#' ? skip_comments() : c;
    }
    at_ = std::max(at_, text_.size());
    return '\0';
  }
  bool accept(char c) { return next() == c && take(c); }
  bool accept(std::string_view symbol) {
    if (next() != symbol.front() || !rest().starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }
  // As `accept`, unless more of `members` follow.
  bool accept_word(std::string_view word, const CharSet& members = kWord) {
    if (next() != word.front() || !rest().starts_with(word) || members(peek(word.size()))) return false;
    at_ += word.size();
    return true;
  }
  void expect(char c) {
    if (!accept(c)) fail_expected(std::string{'\'', c, '\''});
  }
  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail_expected("'" + std::string(symbol) + "'");
  }
  std::string_view expect_word(std::string_view what, const CharSet& members = kWord) {
    next();
    const std::string_view word = take(members);
    if (word.empty()) fail_expected(what);
    return word;
  }
  std::int32_t expect_count(std::string_view what);

  // `file:line:column`. Costs O(offset).
  [[nodiscard]] std::string place(std::size_t offset) const;
  [[noreturn]] void fail_at(std::size_t offset, std::string_view problem) const;
  [[noreturn]] void fail(std::string_view problem) const { fail_at(at_, problem); }
  // Says what was found instead.
  [[noreturn]] void fail_expected(std::string_view what) const;
  [[noreturn]] void fail_unclosed(std::size_t opening) const;
  [[noreturn]] void fail_long_token(std::size_t start) const;

  // Runs `parse`, giving the cursor's place to any limit that it passes.
  template <typename Parse>
  auto with_place(Parse parse) const {
    try {
      return parse();
    } catch (const LimitError& error) {
      fail(error.what());
    }
  }

 private:
  // Returns the character behind them.
  char skip_comments();

  std::string_view name_;
  std::string_view text_;
  std::size_t at_;
  Comments comments_;
};

// Counts one level of nesting for as long as it lives, which bounds a parser's recursion.
class NestingGuard {
 public:
  explicit NestingGuard(int& depth) : depth_(depth) {
    if (++depth_ > kMaxNesting) check_nesting(depth_);
  }
  ~NestingGuard() { --depth_; }
  NestingGuard(const NestingGuard&) = delete;
  NestingGuard& operator=(const NestingGuard&) = delete;

 private:
  int& depth_;
};

}  // namespace opweave
