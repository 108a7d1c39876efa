// ImGui shows one glyph for each character, from left to right, and none beyond U+FFFF. The panels draw any
// text that needs more from the glyphs that `Fonts` shapes, as the map does.
#pragma once

#include <imgui.h>

#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "render/text/fonts.h"

namespace opweave {

// Whether ImGui would show the text wrongly.
bool needs_shaping(std::string_view text);

// Keeps its glyphs in a square of ImGui's font atlas. Lines are set in ImGui's current font.
class ShapedLines {
 public:
  // The one that belongs to the current ImGui context, or null before the first `attach`.
  static ShapedLines* current() { return static_cast<ShapedLines*>(ImGui::GetIO().UserData); }

  // After ImGui's atlas is cleared and before it is built.
  void attach(Fonts& fonts, double density);
  // `painted` are characters that no font file has. Room is kept for them among the font's own glyphs.
  void add_font(ImFont* added, const Font& font, const std::vector<ImWchar>& painted);
  // After the last font. Builds the atlas, and fills that room.
  void paint_characters();
  // Between frames. Puts the glyphs that the last frame lacked into the atlas, and returns whether there were
  // any.
  bool add_missing_glyphs();
  [[nodiscard]] bool lacks_glyphs() const { return !missing_.empty(); }

  float width(std::string_view line);
  void draw(std::string_view line, ImVec2 top_left, ImU32 color);

 private:
  using Key = std::tuple<FaceId, std::uint32_t, float>;  // A face, its glyph and the size in pixels.
  struct Placed {
    ImVec2 offset, size, uv_low, uv_high;
  };

  const ShapedText& shape(std::string_view line);
  void clear_square();
  // Returns false if the square is full.
  bool place(const Key& key);

  Fonts* fonts_ = nullptr;
  std::map<const ImFont*, Font> font_of_;
  std::map<Key, Placed> placed_;
  std::vector<Key> missing_;
  std::vector<std::pair<int, GlyphBitmap>> painted_;  // Each with the number of its place in the atlas.
  int square_ = 0;                                    // Its number in the atlas.
  int x_ = 0, shelf_top_ = 0, shelf_height_ = 0;
  bool was_just_cleared_ = false;
};

}  // namespace opweave
