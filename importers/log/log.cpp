#include "importers/log/log.h"

#include <algorithm>
#include <cstring>

namespace opweave {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t skip(std::string_view text, std::size_t at, const CharSet& members) {
  while (at < text.size() && members(text[at])) ++at;
  return at;
}

// How much of `line` is `prefix`, with other numbers and other padding. Zero if it does not begin so.
std::size_t length_of_prefix(std::string_view line, std::string_view prefix) {
  if (line.starts_with(prefix) && !kDigit(prefix.back())) return prefix.size();
  std::size_t at = 0;
  for (std::size_t wanted = 0; (wanted = skip(prefix, wanted, kBlank)) < prefix.size();) {
    at = skip(line, at, kBlank);
    const bool is_number = kDigit(prefix[wanted]);
    if (at == line.size() || !(is_number ? kDigit(line[at]) : line[at] == prefix[wanted])) return 0;
    at = is_number ? skip(line, at, kDigit) : at + 1;
    wanted = is_number ? skip(prefix, wanted, kDigit) : wanted + 1;
  }
  return at;
}

}  // namespace

std::size_t Log::line_start(std::size_t offset) const {
  return offset == 0 ? 0 : text().rfind('\n', offset - 1) + 1;
}

std::string_view Log::line_at(std::size_t offset) const {
  const std::size_t start = line_start(offset);
  return text().substr(start, text().find('\n', offset) - start);
}

std::string_view Log::line_above(std::size_t offset) const {
  const std::size_t start = line_start(offset);
  return start == 0 ? text().substr(0, 0) : line_at(start - 1);
}

std::size_t Log::blank_prefix(std::size_t offset) {
  constexpr std::size_t kLongestPrefix = 1024;
  const std::size_t first = line_start(offset);
  const std::string_view before = text().substr(first, offset - first);
  const std::size_t last = before.find_last_not_of(" \t");
  if (last == kNowhere) return text().size();
  std::string prefix(before.substr(0, last + 1));
  if (copy_.empty()) copy_ = original_;
  std::fill_n(copy_.data() + first, prefix.size(), ' ');
  std::size_t end = copy_.size();
  if (prefix.size() > kLongestPrefix) return end;
  for (std::size_t at = offset; (at = copy_.find('\n', at)) != kNowhere;) {
    const std::string_view line = line_at(++at);
    if (line.empty()) continue;
    const std::size_t length = length_of_prefix(line, prefix);
    if (length == 0) break;
    if (length <= kLongestPrefix) prefix = line.substr(0, length);
    std::fill_n(copy_.data() + at, length, ' ');
    end = at += line.size();
  }
  return end;
}

std::size_t find_text(std::string_view text, std::string_view part, std::size_t from) {
  if (from >= text.size()) return kNowhere;
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? kNowhere : static_cast<const char*>(found) - text.data();
}

}  // namespace opweave
