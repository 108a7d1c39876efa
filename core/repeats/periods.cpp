// A stretch of period p holds, for the power of two w with p / 4 < w <= p / 2, an aligned window of w tokens
// that occurs again p later. So for each w, every aligned window looks for itself up to 4 w ahead, by a
// rolling hash, and each match is extended token by token.
#include "core/repeats/periods.h"

#include <algorithm>
#include <bit>
#include <map>

#include "core/parallel.h"

namespace opweave {
namespace {

constexpr std::uint64_t kBase = 0x9e3779b97f4a7c15;
constexpr int kReach = 4;
constexpr int kMatchesPerWindow = 4;

using Stretches = std::map<std::pair<std::int32_t, std::int32_t>, Stretch>;  // By period and start.

class PeriodFinder {
 public:
  PeriodFinder(std::span<const std::uint64_t> text, std::span<const std::uint64_t> prefix,
               std::int32_t shortest)
      : text_(text), prefix_(prefix), size_(static_cast<std::int32_t>(text.size())), shortest_(shortest) {}

  // With windows of 2 << level tokens.
  Stretches find(int level) && {
    std::uint64_t power = kBase * kBase;
    for (int i = 0; i < level; ++i) power *= power;
    const std::int32_t width = 2 << level;
    for (std::int32_t at = 0; at + width < size_; at += width) match_window(at, width, power);
    return std::move(known_);
  }

 private:
  void match_window(std::int32_t at, std::int32_t width, std::uint64_t power) {
    const auto hash_at = [&](std::int32_t i) { return prefix_[i + width] - prefix_[i] * power; };
    const std::uint64_t wanted = hash_at(at);
    const std::int32_t last = std::min(size_ - width, at + kReach * width);
    int matches = 0;
    for (std::int32_t other = at + 1; other <= last && matches < kMatchesPerWindow; ++other) {
      if (hash_at(other) != wanted) continue;
      ++matches;
      const Stretch stretch = stretch_at(at, other - at);
      // Within a stretch, further matches are only multiples of its period.
      if (stretch.count() >= 2) other = std::max(other, stretch.end - width);
    }
  }

  Stretch stretch_at(std::int32_t at, std::int32_t period) {
    if (auto known = known_.upper_bound({period, at}); known != known_.begin()) {
      const Stretch& before = (--known)->second;
      if (before.period == period && at + period < before.end) return before;
    }
    Stretch stretch{at, at + period, period};
    while (stretch.start > 0 && text_[stretch.start - 1] == text_[stretch.start - 1 + period])
      --stretch.start;
    while (stretch.end < size_ && text_[stretch.end] == text_[stretch.end - period]) ++stretch.end;
    if (stretch.count() >= 2 && stretch.end - stretch.start >= shortest_)
      known_[{period, stretch.start}] = stretch;
    return stretch;
  }

  std::span<const std::uint64_t> text_, prefix_;
  std::int32_t size_;
  std::int32_t shortest_;
  Stretches known_;
};

}  // namespace

std::vector<Stretch> find_periodic_stretches(std::span<const std::uint64_t> text, std::int32_t shortest) {
  Array<std::uint64_t> prefix(text.size() + 1);
  prefix[0] = 0;
  for (std::size_t i = 0; i < text.size(); ++i) prefix[i + 1] = prefix[i] * kBase + text[i];
  std::vector<Stretches> found(std::bit_width(text.size() / 4));
  for_each_index(
      static_cast<int>(found.size()),
      [&](int level) { found[level] = PeriodFinder(text, prefix, shortest).find(level); },
      coarse_grain(text.size()));
  Stretches all;
  for (Stretches& part : found) all.merge(part);
  std::vector<Stretch> stretches;
  for (const auto& [key, stretch] : all) stretches.push_back(stretch);
  return stretches;
}

}  // namespace opweave
