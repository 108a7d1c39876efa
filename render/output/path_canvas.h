// Paints shapes with PDF's operators for paths and colours. A short prologue teaches them to PostScript.
#pragma once

#include "render/output/text_buffer.h"
#include "render/scene/canvas.h"

namespace opweave {

// The buffer may end a stream after any call, so each call ends with a whole token.
class PathCanvas : public Canvas {
 public:
  explicit PathCanvas(TextBuffer& out) : out_(out) {}

  void box(const Rect& rect, double radius, Color fill, const Pen& pen) override;
  void ellipse(const Rect& rect, Color fill, const Pen& pen) override;
  void polygon(std::span<const Vec> corners, Color fill, const Pen& pen) override;
  void stroke(std::span<const Piece> pieces, const Pen& pen) override;

 protected:
  // Returns the colour to paint with, having seen to its opacity.
  virtual Color with_opacity(Color color, Color before, bool of_pen) = 0;

  // Returns whether anything would show.
  bool prepare(Color fill, const Pen& pen);
  // Adds to the current path.
  void trace(std::span<const Piece> pieces);

  TextBuffer& out_;

 private:
  void point(Vec at, std::string_view then) { out_(at.x, ' ', at.y, then); }
  void curve(Vec control1, Vec control2, Vec to);
  void rounded(const Rect& rect, Vec radius, Color fill, const Pen& pen);
  void set_color(Color color, Color& current, bool of_pen);
  void paint(Color fill, const Pen& pen) { out_(fill.a == 0 ? "s\n" : pen.draws() ? "b\n" : "f\n"); }

  Color fill_ = rgb(0x000000);  // What a page begins with.
  Pen pen_{rgb(0x000000), 1};
};

}  // namespace opweave
