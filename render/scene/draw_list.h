// A canvas that turns what is painted into quads for OpenGL, and needs none itself.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "render/scene/canvas.h"
#include "render/text/glyph_atlas.h"

namespace opweave {

// Four make a quad, in the order of a triangle strip. What `a` holds depends on the list that it is in.
struct Vertex {
  float x = 0, y = 0;
  std::array<float, 3> a{};
  Color color;
};

// A rounded box or an ellipse, drawn by its distance function.
struct BoxVertex {
  float x = 0, y = 0;
  std::array<float, 2> local{};
  std::array<float, 4>
      shape{};  // Half its width and height, its radius (-1: an ellipse), half the pen's width.
  Color fill, border;
};

struct DrawLayer {
  // In both, `a` is the distance inwards from up to three sides; the least gives the pixel's coverage.
  std::vector<Vertex> fills, lines;
  std::vector<BoxVertex> boxes;  // Above the fills and below the lines.
  std::vector<Vertex> glyphs;    // `a` is a place in the atlas.
};

class DrawList final : public Canvas {
 public:
  explicit DrawList(GlyphAtlas& atlas) : atlas_(atlas) {}

  // Starts a frame. Quads outside `clip`, and any after the first `most`, are dropped.
  void reset(const Rect& clip, Color ground, std::size_t most);
  void raise_cap(std::size_t most) { most_ = most; }

  void box(const Rect& rect, double radius, Color fill, const Pen& pen) override;
  void ellipse(const Rect& rect, Color fill, const Pen& pen) override;
  void polygon(std::span<const Vec> corners, Color fill, const Pen& pen) override;
  void stroke(std::span<const Piece> pieces, const Pen& pen) override;
  void text(std::string_view text, const Font& font, double size, Vec at, Align align, Color color) override;
  void next_layer() override;

  // Coordinates are relative to the corner of `clip`.
  [[nodiscard]] std::span<const DrawLayer> layers() const { return {layers_.data(), layer_ + 1}; }
  [[nodiscard]] const Rect& clip() const { return clip_; }
  [[nodiscard]] Color ground() const { return ground_; }
  [[nodiscard]] std::size_t primitives() const { return primitives_; }
  [[nodiscard]] std::size_t dropped() const { return dropped_; }
  [[nodiscard]] GlyphAtlas& atlas() const { return atlas_; }

 private:
  bool admit();
  [[nodiscard]] Vertex vertex(Vec at, double a, double b, double c, Color color) const;
  void flat(const Rect& rect, Color color);
  void box_part(const Rect& part, const Rect& rect, double radius, Color fill, const Pen& pen);
  void triangle(std::array<Vec, 3> corners, Color color);
  void polyline(std::span<const Vec> points, const Pen& pen);
  void dashed(std::span<const Vec> points, const Pen& pen);
  void solid(std::span<const Vec> points, const Pen& pen);

  GlyphAtlas& atlas_;
  std::vector<DrawLayer> layers_{1};
  std::size_t layer_ = 0;
  Rect clip_;
  Color ground_;
  std::size_t primitives_ = 0, dropped_ = 0, most_ = 0;
  std::vector<Vec> points_;
};

}  // namespace opweave
