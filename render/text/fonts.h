// Shapes text with HarfBuzz and rasterises glyphs with FreeType.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/style/text_measurer.h"

namespace opweave {

using FaceId = std::uint16_t;

struct Glyph {
  FaceId face = 0;
  std::uint32_t index = 0;
  std::uint32_t cluster = 0;  // The byte of the text at which its character begins.
  float x_em = 0, y_em = 0;   // From the start of the baseline, y down.
};

struct ShapedText {
  std::vector<Glyph> glyphs;  // From left to right, whichever way the text runs.
  float width_em = 0;
};

struct GlyphBitmap {
  int left = 0, top = 0;  // From the pen to the first pixel, y down.
  int width = 0, height = 0;
  std::vector<std::uint8_t> coverage;
};

struct OutlinePoint {
  double x_em = 0, y_em = 0;  // From the pen, y down.
};
using OutlineCurve = std::array<OutlinePoint, 4>;  // A cubic Bezier curve.

struct FaceFile {
  std::string path;
  int index = 0;
  std::string_view bytes{};  // Of a font that opweave carries. `path` is then only its name.
};

// Sets the text that no font file has. A browser gives its own fonts out only in this way.
struct TextPainter {
  std::function<double(std::string_view text)> width_em;
  std::function<GlyphBitmap(std::string_view text, double size_px)> paint;
};
// For all Fonts, before any is used.
void set_text_painter(TextPainter painter);
// The face of the painter's glyphs, each of which is a run of text. It has no file and no outlines.
inline constexpr FaceId kPaintedFace = 0xffff;

// The default font is built in. Characters that a font lacks come from whichever installed font has them.
// Nothing is loaded before the first use. One thread at a time.
class Fonts final : public TextMeasurer {
 public:
  Fonts();
  ~Fonts() override;
  Fonts(const Fonts&) = delete;
  Fonts& operator=(const Fonts&) = delete;

  // Always true, since the default font is built in.
  bool any_installed();
  double width_em(std::string_view text, const Font& font) override;
  // Cached; valid until the next call.
  const ShapedText& shape(std::string_view text, const Font& font);
  // `shift_px` moves the glyph right by a fraction of a pixel.
  GlyphBitmap rasterise(FaceId face, std::uint32_t glyph, double size_px, double shift_px);
  // Closed contours, one after another. None for a glyph that is a bitmap.
  std::vector<OutlineCurve> outline(FaceId face, std::uint32_t glyph);
  [[nodiscard]] FaceFile file_of(FaceId face) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace opweave
