#include "importers/text/scanner.h"

#include <algorithm>

#include "importers/text/strings.h"

namespace opweave {
namespace {

constexpr CharSet kOpening("([{");
constexpr CharSet kClosing(")]}");

char partner_of(char opening) { return opening == '(' ? ')' : static_cast<char>(opening + 2); }

}  // namespace

std::string_view Scanner::take_line() {
  const std::size_t start = at_;
  at_ = std::min(text_.find('\n', at_), text_.size());
  return since(start);
}

std::string_view Scanner::take_quoted() {
  const std::size_t opening = at_;
  const char quote = text_[opening];
  for (std::size_t end = opening + 1; (end = text_.find(quote, end)) != std::string_view::npos; ++end) {
    std::size_t backslashes = 0;
    while (text_[end - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 == 1) continue;
    if (end - opening > kMaxTokenBytes) fail_long_token(opening);
    at_ = end + 1;
    return text_.substr(opening + 1, end - opening - 1);
  }
  fail_unclosed(opening);
}

std::string_view Scanner::take_bracketed(bool angles) {
  const std::size_t start = at_;
  static constexpr CharSet kPlain = CharSet("([{<)]}>\"").complement();
  const auto skip_plain = [&](std::size_t at) {
    while (at < text_.size() && kPlain(text_[at])) ++at;
    return at;
  };
  if (const std::size_t end = skip_plain(start + 1);
      end < text_.size() && kOpening(peek()) && text_[end] == partner_of(peek())) {
    at_ = end + 1;
    return since(start);
  }
  std::string partners;
  do {
    if (!partners.empty()) at_ = skip_plain(at_);
    if (at_end()) fail_unclosed(start);
    const char c = text_[at_];
    if (c == '"') {
      take_quoted();
      continue;
    }
    if (kOpening(c) || (c == '<' && (at_ == start || (angles && peek(1) != '=')))) {
      partners.push_back(partner_of(c));
      if (partners.size() > kMaxNesting) check_nesting(std::ssize(partners));
    } else if (kClosing(c)) {
      if (c != partners.back()) fail_expected(std::string{'\'', partners.back(), '\''});
      partners.pop_back();
    } else if (c == '>' && partners.back() == '>' && text_[at_ - 1] != '-' && peek(1) != '=') {
      partners.pop_back();
    }
    ++at_;
  } while (!partners.empty());
  return since(start);
}

std::string_view Scanner::take_until(const CharSet& stops, bool angles) {
  const std::size_t start = at_;
  static constexpr CharSet kSpecial("([{<)]}\"");
  while (true) {
    std::size_t at = at_;
    while (at < text_.size() && !stops(text_[at]) && !kSpecial(text_[at])) ++at;
    at_ = at;
    const char c = peek();
    if (at_end() || stops(c) || kClosing(c)) break;
    if (c == '"') {
      take_quoted();
    } else if (angles || c != '<') {
      take_bracketed(angles);
    } else {
      ++at_;
    }
  }
  return since(start);
}

std::int32_t Scanner::expect_count(std::string_view what) {
  const std::string_view digits = expect_word(what, kDigit);
  const std::optional<std::int32_t> count = parse_count(digits);
  if (!count) fail_at(at_ - digits.size(), "the number " + quoted(digits) + " is too large");
  return *count;
}

char Scanner::skip_comments() {
  while (true) {
    if ((comments_.hash && peek() == '#') || (comments_.slash && peek() == '/' && peek(1) == '/')) {
      take_line();
    } else if (comments_.slash && peek() == '/' && peek(1) == '*') {
      const std::size_t end = text_.find("*/", at_ + 2);
      if (end == std::string_view::npos) fail("this comment is never closed; is the file cut off?");
      at_ = end + 2;
    } else {
      return peek();
    }
    while (kSpace(peek())) ++at_;
  }
}

std::string Scanner::place(std::size_t offset) const {
  const std::string_view before = text_.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto column = std::ranges::count_if(line, [](char c) { return !is_utf8_continuation(c); });
  return std::string(name_) + ":" + std::to_string(std::ranges::count(before, '\n') + 1) + ":" +
         std::to_string(column + 1);
}

void Scanner::fail_at(std::size_t offset, std::string_view problem) const {
  throw InputError(place(offset) + ": " + std::string(problem));
}

void Scanner::fail_expected(std::string_view what) const {
  const std::string expected = "expected " + std::string(what);
  if (at_end()) fail(expected + ", but the file ends; is it cut off?");
  if (peek() == '\n') fail(expected + ", but the line ends");
  std::size_t length = 1;
  while (kWord(peek()) && kWord(peek(length))) ++length;
  fail(expected + ", but found " + quoted(rest().substr(0, length)));
}

void Scanner::fail_unclosed(std::size_t opening) const {
  fail_at(opening, "this " + quoted(text_.substr(opening, 1)) + " is never closed; is the file cut off?");
}

void Scanner::fail_long_token(std::size_t start) const {
  fail_at(start, "a token passes the limit of 64 MiB; shorten it");
}

}  // namespace opweave
