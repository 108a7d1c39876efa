#include "render/text/glyph_atlas.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace opweave {

GlyphAtlas::Entry GlyphAtlas::find(const Glyph& glyph, int size_step, int shift) {
  const std::uint64_t key =
      std::uint64_t{glyph.face} << 48 | std::uint64_t{glyph.index} << 16 | (size_step * kShifts + shift);
  const auto [found, fresh] = entries_.try_emplace(key);
  if (!fresh) return found->second;

  const GlyphBitmap bitmap = fonts_.rasterise(
      glyph.face, glyph.index, std::exp2(1.0 * size_step / kStepsAnOctave), 1.0 * shift / kShifts);
  if (bitmap.coverage.empty() || bitmap.width + 2 > kSide) return {};
  // A blank pixel lies round each glyph.
  if (x_ + bitmap.width + 2 > kSide) {
    shelf_top_ += std::exchange(shelf_height_, 0);
    x_ = 0;
  }
  if (shelf_top_ + bitmap.height + 2 > kSide) {
    overflowed_ = true;
    return {};
  }
  const Entry entry{x_ + 1, shelf_top_ + 1, bitmap.width, bitmap.height, bitmap.left, bitmap.top};
  coverage_.resize(
      std::max<std::size_t>(coverage_.size(), std::size_t{kSide} * (entry.y + entry.height + 1)));
  for (std::ptrdiff_t y = 0; y < entry.height; ++y)
    std::copy_n(bitmap.coverage.begin() + y * entry.width, entry.width,
                coverage_.begin() + (entry.y + y) * kSide + entry.x);
  x_ += entry.width + 1;
  shelf_height_ = std::max(shelf_height_, entry.height + 1);
  changed_from_ = std::min(changed_from_, shelf_top_);
  changed_to_ = std::max(changed_to_, entry.y + entry.height + 1);
  return found->second = entry;
}

void GlyphAtlas::clear() {
  entries_.clear();
  coverage_.clear();
  x_ = shelf_top_ = shelf_height_ = 0;
  overflowed_ = false;
  take_changed_rows();
}

std::pair<int, int> GlyphAtlas::take_changed_rows() {
  return {std::exchange(changed_from_, kSide), std::exchange(changed_to_, 0)};
}

}  // namespace opweave
