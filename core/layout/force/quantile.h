#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/layout/portable.h"

namespace opweave::force {

// The value that a `share` of value_of(0 .. count) lie below. Of many values it looks at an even sample.
// Requires: count > 0.
template <class ValueOf>
auto quantile(int count, double share, const ValueOf& value_of) {
  constexpr int kMostSamples = 4096;
  const int samples = std::min(count, kMostSamples);
  std::vector<decltype(value_of(0))> values(samples);
  for (int i = 0; i < samples; ++i) {
    const std::int64_t first = std::int64_t{count} * i / samples,
                       end = std::int64_t{count} * (i + 1) / samples;
    values[i] = value_of(static_cast<int>(first + scramble(0, i) % (end - first)));
  }
  const auto chosen = values.begin() + std::min(static_cast<int>(share * samples), samples - 1);
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

}  // namespace opweave::force
