#include "render/cpu/rasteriser.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/parallel.h"

namespace opweave {
namespace {

// A task paints this many rows, which stay in its cache.
constexpr int kBandRows = 16;

using Values = std::array<float, 3>;

Values values_of(const Vertex& vertex) { return vertex.a; }
Values values_of(const BoxVertex& vertex) { return {vertex.local[0], vertex.local[1], 0}; }

float within_unit(float value) { return std::min(std::max(value, 0.0F), 1.0F); }

// Premultiplied, with the colours from 0 to 255 and the opacity from 0 to 1.
struct Paint {
  float r, g, b, a;

  static Paint of(Color color) {
    const Paint opaque{static_cast<float>(color.r), static_cast<float>(color.g), static_cast<float>(color.b),
                       1};
    return opaque * (static_cast<float>(color.a) / 255);
  }
  Paint operator*(float share) const { return {r * share, g * share, b * share, a * share}; }
  Paint operator+(const Paint& other) const { return {r + other.r, g + other.g, b + other.b, a + other.a}; }

  void lay_over(Color& pixel) const {
    const auto mix = [kept = 1 - a](float own, std::uint8_t under) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
      return static_cast<std::uint8_t>(own + kept * static_cast<float>(under) + 0.5F);
    };
    pixel = {mix(r, pixel.r), mix(g, pixel.g), mix(b, pixel.b), 255};
  }
};

// The first pixel whose centre is at or past `edge`, kept within the given ones.
int pixel_from(double edge, int least, int most) {
  return edge - 0.5 > least ? static_cast<int>(std::ceil(std::min<double>(edge - 0.5, most))) : least;
}

float distance_outside(const std::array<float, 4>& shape, float x, float y) {
  const auto [half_width, half_height, radius, pen] = shape;
  const auto norm = [](float a, float b) { return std::sqrt(a * a + b * b); };
  if (radius < 0) {
    const float u = (std::abs(x) + 0.001F) / half_width, v = (std::abs(y) + 0.001F) / half_height;
    const float outside = norm(u, v) * (norm(u, v) - 1) / norm(u / half_width, v / half_height);
    return std::isnan(outside) ? HUGE_VALF : outside;
  }
  const float u = std::abs(x) - half_width + radius, v = std::abs(y) - half_height + radius;
  return (u > 0 && v > 0 ? norm(u, v) : std::max(u, v)) - radius;
}

// Filtered linearly, at a place from 0 to 1.
float ink_at(const std::vector<std::uint8_t>& coverage, float u, float v) {
  constexpr int kSide = GlyphAtlas::kSide;
  const float x = std::clamp(u * kSide - 0.5F, 0.0F, kSide - 1.001F),
              y = std::clamp(v * kSide - 0.5F, 0.0F, kSide - 1.001F);
  const int column = static_cast<int>(x), row = static_cast<int>(y);
  const auto across = [&, share = x - static_cast<float>(column)](std::size_t at) {
    return static_cast<float>(coverage[at]) * (1 - share) + static_cast<float>(coverage[at + 1]) * share;
  };
  const std::size_t at = static_cast<std::size_t>(row) * kSide + column;
  const float share = y - static_cast<float>(row);
  return (across(at) * (1 - share) + across(at + kSide) * share) / 255;
}

class Band {
 public:
  Band(int width, int top, int bottom, Color ground, const Backdrop* under)
      : width_(width), top_(top), bottom_(bottom) {
    if (under == nullptr)
      pixels_.assign(start_of(bottom), ground);
    else
      pixels_.assign(under->pixels.begin() + std::ptrdiff_t{top} * width,
                     under->pixels.begin() + std::ptrdiff_t{bottom} * width);
  }

  void flat(const Vertex* quad) {
    fill(quad,
         [paint = Paint::of(quad->color)](const Values& /*a*/, Color& pixel) { paint.lay_over(pixel); });
  }
  void soft(const Vertex* quad) {
    fill(quad, [paint = Paint::of(quad->color)](const Values& a, Color& pixel) {
      (paint * within_unit(std::min({a[0], a[1], a[2]}) + 0.5F)).lay_over(pixel);
    });
  }
  void box(const BoxVertex* quad) {
    fill(quad, [shape = quad->shape, paint = Paint::of(quad->fill), border = Paint::of(quad->border)](
                   const Values& a, Color& pixel) {
      const float outside = distance_outside(shape, a[0], a[1]);
      const Paint line = border * within_unit(shape[3] + 0.5F - std::abs(outside));
      (line + paint * (within_unit(0.5F - outside) * (1 - line.a))).lay_over(pixel);
    });
  }
  void glyph(const Vertex* quad, const std::vector<std::uint8_t>& coverage) {
    fill(quad, [&coverage, paint = Paint::of(quad->color)](const Values& a, Color& pixel) {
      const float ink = ink_at(coverage, a[0], a[1]);
      (paint * (ink * (1.3F - 0.3F * ink))).lay_over(pixel);
    });
  }

  void copy_to(std::uint8_t* rgb, std::size_t stride) const {
    for (int y = top_; y < bottom_; ++y) {
      std::uint8_t* to = rgb + 3 * stride * y;
      for (const Color pixel : std::span(pixels_).subspan(start_of(y), width_)) {
        *to++ = pixel.r;
        *to++ = pixel.g;
        *to++ = pixel.b;
      }
    }
  }

 private:
  [[nodiscard]] std::size_t start_of(int y) const { return static_cast<std::size_t>(y - top_) * width_; }

  template <class AnyVertex, class Shader>
  void fill(const AnyVertex* quad, const Shader& shader) {
    triangle<AnyVertex>({quad, quad + 1, quad + 2}, shader);
    triangle<AnyVertex>({quad + 2, quad + 1, quad + 3}, shader);
  }

  // It has the pixels whose centres lie within it. Two triangles compute a side that they share alike, from
  // its upper end, so no pixel is painted twice or left out.
  template <class AnyVertex, class Shader>
  void triangle(std::array<const AnyVertex*, 3> corners, const Shader shader) {
    for (const int i : {0, 1, 0})
      if (corners[i + 1]->y < corners[i]->y) std::swap(corners[i], corners[i + 1]);
    const auto [a, b, c] = corners;
    const int first = pixel_from(a->y, top_, bottom_), end = pixel_from(c->y, top_, bottom_);
    const Vec origin{a->x, a->y}, u = Vec{b->x, b->y} - origin, v = Vec{c->x, c->y} - origin;
    const double area = u.x * v.y - u.y * v.x;
    if (first >= end || area == 0) return;
    std::array<Vec, 3> slope;
    for (int k = 0; k < 3; ++k) {
      const double along_u = values_of(*b)[k] - values_of(*a)[k],
                   along_v = values_of(*c)[k] - values_of(*a)[k];
      slope[k] = Vec{along_u * v.y - along_v * u.y, along_v * u.x - along_u * v.x} * (1 / area);
    }
    const auto side_at = [](const AnyVertex* from, const AnyVertex* to, double y) {
      return from->x + (y - from->y) * (double{to->x} - from->x) / (double{to->y} - from->y);
    };
    for (int y = first; y < end; ++y) {
      const double centre = y + 0.5;
      const auto [left, right] =
          std::minmax({side_at(a, c, centre), centre < b->y ? side_at(a, b, centre) : side_at(b, c, centre)});
      const int x = pixel_from(left, 0, width_), count = pixel_from(right, 0, width_) - x;
      Values start{}, step{};
      for (int k = 0; k < 3; ++k) {
        start[k] = static_cast<float>(values_of(*a)[k] + slope[k].x * (x + 0.5 - origin.x) +
                                      slope[k].y * (centre - origin.y));
        step[k] = static_cast<float>(slope[k].x);
      }
      Color* const row = pixels_.data() + start_of(y) + x;
      for (int i = 0; i < count; ++i) {
        const auto steps = static_cast<float>(i);
        shader({start[0] + steps * step[0], start[1] + steps * step[1], start[2] + steps * step[2]}, row[i]);
      }
    }
  }

  int width_, top_, bottom_;
  std::vector<Color> pixels_;
};

// The quads of a layer that reach one band.
struct Reach {
  std::vector<const Vertex*> fills, lines, glyphs;
  std::vector<const BoxVertex*> boxes;
};

template <class AnyVertex>
void hand_out(const std::vector<AnyVertex>& vertices, int height, std::span<Reach> bands,
              std::vector<const AnyVertex*> Reach::*list) {
  for (std::size_t i = 0; i < vertices.size(); i += 4) {
    const AnyVertex* const quad = &vertices[i];
    const auto [top, bottom] = std::minmax({quad[0].y, quad[1].y, quad[2].y, quad[3].y});
    const int first = pixel_from(top, 0, height), end = pixel_from(bottom, 0, height);
    for (int band = first / kBandRows; first < end && band * kBandRows < end; ++band)
      (bands[band].*list).push_back(quad);
  }
}

}  // namespace

void rasterise(const DrawList& list, const Backdrop* under, std::uint8_t* rgb, std::size_t stride) {
  const int width = static_cast<int>(std::lround(list.clip().width())),
            height = static_cast<int>(std::lround(list.clip().height()));
  const int bands = (height + kBandRows - 1) / kBandRows;
  std::vector<std::vector<Reach>> layers;
  for (const DrawLayer& layer : list.layers()) {
    const std::span reaches(layers.emplace_back(bands));
    hand_out(layer.fills, height, reaches, &Reach::fills);
    hand_out(layer.boxes, height, reaches, &Reach::boxes);
    hand_out(layer.lines, height, reaches, &Reach::lines);
    hand_out(layer.glyphs, height, reaches, &Reach::glyphs);
  }
  for_each_task(bands, [&](int number) {
    Band band(width, number * kBandRows, std::min((number + 1) * kBandRows, height), list.ground(), under);
    for (const std::vector<Reach>& layer : layers) {
      const Reach& reach = layer[number];
      for (const Vertex* quad : reach.fills) band.flat(quad);
      for (const BoxVertex* quad : reach.boxes) band.box(quad);
      for (const Vertex* quad : reach.lines) band.soft(quad);
      for (const Vertex* quad : reach.glyphs) band.glyph(quad, list.atlas().coverage());
    }
    band.copy_to(rgb, stride);
  });
}

}  // namespace opweave
