// The rules that both searches for repeats choose by.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "core/repeats/periods.h"

namespace opweave {

// Less than this is easier to read written out: the three projections of an attention layer, say.
inline constexpr std::int32_t kLeastSaving = 8, kLeastSavingOfAPair = 12;

inline bool is_worth_rolling(const Stretch& stretch, std::int32_t factor = 1) {
  return stretch.count() >= 2 &&
         stretch.saving() >= factor * (stretch.count() == 2 ? kLeastSavingOfAPair : kLeastSaving);
}

// Layers with equal ops may take turns with their weights, so that only several together repeat. Returns
// `stretch` with the least multiple of its period for which `confirm` keeps a sample of blocks in one run.
template <class Confirm>
std::optional<Stretch> with_multiple_period(const Stretch& stretch, const Confirm& confirm) {
  constexpr std::int32_t kSampledBlocks = 4;
  // All samples together are then at most 32 times the stretch.
  const auto largest =
      std::min(stretch.count() / 2, static_cast<std::int32_t>(4 * std::sqrt(stretch.count())));
  for (std::int32_t multiple = 2; multiple <= largest; ++multiple) {
    const Stretch whole{stretch.start, stretch.end, multiple * stretch.period};
    const std::int32_t blocks = std::min(kSampledBlocks, whole.count());
    const std::int32_t start = whole.start + (whole.count() - blocks) / 2 * whole.period;
    const std::vector<Stretch> runs = confirm(Stretch{start, start + blocks * whole.period, whole.period});
    if (runs.size() == 1 && runs[0].count() == blocks) return whole;
  }
  return std::nullopt;
}

}  // namespace opweave
