// Glyphs rasterised at the size at which they are shown, packed into one image.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "render/text/fonts.h"

namespace opweave {

class GlyphAtlas {
 public:
  static constexpr int kSide = 2048;
  // Sizes come in steps of 2^(1/16), and positions in thirds of a pixel.
  static constexpr int kStepsAnOctave = 16, kShifts = 3;
  // Larger text is magnified.
  static constexpr double kLargestPx = 160;

  struct Entry {
    int x = 0, y = 0, width = 0, height = 0;
    int left = 0, top = 0;  // From the pen.
  };

  explicit GlyphAtlas(Fonts& fonts) : fonts_(fonts) {}

  Fonts& fonts() { return fonts_; }
  // Without area if the glyph is blank or the atlas is full.
  Entry find(const Glyph& glyph, int size_step, int shift);
  // A glyph did not fit: clear the atlas and paint again.
  [[nodiscard]] bool overflowed() const { return overflowed_; }
  void clear();

  [[nodiscard]] const std::vector<std::uint8_t>& coverage() const { return coverage_; }
  // The first row and the end of the rows that changed since the last call.
  std::pair<int, int> take_changed_rows();

 private:
  Fonts& fonts_;
  std::unordered_map<std::uint64_t, Entry> entries_;
  std::vector<std::uint8_t> coverage_;
  int x_ = 0, shelf_top_ = 0, shelf_height_ = 0;
  int changed_from_ = kSide, changed_to_ = 0;
  bool overflowed_ = false;
};

}  // namespace opweave
