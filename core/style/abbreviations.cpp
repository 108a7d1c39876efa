#include "core/style/abbreviations.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "core/style/rich_text.h"

namespace opweave {
namespace {

constexpr std::size_t kMostParts = 32;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }
bool fits(std::string_view text, std::size_t limit) {
  return text.size() - std::ranges::count_if(text, continues_character) <= limit;
}

// The parts of a path, as views into it. HLO writes each bracket and quote of a path as an underscore.
std::vector<std::string_view> parts_of(std::string_view name) {
  const auto separates = [&](std::size_t at) {
    if (name[at] == '_') return (at > 0 && name[at - 1] == '_') || name.substr(at + 1).starts_with('_');
    return std::string_view("./:[]'\"").find(name[at]) != std::string_view::npos;
  };
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, at = 0; at <= name.size(); ++at) {
    if (at < name.size() && !separates(at)) continue;
    if (at > start) parts.push_back(name.substr(start, at - start));
    start = at + 1;
  }
  return parts.size() <= kMostParts ? parts : std::vector{name};
}

// Neighbours keep a separator of one character, and get a dot for a longer one.
std::string joined(std::span<const std::string_view> parts, const std::vector<bool>& dropped) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (dropped[i]) {
      if (i == 0 || !dropped[i - 1]) text += "…";
      continue;
    }
    if (i > 0 && !dropped[i - 1]) {
      const char* gap = parts[i - 1].data() + parts[i - 1].size();
      text += gap + 1 == parts[i].data() ? *gap : '.';
    }
    text += parts[i];
  }
  return text;
}

using Counts = std::unordered_map<std::string_view, std::size_t>;

std::string without_common_parts(std::string_view name, const Counts& counts, std::size_t limit) {
  const std::vector<std::string_view> parts = parts_of(name);
  if (parts.size() < 3) return shortened(name, limit);
  std::vector<std::size_t> order(parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return counts.at(parts[i]); });
  order.pop_back();
  std::vector<bool> dropped(parts.size());
  std::string text = joined(parts, dropped);
  for (const std::size_t i : order) {
    if (fits(text, limit) || counts.at(parts[i]) == 1) break;
    dropped[i] = true;
    text = joined(parts, dropped);
  }
  return shortened(text, limit);
}

// `alike` have come out the same. Each is cut again, around what lies between their common start and end.
void tell_apart(std::span<const std::string_view> names, std::span<const std::size_t> alike,
                std::size_t limit, std::vector<std::string>& texts) {
  constexpr std::size_t kContext = 6;
  const std::string_view first = names[alike[0]];
  std::size_t start = first.size(), end = first.size();
  for (const std::size_t i : alike)
    start = std::min<std::size_t>(start, std::ranges::mismatch(first, names[i]).in1 - first.begin());
  for (const std::size_t i : alike) {
    const auto differs = std::mismatch(first.rbegin(), first.rend(), names[i].rbegin(), names[i].rend());
    end = std::min({end, static_cast<std::size_t>(differs.first - first.rbegin()), names[i].size() - start});
  }
  const std::size_t context = std::min(kContext, limit / 4);
  start -= std::min(start, context);
  end -= std::min(end, context);
  while (start > 0 && start < first.size() && continues_character(first[start])) --start;
  while (end > 0 && continues_character(first[first.size() - end])) --end;
  for (const std::size_t i : alike)
    texts[i] = (start > 0 ? "…" : "") +
               shortened(names[i].substr(start, names[i].size() - start - end), limit - 2) +
               (end > 0 ? "…" : "");
}

}  // namespace

std::vector<std::string> abbreviated(std::span<const std::string_view> names, std::size_t limit) {
  constexpr std::size_t kLeastLimit = 8;  // Less leaves no room for a choice.
  Counts counts;
  for (const std::string_view name : names)
    for (const std::string_view part : parts_of(name)) ++counts[part];
  std::vector<std::string> texts;
  std::map<std::string, std::vector<std::size_t>> names_of_text;
  for (const std::string_view name : names) {
    if (limit < kLeastLimit || fits(name, limit)) {
      texts.push_back(shortened(name, limit));
      continue;
    }
    texts.push_back(without_common_parts(name, counts, limit));
    names_of_text[texts.back()].push_back(texts.size() - 1);
  }
  for (const auto& [text, alike] : names_of_text)
    if (alike.size() > 1) tell_apart(names, alike, limit, texts);
  return texts;
}

}  // namespace opweave
