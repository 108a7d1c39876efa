// What a scene is painted on: a list of triangles for OpenGL, an SVG file, a PDF page.
#pragma once

#include <span>
#include <string_view>

#include "core/style/styled.h"
#include "render/scene/camera.h"
#include "render/scene/path.h"
#include "render/scene/scene.h"

namespace opweave {

struct Pen {
  Color color;
  double width = 0;
  Dash dash = Dash::kSolid;

  [[nodiscard]] bool draws() const { return color.a > 0 && width > 0; }
  // The lengths of a dash and of the gap after it.
  [[nodiscard]] Vec pattern() const {
    const double unit = std::max(width, 1.0);
    return dash == Dash::kDashed ? Vec{5 * unit, 2.5 * unit} : Vec{1.2 * unit, 2.8 * unit};
  }
};

// Coordinates are the camera's pixels, y down. Outlines are centred on their shape's edge.
class Canvas {
 public:
  virtual ~Canvas() = default;

  virtual void box(const Rect& rect, double radius, Color fill, const Pen& pen) = 0;
  virtual void ellipse(const Rect& rect, Color fill, const Pen& pen) = 0;
  // The mean of the corners must see them all.
  virtual void polygon(std::span<const Vec> corners, Color fill, const Pen& pen) = 0;
  // Jumps are left out.
  virtual void stroke(std::span<const Piece> pieces, const Pen& pen) = 0;
  // `at` is on the baseline.
  virtual void text(std::string_view text, const Font& font, double size, Vec at, Align align,
                    Color color) = 0;
  // What comes after lies above what came before. Within a layer, only text is sure to lie on top.
  virtual void next_layer() {}
  // Around all that belongs to one item, where a whole drawing is painted.
  virtual void begin_item(Item /*item*/) {}
  virtual void end_item() {}

  void line(Vec from, Vec to, const Pen& pen) {
    const Piece piece{from, from, to, to};
    stroke({&piece, 1}, pen);
  }
};

// How far left of its anchor a line of text begins.
inline double anchor_offset(Align align, double width) { return width * static_cast<int>(align) / 2; }

}  // namespace opweave
