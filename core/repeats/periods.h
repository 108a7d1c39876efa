// Finds the stretches of a text that repeat back to back.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace opweave {

struct Stretch {
  std::int32_t start = 0, end = 0, period = 1;

  [[nodiscard]] std::int32_t count() const { return (end - start) / period; }
  // The tokens in all whole repetitions but the first.
  [[nodiscard]] std::int32_t saving() const { return (count() - 1) * period; }
};

// Ensures: in each stretch, text[i] == text[i + period] throughout; it holds two periods or more, and
//          cannot be extended. Stretches shorter than `shortest` are left out. They may overlap and nest.
// Cost:    O(n log n).
std::vector<Stretch> find_periodic_stretches(std::span<const std::uint64_t> text, std::int32_t shortest);

}  // namespace opweave
