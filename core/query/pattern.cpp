#include "core/query/pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <stdexcept>

namespace opweave {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool glob_matches(std::string_view glob, std::string_view text) {
  std::size_t g = 0, t = 0, after_star = std::string_view::npos, retry = 0;
  while (t < text.size()) {
    if (g < glob.size() && glob[g] == '*') {
      after_star = ++g;
      retry = t;
    } else if (g < glob.size() && glob[g] == '?') {
      ++g;
      do ++t;
      while (t < text.size() && (text[t] & 0xc0) == 0x80);
    } else if (g < glob.size() && glob[g] == text[t]) {
      ++g;
      ++t;
    } else if (after_star != std::string_view::npos) {
      g = after_star;
      t = ++retry;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', g) == std::string_view::npos;
}

}  // namespace

Pattern::Pattern(Kind kind, std::string text) : kind_(kind), text_(std::move(text)) {
  if (kind == Kind::kContains) std::transform(text_.begin(), text_.end(), text_.begin(), lower);
  if (kind != Kind::kRegex) return;
  regex_ = std::make_shared<const RE2>(text_, RE2::Quiet);
  if (!regex_->ok()) throw std::invalid_argument(regex_->error());
}

bool Pattern::matches(std::string_view subject) const {
  switch (kind_) {
    case Kind::kWhole:
      return subject == text_;
    case Kind::kGlob:
      return glob_matches(text_, subject);
    case Kind::kRegex:
      return RE2::PartialMatch({subject.data(), subject.size()}, *regex_);
    case Kind::kContains:
      return std::search(subject.begin(), subject.end(), text_.begin(), text_.end(),
                         [](char a, char b) { return lower(a) == b; }) != subject.end();
  }
  return false;
}

}  // namespace opweave
