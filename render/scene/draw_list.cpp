#include "render/scene/draw_list.h"

#include <algorithm>
#include <numbers>

namespace opweave {
namespace {

constexpr double kInside = 1000;  // A distance from a side that is nowhere near.
constexpr double kTolerancePx = 0.3;
constexpr double kLargeBoxPx = 96;  // Shading the inside of a larger box by distance is a waste.

Rect common(const Rect& a, const Rect& b) {
  return {{std::max(a.low.x, b.low.x), std::max(a.low.y, b.low.y)},
          {std::min(a.high.x, b.high.x), std::min(a.high.y, b.high.y)}};
}

std::array<Vec, 4> corners_of(const Rect& rect) {
  return {rect.low, {rect.high.x, rect.low.y}, {rect.low.x, rect.high.y}, rect.high};
}

Vec normal_of(Vec from, Vec to) {
  return Vec{from.y - to.y, to.x - from.x} * (1 / std::max(length(to - from), 1e-9));
}

// The part of a segment within `rect`, as shares of its length. Empty if the first is not the less.
std::pair<double, double> share_within(Vec from, Vec to, const Rect& rect) {
  double enter = 0, leave = 1;
  const auto narrow = [&](double start, double step, double low, double high) {
    if (step == 0) {
      if (start < low || start > high) leave = 0;
      return;
    }
    enter = std::max(enter, ((step > 0 ? low : high) - start) / step);
    leave = std::min(leave, ((step > 0 ? high : low) - start) / step);
  };
  narrow(from.x, to.x - from.x, rect.low.x, rect.high.x);
  narrow(from.y, to.y - from.y, rect.low.y, rect.high.y);
  return {enter, leave};
}

// Appends a quarter of an ellipse, clockwise from `quarter` right angles past three o'clock.
void add_quarter(std::vector<Vec>& points, Vec centre, Vec radii, int quarter) {
  const int steps = static_cast<int>(std::min(std::sqrt(std::max(radii.x, radii.y)) * 1.5, 64.0));
  for (int i = 0; i <= steps; ++i) {
    const double angle = std::numbers::pi / 2 * (quarter + 1.0 * i / std::max(steps, 1));
    points.push_back(centre + Vec{std::cos(angle) * radii.x, std::sin(angle) * radii.y});
  }
}

void outline(std::vector<Vec>& points, const Rect& rect, Vec radii) {
  const Rect in{rect.low + radii, rect.high - radii};
  points.clear();
  int quarter = 0;
  for (const Vec centre : {in.high, Vec{in.low.x, in.high.y}, in.low, Vec{in.high.x, in.low.y}})
    add_quarter(points, centre, radii, quarter++);
  points.push_back(points.front());
}

}  // namespace

void DrawList::reset(const Rect& clip, Color ground, std::size_t most) {
  for (DrawLayer& layer : layers_) {
    layer.fills.clear();
    layer.lines.clear();
    layer.boxes.clear();
    layer.glyphs.clear();
  }
  clip_ = clip;
  ground_ = ground;
  most_ = most;
  layer_ = primitives_ = dropped_ = 0;
}

void DrawList::next_layer() {
  if (++layer_ == layers_.size()) layers_.emplace_back();
}

bool DrawList::admit() {
  const bool room = primitives_ < most_;
  ++(room ? primitives_ : dropped_);
  return room;
}

Vertex DrawList::vertex(Vec at, double a, double b, double c, Color color) const {
  return {static_cast<float>(at.x - clip_.low.x),
          static_cast<float>(at.y - clip_.low.y),
          {static_cast<float>(a), static_cast<float>(b), static_cast<float>(c)},
          color};
}

void DrawList::flat(const Rect& rect, Color color) {
  const Rect part = common(rect, clip_);
  if (part.width() <= 0 || part.height() <= 0 || color.a == 0) return;
  if (layer_ == 0 && primitives_ == 0 && part.low == clip_.low && part.high == clip_.high) {
    ground_ = over(color, ground_);
  } else if (admit()) {
    for (const Vec corner : corners_of(part))
      layers_[layer_].fills.push_back(vertex(corner, kInside, kInside, kInside, color));
  }
}

void DrawList::box_part(const Rect& part, const Rect& rect, double radius, Color fill, const Pen& pen) {
  const Rect shown = common(part, clip_);
  if (shown.width() <= 0 || shown.height() <= 0 || !admit()) return;
  // A side that is far off is moved near, where floats are exact.
  const Rect near = radius < 0 ? rect : common(rect, clip_.grown(radius + pen.width + 2));
  const auto narrow = [](double value) { return static_cast<float>(value); };
  const Color border = pen.draws() ? faded(pen.color, pen.width) : Color{};
  for (const Vec corner : corners_of(shown))
    layers_[layer_].boxes.push_back({narrow(corner.x - clip_.low.x),
                                     narrow(corner.y - clip_.low.y),
                                     {narrow(corner.x - near.centre().x), narrow(corner.y - near.centre().y)},
                                     {narrow(near.width() / 2), narrow(near.height() / 2), narrow(radius),
                                      narrow(std::max(pen.width, 1.0) / 2)},
                                     fill,
                                     border});
}

void DrawList::box(const Rect& rect, double radius, Color fill, const Pen& pen) {
  const Rect out = rect.grown(std::max(pen.width, 1.0) / 2 + 0.5);
  if (!out.meets(clip_)) return;
  if (pen.dash != Dash::kSolid) {
    box(rect, radius, fill, {});
    outline(points_, rect, {radius, radius});
    return polyline(points_, pen);
  }
  const Rect in = rect.grown(-std::max(0.3 * radius, 0.0) - pen.width / 2 - 1);
  if (std::min(in.width(), in.height()) < kLargeBoxPx) return box_part(out, rect, radius, fill, pen);
  flat(in, fill);
  for (const Rect& side : {Rect{out.low, {out.high.x, in.low.y}}, Rect{{out.low.x, in.high.y}, out.high},
                           Rect{{out.low.x, in.low.y}, {in.low.x, in.high.y}},
                           Rect{{in.high.x, in.low.y}, {out.high.x, in.high.y}}})
    box_part(side, rect, radius, fill, pen);
}

void DrawList::ellipse(const Rect& rect, Color fill, const Pen& pen) {
  const Rect out = rect.grown(std::max(pen.width, 1.0) / 2 + 0.5);
  box_part(out, rect, -1, fill, pen.dash == Dash::kSolid ? pen : Pen{});
  if (pen.dash == Dash::kSolid || !out.meets(clip_)) return;
  outline(points_, rect, {rect.width() / 2, rect.height() / 2});
  polyline(points_, pen);
}

// Grown about its incentre by half a pixel, which leaves room for the soft edge.
void DrawList::triangle(std::array<Vec, 3> corners, Color color) {
  const std::array sides{length(corners[1] - corners[2]), length(corners[2] - corners[0]),
                         length(corners[0] - corners[1])};
  const double perimeter = sides[0] + sides[1] + sides[2];
  const Vec u = corners[1] - corners[0], v = corners[2] - corners[0];
  const double twice_area = std::abs(u.x * v.y - u.y * v.x);
  if (twice_area < 0.05 || !admit()) return;
  const Vec incentre =
      (corners[0] * sides[0] + corners[1] * sides[1] + corners[2] * sides[2]) * (1 / perimeter);
  const double growth = 1 + 0.5 * perimeter / twice_area;
  for (const int i : {0, 1, 2, 2}) {
    std::array distance{-0.5, -0.5, -0.5};
    distance[i] += twice_area / sides[i] * growth;
    layers_[layer_].lines.push_back(
        vertex(incentre + (corners[i] - incentre) * growth, distance[0], distance[1], distance[2], color));
  }
}

void DrawList::polygon(std::span<const Vec> corners, Color fill, const Pen& pen) {
  Rect bounds{corners[0], corners[0]};
  Vec mean;
  for (const Vec corner : corners) {
    bounds = bounds.joined({corner, corner});
    mean = mean + corner * (1.0 / static_cast<double>(corners.size()));
  }
  if (!bounds.grown(pen.width + 1).meets(clip_)) return;
  const bool fanned = fill.a > 0 && corners.size() > 3;
  if (fill.a > 0 && !fanned) triangle({corners[0], corners[1], corners[2]}, fill);
  for (std::size_t i = 0; fanned && i < corners.size() && admit(); ++i)
    for (const Vec at : {corners[i], corners[(i + 1) % corners.size()], mean, mean})
      layers_[layer_].fills.push_back(vertex(at, kInside, kInside, kInside, fill));
  // Starting halfway along a side gives every corner its mitre.
  points_.assign(1, (corners.front() + corners.back()) * 0.5);
  points_.insert(points_.end(), corners.begin(), corners.end());
  points_.push_back(points_.front());
  if (pen.draws())
    polyline(points_, pen);
  else if (fanned)
    polyline(points_, {fill, 1});
}

void DrawList::stroke(std::span<const Piece> pieces, const Pen& pen) {
  const Rect near = clip_.grown(pen.width + 1);
  points_.clear();
  for (const Piece& piece : pieces) {
    if (piece.step == kJump) continue;
    if (points_.empty() || !(points_.back() == piece.from)) {
      polyline(points_, pen);
      points_.assign(1, piece.from);
    }
    const Rect hull = Rect{piece.from, piece.from}
                          .joined({piece.control1, piece.control1})
                          .joined({piece.control2, piece.control2})
                          .joined({piece.to, piece.to});
    const int parts = hull.meets(near) ? piece.parts(kTolerancePx) : 1;
    for (int i = 1; i < parts; ++i) points_.push_back(piece.at(1.0 * i / parts));
    points_.push_back(piece.to);
  }
  polyline(points_, pen);
}

void DrawList::polyline(std::span<const Vec> points, const Pen& pen) {
  if (points.size() < 2 || !pen.draws()) return;
  if (pen.dash == Dash::kSolid)
    solid(points, pen);
  else
    dashed(points, pen);
}

void DrawList::dashed(std::span<const Vec> points, const Pen& pen) {
  const Vec pattern = pen.pattern();
  const double period = pattern.x + pattern.y;
  double travelled = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Vec from = points[i - 1], step = points[i] - from;
    const double span = length(step);
    const auto [enter, leave] = share_within(from, points[i], clip_.grown(pen.width));
    for (auto dash = static_cast<std::int64_t>((travelled + enter * span) / period); enter < leave; ++dash) {
      const double start = static_cast<double>(dash) * period - travelled;
      if (start >= leave * span) break;
      const double low = std::max(start, 0.0), high = std::min(start + pattern.x, span);
      if (low < high) solid(std::array{from + step * (low / span), from + step * (high / span)}, pen);
    }
    travelled += span;
  }
}

void DrawList::solid(std::span<const Vec> points, const Pen& pen) {
  const double half = std::max(pen.width, 1.0) / 2, reach = half + 0.5;
  const Color color = faded(pen.color, pen.width);
  const Rect near = clip_.grown(2 * reach);
  const auto mitre = [](Vec normal, Vec other) {
    const double fit = 1 + dot(normal, other);
    return fit < 0.3 || other == Vec{} ? normal : (normal + other) * (1 / fit);
  };
  Vec before, normal = normal_of(points[0], points[1]);
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Vec after = i + 1 < points.size() ? normal_of(points[i], points[i + 1]) : Vec{};
    const Vec from = points[i - 1], step = points[i] - from;
    const auto [enter, leave] = near.contains(from) && near.contains(points[i])
                                    ? std::pair{0.0, 1.0}
                                    : share_within(from, points[i], near);
    if (enter < leave && !(step == Vec{}) && admit()) {
      for (const auto& [at, side] : {std::pair{from + step * enter, mitre(normal, before)},
                                     {from + step * leave, mitre(normal, after)}}) {
        layers_[layer_].lines.push_back(vertex(at + side * reach, -0.5, half + reach, kInside, color));
        layers_[layer_].lines.push_back(vertex(at - side * reach, half + reach, -0.5, kInside, color));
      }
    }
    before = normal;
    normal = after;
  }
}

void DrawList::text(std::string_view text, const Font& font, double size, Vec at, Align align, Color color) {
  if (size < 1 || at.y - 1.2 * size > clip_.high.y || at.y + 0.5 * size < clip_.low.y) return;
  const double magnified = std::max(1.0, size / GlyphAtlas::kLargestPx);
  const int size_step =
      static_cast<int>(std::lround(std::log2(size / magnified) * GlyphAtlas::kStepsAnOctave));
  const ShapedText& shaped = atlas_.fonts().shape(text, font);
  const double start = at.x - anchor_offset(align, shaped.width_em * size);
  for (const Glyph& glyph : shaped.glyphs) {
    const double x = start + glyph.x_em * size + 0.5 / GlyphAtlas::kShifts;
    if (x - size > clip_.high.x || x + 3 * size < clip_.low.x) continue;
    const Vec pen{std::floor(x), std::floor(at.y + glyph.y_em * size + 0.5)};
    const GlyphAtlas::Entry entry =
        atlas_.find(glyph, size_step, size > 32 ? 0 : static_cast<int>((x - pen.x) * GlyphAtlas::kShifts));
    if (entry.width == 0 || !admit()) continue;
    for (const Vec corner : corners_of({{0, 0}, to_vec({entry.width, entry.height})}))
      layers_[layer_].glyphs.push_back(vertex(pen + (to_vec({entry.left, entry.top}) + corner) * magnified,
                                              (entry.x + corner.x) / GlyphAtlas::kSide,
                                              (entry.y + corner.y) / GlyphAtlas::kSide, 0, color));
  }
}

}  // namespace opweave
