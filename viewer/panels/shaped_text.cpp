#include "viewer/panels/shaped_text.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "render/text/utf8.h"

namespace opweave {
namespace {

// ImGui's size is a line's height, which in Liberation Sans is 1.117 em.
constexpr float kLineEm = 1.117F, kAscentEm = 0.905F;
float em_px() { return ImGui::GetFontSize() / kLineEm; }

void copy_to_atlas(const GlyphBitmap& bitmap, int left, int top) {
  unsigned char* rgba = nullptr;
  int row_px = 0, rows = 0;
  ImGui::GetIO().Fonts->GetTexDataAsRGBA32(&rgba, &row_px, &rows);
  for (std::ptrdiff_t y = 0; y < bitmap.height; ++y)
    for (std::ptrdiff_t x = 0; x < bitmap.width; ++x)
      rgba[4 * ((top + y) * row_px + left + x) + 3] = bitmap.coverage[y * bitmap.width + x];
}

// Latin, Greek, Cyrillic, Armenian, punctuation, symbols and the CJK scripts, without their combining marks.
bool stands_alone(std::uint32_t code) {
  const auto within = [&](std::uint32_t first, std::uint32_t last) { return code >= first && code <= last; };
  return code < 0x300 || within(0x370, 0x482) || within(0x48a, 0x58f) || within(0x1e00, 0x200a) ||
         within(0x2010, 0x2027) || within(0x2030, 0x205f) || within(0x2070, 0x20cf) ||
         within(0x2100, 0x3098) || within(0x309b, 0x9fff) || within(0xac00, 0xd7a3) || within(0xff00, 0xffff);
}

}  // namespace

bool needs_shaping(std::string_view text) {
  while (!text.empty())
    if (!stands_alone(take_character(text))) return true;
  return false;
}

void ShapedLines::attach(Fonts& fonts, double density) {
  fonts_ = &fonts;
  font_of_.clear();
  clear_square();
  ImGuiIO& io = ImGui::GetIO();
  // Room for about a thousand glyphs.
  const int side = static_cast<int>(400 * density);
  square_ = io.Fonts->AddCustomRectRegular(side, side);
  io.Fonts->TexDesiredWidth = density > 1.5 ? 4096 : 2048;
  io.UserData = this;
}

void ShapedLines::add_font(ImFont* added, const Font& font, const std::vector<ImWchar>& painted) {
  font_of_[added] = font;
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  const float size_px =
      std::ranges::find(atlas.ConfigData, added, &ImFontConfig::DstFont)->SizePixels / kLineEm;
  for (const ImWchar character : painted) {
    std::string text;
    append_utf8(text, character);
    const ShapedText& shaped = fonts_->shape(text, font);
    GlyphBitmap bitmap = fonts_->rasterise(kPaintedFace, shaped.glyphs.at(0).index, size_px, 0);
    if (bitmap.coverage.empty()) continue;
    const ImVec2 offset(static_cast<float>(bitmap.left),
                        std::round(kAscentEm * size_px) + static_cast<float>(bitmap.top));
    const int place = atlas.AddCustomRectFontGlyph(added, character, bitmap.width, bitmap.height,
                                                   shaped.width_em * size_px, offset);
    painted_.emplace_back(place, std::move(bitmap));
  }
}

void ShapedLines::paint_characters() {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Build();
  for (const auto& [place, bitmap] : std::exchange(painted_, {}))
    copy_to_atlas(bitmap, atlas.GetCustomRectByIndex(place)->X, atlas.GetCustomRectByIndex(place)->Y);
}

void ShapedLines::clear_square() {
  placed_.clear();
  x_ = shelf_top_ = shelf_height_ = 0;
}

bool ShapedLines::place(const Key& key) {
  const auto& [face, index, size_px] = key;
  const GlyphBitmap bitmap = fonts_->rasterise(face, index, size_px, 0);
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  const ImFontAtlasCustomRect& square = *atlas.GetCustomRectByIndex(square_);
  if (x_ + bitmap.width > square.Width) {
    shelf_top_ += std::exchange(shelf_height_, 0);
    x_ = 0;
  }
  if (bitmap.width > square.Width || shelf_top_ + bitmap.height > square.Height) return false;
  const int left = square.X + x_, top = square.Y + shelf_top_;
  copy_to_atlas(bitmap, left, top);
  const auto pair = [](int x, int y) { return ImVec2(static_cast<float>(x), static_cast<float>(y)); };
  const auto uv = [&](int x, int y) {
    return ImVec2(pair(x, y).x * atlas.TexUvScale.x, pair(x, y).y * atlas.TexUvScale.y);
  };
  placed_[key] = {pair(bitmap.left, bitmap.top), pair(bitmap.width, bitmap.height), uv(left, top),
                  uv(left + bitmap.width, top + bitmap.height)};
  x_ += bitmap.width + 1;
  shelf_height_ = std::max(shelf_height_, bitmap.height + 1);
  return true;
}

bool ShapedLines::add_missing_glyphs() {
  const std::vector<Key> missing = std::exchange(missing_, {});
  // A full square starts afresh. If one frame alone fills it again, the rest of that frame's glyphs stay
  // blank.
  const bool may_clear = !std::exchange(was_just_cleared_, false);
  for (const Key& key : missing) {
    if (placed_.contains(key) || place(key)) continue;
    if (may_clear) {
      clear_square();
      was_just_cleared_ = true;
      return false;
    }
    placed_[key] = {};
  }
  return !missing.empty();
}

const ShapedText& ShapedLines::shape(std::string_view line) {
  return fonts_->shape(line, font_of_[ImGui::GetFont()]);
}

float ShapedLines::width(std::string_view line) { return std::ceil(shape(line).width_em * em_px()); }

void ShapedLines::draw(std::string_view line, ImVec2 top_left, ImU32 color) {
  const float size_px = em_px(), baseline = top_left.y + ImGui::GetFont()->Ascent;
  for (const Glyph& glyph : shape(line).glyphs) {
    const Key key{glyph.face, glyph.index, size_px};
    const auto found = placed_.find(key);
    if (found == placed_.end()) {
      missing_.push_back(key);
      continue;
    }
    const Placed& placed = found->second;
    const ImVec2 low(std::round(top_left.x + glyph.x_em * size_px) + placed.offset.x,
                     std::round(baseline + glyph.y_em * size_px) + placed.offset.y);
    ImGui::GetWindowDrawList()->AddImage(ImGui::GetIO().Fonts->TexID, low,
                                         {low.x + placed.size.x, low.y + placed.size.y}, placed.uv_low,
                                         placed.uv_high, color);
  }
}

}  // namespace opweave
