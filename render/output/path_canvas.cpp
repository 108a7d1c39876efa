#include "render/output/path_canvas.h"

#include <algorithm>
#include <array>

namespace opweave {

void PathCanvas::box(const Rect& rect, double radius, Color fill, const Pen& pen) {
  if (radius > 0) return rounded(rect, {radius, radius}, fill, pen);
  if (!prepare(fill, pen)) return;
  out_(rect.low.x, ' ', rect.low.y, ' ', rect.width(), ' ', rect.height(), " re ");
  paint(fill, pen);
}

void PathCanvas::ellipse(const Rect& rect, Color fill, const Pen& pen) {
  rounded(rect, (rect.high - rect.low) * 0.5, fill, pen);
}

void PathCanvas::polygon(std::span<const Vec> corners, Color fill, const Pen& pen) {
  if (corners.empty() || !prepare(fill, pen)) return;
  for (const Vec& corner : corners) point(corner, &corner == corners.data() ? " m " : " l ");
  paint(fill, pen);
}

void PathCanvas::stroke(std::span<const Piece> pieces, const Pen& pen) {
  if (!prepare({}, pen) ||
      std::ranges::all_of(pieces, [](const Piece& piece) { return piece.step == kJump; }))
    return;
  trace(pieces);
  out_("S\n");
}

void PathCanvas::trace(std::span<const Piece> pieces) {
  const Piece* last = nullptr;
  for (const Piece& piece : pieces) {
    if (piece.step == kJump) continue;
    if (last == nullptr || !(last->to == piece.from)) point(piece.from, " m ");
    piece.step == kCurve ? curve(piece.control1, piece.control2, piece.to) : point(piece.to, " l\n");
    last = &piece;
  }
}

void PathCanvas::curve(Vec control1, Vec control2, Vec to) {
  point(control1, " ");
  point(control2, " ");
  point(to, " c\n");
}

void PathCanvas::rounded(const Rect& rect, Vec radius, Color fill, const Pen& pen) {
  // How far along its tangents the controls of a quarter circle lie.
  constexpr double kQuarter = 0.5523;
  if (rect.width() < 1e-6 || rect.height() < 1e-6 || !prepare(fill, pen)) return;
  const std::array corners{rect.high, Vec{rect.low.x, rect.high.y}, rect.low, Vec{rect.high.x, rect.low.y}};
  // From each corner along the side that leads to it.
  const std::array back{Vec{0, -radius.y}, Vec{radius.x, 0}, Vec{0, radius.y}, Vec{-radius.x, 0}};
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec before = back[i], after = back[(i + 1) % 4] * -1;
    point(corners[i] + before, i == 0 ? " m " : " l ");
    curve(corners[i] + before * (1 - kQuarter), corners[i] + after * (1 - kQuarter), corners[i] + after);
  }
  paint(fill, pen);
}

void PathCanvas::set_color(Color color, Color& current, bool of_pen) {
  color = with_opacity(color, current, of_pen);
  if (color.r != current.r || color.g != current.g || color.b != current.b)
    out_(color.r / 255.0, ' ', color.g / 255.0, ' ', color.b / 255.0, of_pen ? " RG " : " rg ");
  current = color;
}

bool PathCanvas::prepare(Color fill, const Pen& pen) {
  if (fill.a > 0) set_color(fill, fill_, false);
  if (!pen.draws()) return fill.a > 0;
  set_color(pen.color, pen_.color, true);
  if (pen.width != pen_.width || pen.dash != pen_.dash) {
    out_(pen.width, " w [");
    if (pen.dash != Dash::kSolid) point(pen.pattern(), "");
    out_("] 0 d ");
  }
  pen_ = {pen_.color, pen.width, pen.dash};
  return true;
}

}  // namespace opweave
