#include "render/scene/box_index.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/buckets.h"
#include "core/layout/boxes.h"

namespace opweave {
namespace {

constexpr int kPlaceBits = 8, kDigitBits = 10;

// Puts a zero above each of the low 16 bits.
std::uint32_t spread(std::uint32_t bits) {
  bits = (bits | bits << 8) & 0x00ff00ff;
  bits = (bits | bits << 4) & 0x0f0f0f0f;
  bits = (bits | bits << 2) & 0x33333333;
  return (bits | bits << 1) & 0x55555555;
}

// Per box: 20 bits, its size class and then its Morton code.
Array<std::uint32_t> keys_of(const std::vector<Box>& boxes) {
  const auto count = static_cast<int>(boxes.size());
  const Rect all = to_rect(reduce(
      count, boxes[0], [&](int id) { return boxes[id]; },
      [](const Box& a, const Box& b) { return joined(a, b); }));
  const double cells = ((1 << kPlaceBits) - 1) / std::max({all.width(), all.height(), 1.0});
  const auto size_class = [&](double extent) {
    return std::min<std::uint32_t>(std::bit_width(static_cast<std::uint32_t>(extent * cells / 2)) / 2, 3);
  };
  return tabulate(count, [&](int id) {
    const Rect box = to_rect(boxes[id]);
    const Vec cell = (box.centre() - all.low) * cells;
    return (size_class(box.width()) << 2 | size_class(box.height())) << 2 * kPlaceBits |
           spread(static_cast<std::uint32_t>(cell.y)) << 1 | spread(static_cast<std::uint32_t>(cell.x));
  });
}

}  // namespace

BoxIndex::BoxIndex(const std::vector<Box>& boxes) {
  if (boxes.empty()) return;
  const auto count = static_cast<int>(boxes.size());
  constexpr int kDigits = 1 << kDigitBits;
  resize_on_all_threads(ids_, count);
  {
    const Array<std::uint32_t> keys = keys_of(boxes);
    const Buckets by_low(kDigits, count, [&](int id) { return keys[id] % kDigits; });
    const Buckets by_high(kDigits, count, [&](int at) { return keys[by_low.members()[at]] / kDigits; });
    for_each_index(count, [&](int at) { ids_[at] = by_low.members()[by_high.members()[at]]; });
  }
  resize_on_all_threads(levels_.emplace_back(), count);
  for_each_index(count, [&](int at) { levels_[0][at] = boxes[ids_[at]]; });
  while (levels_.back().size() > kFanOut) {
    const std::vector<Box>& below = levels_.back();
    std::vector<Box> above((below.size() + kFanOut - 1) / kFanOut);
    for_each_index(static_cast<int>(above.size()), [&](std::size_t parent) {
      Box hull = below[parent * kFanOut];
      for (std::size_t at = parent * kFanOut + 1; at < std::min((parent + 1) * kFanOut, below.size()); ++at)
        hull = joined(hull, below[at]);
      above[parent] = hull;
    });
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
