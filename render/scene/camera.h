// World coordinates are Lengths held in doubles. Only positions relative to the camera become floats, so
// the far corner of a huge drawing is as steady as its origin.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/layout/layout.h"

namespace opweave {

struct Vec {
  double x = 0, y = 0;
  bool operator==(const Vec&) const = default;
  Vec operator+(Vec other) const { return {x + other.x, y + other.y}; }
  Vec operator-(Vec other) const { return {x - other.x, y - other.y}; }
  Vec operator*(double factor) const { return {x * factor, y * factor}; }
};

inline Vec to_vec(Point point) { return {static_cast<double>(point.x), static_cast<double>(point.y)}; }
inline double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }
inline double length(Vec v) { return std::sqrt(dot(v, v)); }

// 0 up to `from`, 1 from `to` on, and linear between.
inline double ramp(double value, double from, double to) {
  return std::clamp((value - from) / (to - from), 0.0, 1.0);
}

struct Rect {
  Vec low, high;
  [[nodiscard]] double width() const { return high.x - low.x; }
  [[nodiscard]] double height() const { return high.y - low.y; }
  [[nodiscard]] Vec centre() const { return (low + high) * 0.5; }
  [[nodiscard]] Rect grown(double by) const { return {low - Vec{by, by}, high + Vec{by, by}}; }
  [[nodiscard]] bool contains(Vec p) const {
    return p.x >= low.x && p.x <= high.x && p.y >= low.y && p.y <= high.y;
  }
  [[nodiscard]] bool meets(const Rect& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y;
  }
  [[nodiscard]] Rect joined(const Rect& other) const {
    return {{std::min(low.x, other.low.x), std::min(low.y, other.low.y)},
            {std::max(high.x, other.high.x), std::max(high.y, other.high.y)}};
  }
};

inline Rect to_rect(const Box& box) { return {to_vec(box.low), to_vec(box.high)}; }
inline Rect rect_around(Vec centre, Vec half) { return {centre - half, centre + half}; }

// Pixels a Length at zoom 1.
inline constexpr double kNaturalScale = 96.0 / kInch;

struct Camera {
  Vec centre;
  double scale = kNaturalScale;  // Pixels a Length.
  Vec size_px{1, 1};
  double density = 1;  // Pixels to one of the interface's: 2 on a HiDPI screen.
  bool operator==(const Camera&) const = default;

  [[nodiscard]] double zoom() const { return scale / (kNaturalScale * density); }
  [[nodiscard]] Vec to_screen(Vec world) const { return (world - centre) * scale + size_px * 0.5; }
  [[nodiscard]] Rect to_screen(const Rect& world) const {
    return {to_screen(world.low), to_screen(world.high)};
  }
  [[nodiscard]] Vec to_world(Vec screen) const { return (screen - size_px * 0.5) * (1 / scale) + centre; }
  [[nodiscard]] Rect visible() const { return {to_world({0, 0}), to_world(size_px)}; }

  // The same screen, showing all of `world` in the middle of `area_px`, no nearer than `max_zoom`.
  [[nodiscard]] Camera fitted(const Rect& world, const Rect& area_px, double max_zoom) const {
    Camera result = *this;
    result.scale = std::min({std::max(area_px.width(), 1.0) / std::max(world.width(), 1.0),
                             std::max(area_px.height(), 1.0) / std::max(world.height(), 1.0),
                             max_zoom * kNaturalScale * density});
    result.centre = world.centre() - (area_px.centre() - size_px * 0.5) * (1 / result.scale);
    return result;
  }
};

}  // namespace opweave
