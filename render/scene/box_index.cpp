#include "render/scene/box_index.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace opweave {
namespace {

constexpr int kPlaceBits = 9, kDigitBits = 11;

// Puts a zero above each of the low 16 bits.
std::uint32_t spread(std::uint32_t bits) {
  bits = (bits | bits << 8) & 0x00ff00ff;
  bits = (bits | bits << 4) & 0x0f0f0f0f;
  bits = (bits | bits << 2) & 0x33333333;
  return (bits | bits << 1) & 0x55555555;
}

Box joined(const Box& a, const Box& b) {
  return {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y)},
          {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y)}};
}

// Each entry is a 22-bit key (size class, then Morton code) above an id.
std::vector<std::uint64_t> keyed(const std::vector<Box>& boxes) {
  const Rect all = to_rect(std::accumulate(boxes.begin(), boxes.end(), boxes[0], joined));
  const double cells = ((1 << kPlaceBits) - 1) / std::max({all.width(), all.height(), 1.0});
  const auto size_class = [&](double extent) {
    return std::min<std::uint32_t>(std::bit_width(static_cast<std::uint32_t>(extent * cells / 2)) / 2, 3);
  };
  std::vector<std::uint64_t> entries(boxes.size());
  for (std::size_t id = 0; id < boxes.size(); ++id) {
    const Rect box = to_rect(boxes[id]);
    const Vec cell = (box.centre() - all.low) * cells;
    const std::uint64_t key = (size_class(box.width()) << 2 | size_class(box.height())) << 2 * kPlaceBits |
                              spread(static_cast<std::uint32_t>(cell.y)) << 1 |
                              spread(static_cast<std::uint32_t>(cell.x));
    entries[id] = key << 32 | id;
  }
  return entries;
}

void radix_sort(std::vector<std::uint64_t>& entries) {
  std::vector<std::uint64_t> sorted(entries.size());
  for (const int shift : {32, 32 + kDigitBits}) {
    const auto digit = [shift](std::uint64_t entry) { return entry >> shift & ((1 << kDigitBits) - 1); };
    std::vector<std::uint32_t> next(1 << kDigitBits);
    for (const std::uint64_t entry : entries) ++next[digit(entry)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const std::uint64_t entry : entries) sorted[next[digit(entry)]++] = entry;
    entries.swap(sorted);
  }
}

}  // namespace

BoxIndex::BoxIndex(const std::vector<Box>& boxes) {
  if (boxes.empty()) return;
  std::vector<std::uint64_t> entries = keyed(boxes);
  radix_sort(entries);
  ids_.resize(boxes.size());
  levels_.emplace_back(boxes.size());
  for (std::size_t at = 0; at < boxes.size(); ++at) {
    ids_[at] = static_cast<std::int32_t>(entries[at] & 0xffffffff);
    levels_[0][at] = boxes[ids_[at]];
  }
  while (levels_.back().size() > kFanOut) {
    const std::vector<Box>& below = levels_.back();
    std::vector<Box> above((below.size() + kFanOut - 1) / kFanOut);
    for (std::size_t at = 0; at < below.size(); ++at)
      above[at / kFanOut] = at % kFanOut == 0 ? below[at] : joined(above[at / kFanOut], below[at]);
    levels_.push_back(std::move(above));
  }
}

std::vector<std::int32_t> BoxIndex::find(const Rect& area, std::size_t most) const {
  std::vector<std::int32_t> found;
  search(area, [&](std::int32_t id) {
    found.push_back(id);
    return found.size() < most;
  });
  return found;
}

Box BoxIndex::enclose(const Rect& area) {
  const auto narrow = [](double value) {
    return static_cast<Length>(
        std::clamp<double>(value, std::numeric_limits<Length>::min(), std::numeric_limits<Length>::max()));
  };
  return {{narrow(area.low.x - 1), narrow(area.low.y - 1)},
          {narrow(area.high.x + 1), narrow(area.high.y + 1)}};
}

}  // namespace opweave
