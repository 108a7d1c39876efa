#include "render/scene/path.h"

#include <algorithm>
#include <initializer_list>

namespace opweave {
namespace {

Vec between(Vec a, Vec b, double t) { return a + (b - a) * t; }

// Ends `piece` where it comes within `distance` of `tip`.
void cut_near(Piece& piece, Vec tip, double distance) {
  if (piece.step != kCurve && piece.to == tip) {
    piece.control2 = piece.to =
        between(tip, piece.from, std::min(1.0, distance / std::max(length(piece.from - tip), 1.0)));
    return;
  }
  double t = 0.5;
  // A long curve needs more halvings to come as near.
  int halvings = 11;
  while (halvings < 30 && length(piece.control2 - piece.to) > distance * (1 << (halvings - 7))) ++halvings;
  for (int halving = 2; halving <= halvings; ++halving) {
    const Vec away = piece.at(t) - tip;
    t += (dot(away, away) > distance * distance ? 1.0 : -1.0) / (1 << halving);
  }
  const Vec first = between(piece.from, piece.control1, t);
  const Vec second = between(first, between(piece.control1, piece.control2, t), t);
  piece = {piece.from, first, second, piece.at(t), piece.step, piece.shared};
}

ArrowPlace cut_for_arrow(std::vector<Piece>& pieces, const Arrows& arrows, double each) {
  const double arrow_length = each * (1 + 0.85 * (arrows.count - 1));
  const Vec tip = pieces.back().to;
  while (pieces.size() > 1 && pieces[pieces.size() - 2].step != kJump &&
         length(pieces.back().from - tip) < arrow_length)
    pieces.pop_back();
  cut_near(pieces.back(), tip, arrow_length);
  return {arrows, pieces.back().to, tip};
}

void reverse(std::vector<Piece>& pieces) {
  std::reverse(pieces.begin(), pieces.end());
  for (Piece& piece : pieces) piece = piece.reversed();
}

}  // namespace

void Path::trace(const Layout& layout, EdgeId e, std::uint32_t first, std::uint32_t last,
                 const EdgeLook& look) {
  pieces.clear();
  head = tail = {};
  for (std::uint32_t from = first; from < last;) {
    const bool curve = (layout.step[from + 1] & kStepMask) == kControl;
    const std::uint32_t to = from + (curve ? 3 : 1);
    pieces.push_back({to_vec(layout.points[from]), to_vec(layout.points[curve ? from + 1 : from]),
                      to_vec(layout.points[curve ? to - 1 : to]), to_vec(layout.points[to]),
                      static_cast<Step>(layout.step[to] & kStepMask), (layout.step[to] & kShared) != 0});
    from = to;
  }
  if (pieces.empty() || look.arrow_length <= 0) return;
  if (look.head.count > 0 && last + 1 == layout.first_point[e + 1])
    head = cut_for_arrow(pieces, look.head, look.arrow_length);
  if (look.tail.count > 0 && first == layout.first_point[e]) {
    reverse(pieces);
    tail = cut_for_arrow(pieces, look.tail, look.arrow_length);
    reverse(pieces);
  }
}

void Path::trace(const Layout& layout, EdgeId e, const EdgeLook& look) {
  const std::uint32_t first = layout.first_point[e];
  trace(layout, e, first, std::max(layout.first_point[e + 1], first + 1) - 1, look);
}

ArrowFigure arrow_figure(Arrow arrow, Vec base, Vec tip) {
  const Vec along = tip - base, across{-along.y, along.x};
  // Each corner is a share of the way from base to tip, and a share of that length to the side.
  const auto figure = [&](std::initializer_list<Vec> corners, bool stem = false) {
    ArrowFigure result;
    result.stem = stem || !arrow.left || !arrow.right;
    for (const Vec corner : corners)
      result.corners.push_back(base + along * corner.x +
                               across *
                                   std::clamp(corner.y, arrow.left ? -1.0 : 0.0, arrow.right ? 1.0 : 0.0));
    return result;
  };
  switch (arrow.shape) {
    case ArrowShape::kNone:
      return figure({}, true);
    case ArrowShape::kBow:
      return figure({{1, 0},
                     {0.85, 0.35},
                     {0.5, 0.5},
                     {0.75, 0.3},
                     {0.88, 0},
                     {0.75, -0.3},
                     {0.5, -0.5},
                     {0.85, -0.35}},
                    true);
    case ArrowShape::kInverseBow:
      return figure(
          {{0.5, 0}, {0.65, 0.35}, {1, 0.5}, {0.75, 0.3}, {0.62, 0}, {0.75, -0.3}, {1, -0.5}, {0.65, -0.35}},
          true);
    case ArrowShape::kNormal:
      return figure({{1, 0}, {0, 0.35}, {0, -0.35}});
    case ArrowShape::kInverse:
      return figure({{0, 0}, {1, 0.35}, {1, -0.35}});
    case ArrowShape::kVee:
      return figure({{1, 0}, {0, 0.45}, {0.45, 0}, {0, -0.45}}, true);
    case ArrowShape::kCrow:
      return figure({{0, 0}, {1, 0.45}, {0.5, 0}, {1, -0.45}}, true);
    case ArrowShape::kDiamond:
      return figure({{1, 0}, {0.5, 0.3}, {0, 0}, {0.5, -0.3}});
    case ArrowShape::kBox:
      return figure({{1, 0.42}, {0, 0.42}, {0, -0.42}, {1, -0.42}});
    case ArrowShape::kTee:
      return figure({{0.9, 0.5}, {0.7, 0.5}, {0.7, -0.5}, {0.9, -0.5}}, true);
    case ArrowShape::kDot:
      return {{}, base + along * 0.5, length(along) * 0.47, false};
  }
  return {};
}

}  // namespace opweave
