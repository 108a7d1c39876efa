// An edge's path as pieces, cut short where arrowheads go.
#pragma once

#include <cstdint>
#include <vector>

#include "core/layout/layout.h"
#include "core/style/styled.h"
#include "render/scene/camera.h"

namespace opweave {

// A cubic Bezier curve. A line's control points are its ends.
struct Piece {
  Vec from, control1, control2, to;
  Step step = kLine;  // kLine, kCurve or kJump.
  bool shared = false;

  [[nodiscard]] Vec at(double t) const {
    const double s = 1 - t;
    return from * (s * s * s) + control1 * (3 * s * s * t) + control2 * (3 * s * t * t) + to * (t * t * t);
  }
  // How many equal steps in t keep a polyline within `tolerance` of the piece, by Wang's formula.
  [[nodiscard]] int parts(double tolerance) const {
    if (step != kCurve) return 1;
    const Vec a = from - control1 * 2 + control2, b = control1 - control2 * 2 + to;
    return 1 + static_cast<int>(
                   std::min(std::sqrt(0.75 * std::sqrt(std::max(dot(a, a), dot(b, b))) / tolerance), 200.0));
  }
  [[nodiscard]] Piece reversed() const { return {to, control2, control1, from, step, shared}; }
};

struct ArrowPlace {
  Arrows arrows;
  Vec base, tip;
};

struct Path {
  std::vector<Piece> pieces;
  ArrowPlace head, tail;

  // Replaces this with points `first` to `last` of edge `e`. An arrowhead is placed at each of the edge's
  // own ends that they include, if `look` has one there.
  void trace(const Layout& layout, EdgeId e, std::uint32_t first, std::uint32_t last, const EdgeLook& look);
  // The whole edge.
  void trace(const Layout& layout, EdgeId e, const EdgeLook& look);
};

// An arrowhead's outline, or a circle.
struct ArrowFigure {
  std::vector<Vec> corners;  // Empty for a circle, or for a gap.
  Vec centre;
  double radius = 0;
  bool stem = false;  // The line goes on to the tip.
};

ArrowFigure arrow_figure(Arrow arrow, Vec base, Vec tip);

}  // namespace opweave
