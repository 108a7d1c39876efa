#include "render/scene/backdrop.h"

#include <algorithm>
#include <array>
#include <bit>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/layout/boxes.h"
#include "core/parallel.h"

namespace opweave {
namespace {

constexpr int kTile = 128;

// Red, green, blue and alpha from 0 to 255, in one vector register.
using Ink = float __attribute__((vector_size(16)));

Color to_color(Ink ink) {
#ifdef __SSE2__
  const __m128i words = _mm_packs_epi32(_mm_cvttps_epi32(ink + 0.5F), _mm_setzero_si128());
  return std::bit_cast<Color>(_mm_cvtsi128_si32(_mm_packus_epi16(words, words)));
#else
  const auto byte = [&](int part) { return static_cast<std::uint8_t>(std::lround(ink[part])); };
  return {byte(0), byte(1), byte(2), 255};
#endif
}

struct Paint {
  Ink ink{};
  float opacity = 0;
  Paint() = default;
  Paint(Color color, double share)
      : ink{1.0F * color.r, 1.0F * color.g, 1.0F * color.b, 255},
        opacity(static_cast<float>(share * color.a / 255)) {}
};

// A square of pixels, with a border into which lines may spill. Coordinates are relative to its corner.
class Tile {
 public:
  explicit Tile(Color ground) { pixels_.fill(Paint(ground, 1).ink); }

  void fill(const Rect& rect, const Paint& paint) {
    const auto clip = [](double value) { return static_cast<float>(std::clamp<double>(value, 0, kTile)); };
    const float left = clip(rect.low.x), right = clip(rect.high.x), top = clip(rect.low.y),
                bottom = clip(rect.high.y);
    if (left >= right || top >= bottom) return;
    const int first = static_cast<int>(left), last = static_cast<int>(right);
    const float first_share = std::min(static_cast<float>(first + 1), right) - left,
                last_share = right - static_cast<float>(last);
    for (int y = static_cast<int>(top); static_cast<float>(y) < bottom; ++y) {
      const float opacity = paint.opacity * (std::min(static_cast<float>(y + 1), bottom) -
                                             std::max(static_cast<float>(y), top));
      Ink* row = &at(0, y);
      blend(row[first], paint.ink, opacity * first_share);
      for (int x = first + 1; x < last; ++x) blend(row[x], paint.ink, opacity);
      if (last > first) blend(row[last], paint.ink, opacity * last_share);
    }
  }

  void frame(const Rect& rect, double width, const Paint& paint) {
    const Rect out = rect.grown(width / 2), in = rect.grown(-width / 2);
    fill({out.low, {out.high.x, in.low.y}}, paint);
    fill({{out.low.x, in.high.y}, out.high}, paint);
    fill({{out.low.x, in.low.y}, {in.low.x, in.high.y}}, paint);
    fill({{in.high.x, in.low.y}, {out.high.x, in.high.y}}, paint);
  }

  // Xiaolin Wu's line: each step along the longer axis shares its ink between two pixels.
  void line(Vec a, Vec b, double width, const Paint& paint) {
    if (width > 1.5) {
      const Vec side = Vec{a.y - b.y, b.x - a.x} * (1 / std::max(length(b - a), 1e-6));
      const int count = static_cast<int>(std::min(std::ceil(width), 16.0));
      for (int i = 0; i < count; ++i) {
        const Vec shift = side * ((i + 0.5) * width / count - width / 2);
        thin_line(a + shift, b + shift, 1, paint);
      }
    } else {
      thin_line(a, b, width, paint);
    }
  }

  void copy_to(Backdrop& out, int left, int top) {
    const int width = std::min(kTile, out.width - left);
    for (int y = 0; y < std::min(kTile, out.height - top); ++y) {
      Color* row = &out.pixels[static_cast<std::size_t>(top + y) * out.width + left];
      for (int x = 0; x < width; ++x) row[x] = to_color(at(x, y));
    }
  }

 private:
  static constexpr int kStride = kTile + 3;

  Ink& at(int x, int y) { return pixels_[(y + 1) * kStride + x + 1]; }
  static void blend(Ink& pixel, Ink ink, float opacity) { pixel += (ink - pixel) * opacity; }

  void thin_line(Vec a, Vec b, double width, const Paint& paint) {
    const bool steep = std::abs(b.y - a.y) > std::abs(b.x - a.x);
    if (steep) {
      a = {a.y, a.x};
      b = {b.y, b.x};
    }
    if (a.x > b.x) std::swap(a, b);
    const double low = std::max(a.x, 0.0), high = std::min<double>(b.x, kTile);
    if (low >= high || std::max(a.y, b.y) < -0.5 || std::min(a.y, b.y) > kTile + 0.5) return;
    const auto slope = static_cast<float>((b.y - a.y) / (b.x - a.x));
    const float ink = paint.opacity * std::min(1.0F, static_cast<float>(width) * (1 + 0.42F * slope * slope));
    const auto from = static_cast<float>(low), to = static_cast<float>(high);
    const auto start = static_cast<float>(a.y + (low - a.x) * slope + 0.5);
    const int along = steep ? kStride : 1, across = steep ? 1 : kStride;
    for (int i = static_cast<int>(from); static_cast<float>(i) < to; ++i) {
      const float enter = std::max(static_cast<float>(i), from),
                  leave = std::min(static_cast<float>(i + 1), to);
      const float y = start + ((enter + leave) / 2 - from) * slope;
      if (y < 0 || y >= kTile + 1) continue;
      const int row = static_cast<int>(y);
      const float opacity = ink * (leave - enter), share = y - static_cast<float>(row);
      blend(pixels_[(i + 1) * along + row * across], paint.ink, opacity * (1 - share));
      blend(pixels_[(i + 1) * along + (row + 1) * across], paint.ink, opacity * share);
    }
  }

  std::array<Ink, static_cast<std::size_t>(kStride) * kStride> pixels_;
};

class TilePainter {
 public:
  TilePainter(const Scene& scene, const Camera& camera, const Selection* lit)
      : scene_(scene), camera_(camera), detail_(scene, camera), lit_(lit) {
    const Theme& theme = scene.styled.theme;
    const double blend = scene.share_of_halves(camera.scale);
    for (const NodeLook& look : scene.styled.node_looks) {
      const Pen border = detail_.border(look);
      for (const Color half : {theme.first_half, theme.return_edge})
        node_paints_.push_back({{mix(detail_.fill(look, theme.background), half, look.own_color ? 0 : blend),
                                 look.visible ? 1.0 : 0.0},
                                {border.color, look.visible ? 1.0 : 0.0},
                                border.width});
    }
  }

  void paint(Vec corner_px, Tile& tile) const {
    const Vec origin = camera_.to_world(corner_px);
    const Rect world = Rect{origin, camera_.to_world(corner_px + Vec{kTile, kTile})}.grown(2 / camera_.scale);
    const auto place = [&](const Rect& rect) {
      return Rect{(rect.low - origin) * camera_.scale, (rect.high - origin) * camera_.scale};
    };
    std::vector<std::int32_t> groups = scene_.group_index.find(world);
    std::sort(groups.begin(), groups.end());
    for (const std::int32_t id : groups) {
      const GroupBox& group = scene_.layout.group_boxes[id];
      const NodeLook& look = scene_.styled.node_looks[scene_.styled.group_look[group.group]];
      if (!look.visible) continue;
      tile.fill(place(to_rect(group.box)), {look.fill, 1});
      tile.frame(place(to_rect(group.box)), detail_.group_border(look).width, {look.border, 1});
    }
    paint_strands(scene_.strand_index.find(world), origin, tile);
    scene_.connector_index.search(world, [&](std::int32_t id) {
      const Connector& connector = scene_.layout.connectors[id];
      const EdgeLook& look = scene_.styled.edge_looks[detail_.band.edge_look[connector.edge]];
      if (look.visible)
        tile.fill(place(to_rect(connector.box)),
                  {scene_.edge_color(connector.edge, look),
                   (connector.outgoing ? 0.8 : 0.3) * opacity_of(connector.node)});
      return true;
    });
    scene_.node_index.search(world, [&](NodeId v) {
      NodePaint paint = node_paints_[2 * detail_.band.node_look[v] +
                                     (!scene_.layout.returns.empty() && scene_.layout.returns[v] ? 1 : 0)];
      paint.fill.opacity *= opacity_of(v);
      paint.border.opacity *= opacity_of(v);
      const Rect rect = place(scene_.node_rect(v).grown(detail_.swell));
      tile.fill(rect, paint.fill);
      if (paint.border.opacity > 0) tile.frame(rect, paint.border_px, paint.border);
      return true;
    });
  }

 private:
  struct NodePaint {
    Paint fill, border;
    double border_px;
  };

  [[nodiscard]] float opacity_of(NodeId v) const { return lit_ == nullptr || (*lit_)[v] ? 1 : kDimmed; }

  // Neighbours in the picture lie far apart in memory, so each strand is fetched ahead, and then its points.
  void paint_strands(const std::vector<std::int32_t>& ids, Vec origin, Tile& tile) const {
    constexpr std::size_t kAhead = 6;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (i + 2 * kAhead < ids.size()) {
        __builtin_prefetch(&scene_.strands[ids[i + 2 * kAhead]]);
        const Strand& soon = scene_.strands[ids[i + kAhead]];
        __builtin_prefetch(&scene_.layout.points[soon.first]);
        __builtin_prefetch(&scene_.layout.points[soon.last]);
        __builtin_prefetch(&scene_.layout.step[soon.first]);
        __builtin_prefetch(&detail_.band.edge_look[soon.edge]);
        __builtin_prefetch(&scene_.graph.tail[soon.edge]);
        __builtin_prefetch(&scene_.graph.head[soon.edge]);
      }
      paint_strand(scene_.strands[ids[i]], origin, tile);
    }
  }

  void paint_strand(const Strand& strand, Vec origin, Tile& tile) const {
    const EdgeLook& look = scene_.styled.edge_looks[detail_.band.edge_look[strand.edge]];
    if (!look.visible) return;
    const double opacity = lit_ == nullptr ? 1
                                           : std::min(opacity_of(scene_.graph.tail[strand.edge]),
                                                      opacity_of(scene_.graph.head[strand.edge]));
    const Paint paint(scene_.edge_color(strand.edge, look), opacity);
    const double width = detail_.line_px(look.width);
    const auto point = [&](std::uint32_t at) {
      return (to_vec(scene_.layout.points[at]) - origin) * camera_.scale;
    };
    const Point* const points = scene_.layout.points.data();
    const auto is_near = [&, pixel = static_cast<Length>(std::min(1 / camera_.scale, 1e9))](std::uint32_t a,
                                                                                            std::uint32_t b) {
      return std::max(std::abs(points[a].x - points[b].x), std::abs(points[a].y - points[b].y)) < pixel;
    };
    Vec from = point(strand.first);
    for (std::uint32_t at = strand.first + 1, drawn = strand.first; at <= strand.last; ++at) {
      // From afar most steps end within a pixel of the last point that was drawn, and join the next one.
      if ((scene_.layout.step[at] & kStepMask) == kControl && is_near(at - 1, at) &&
          is_near(at - 1, at + 1) && is_near(at - 1, at + 2))
        at += 2;
      if ((scene_.layout.step[at] & kStepMask) != kControl && at < strand.last && is_near(drawn, at))
        continue;
      if ((scene_.layout.step[at] & kStepMask) == kControl) {
        const Piece curve{from, point(at), point(at + 1), point(at + 2), kCurve};
        const int parts = curve.parts(0.4);
        for (int i = 1; i < parts; ++i) {
          const Vec next = curve.at(1.0 * i / parts);
          tile.line(from, next, width, paint);
          from = next;
        }
        at += 2;
      }
      const Vec to = point(at);
      tile.line(from, to, width, paint);
      from = to;
      drawn = at;
    }
  }

  const Scene& scene_;
  const Camera& camera_;
  const Detail detail_;
  const Selection* lit_;
  std::vector<NodePaint> node_paints_;  // Two for each look: one for each half.
};

Backdrop halved(const Backdrop& image) {
  Backdrop half{image.width / 2, image.height / 2, {}, image.world};
  half.pixels.resize(static_cast<std::size_t>(half.width) * half.height);
  for (std::size_t y = 0; y < half.height; ++y) {
    const Color* above = &image.pixels[2 * y * image.width];
    const Color* below = above + image.width;
    for (std::size_t x = 0; x < half.width; ++x) {
      const auto mean = [&](std::uint8_t Color::*part) {
        return static_cast<std::uint8_t>(
            (above[2 * x].*part + above[2 * x + 1].*part + below[2 * x].*part + below[2 * x + 1].*part + 2) /
            4);
      };
      half.pixels[y * half.width + x] = {mean(&Color::r), mean(&Color::g), mean(&Color::b), 255};
    }
  }
  return half;
}

}  // namespace

void paint_backdrop(const Scene& scene, const Camera& camera, const Rect& area_px, const Selection* lit,
                    Backdrop& out) {
  out.width = static_cast<int>(std::lround(area_px.width()));
  out.height = static_cast<int>(std::lround(area_px.height()));
  resize_on_all_threads(out.pixels, static_cast<std::size_t>(out.width) * out.height);
  out.world = {camera.to_world(area_px.low), camera.to_world(area_px.high)};
  const TilePainter painter(scene, camera, lit);
  const int columns = (out.width + kTile - 1) / kTile, rows = (out.height + kTile - 1) / kTile;
  for_each_task(columns * rows, [&](int index) {
    const int left = index % columns * kTile, top = index / columns * kTile;
    Tile tile(scene.styled.theme.background);
    painter.paint(area_px.low + to_vec({left, top}), tile);
    tile.copy_to(out, left, top);
  });
}

Overview paint_overview(const Scene& scene, const Selection* lit, double most_pixels) {
  constexpr int kLongestSide = 8192, kMultiple = 64;  // So that halving leaves no remainder.
  const Rect& world = scene.bounds;
  Camera camera;
  camera.centre = world.centre();
  camera.scale = std::min({std::sqrt(most_pixels / (world.width() * world.height())),
                           (kLongestSide - 1) / std::max(world.width(), world.height()), kNaturalScale});
  const auto side = [&](double extent) { return std::ceil(extent * camera.scale / kMultiple) * kMultiple; };
  camera.size_px = {side(world.width()), side(world.height())};
  Overview overview(1);
  paint_backdrop(scene, camera, {{0, 0}, camera.size_px}, lit, overview[0]);
  for (int side = kMultiple; side > 2; side /= 2) overview.push_back(halved(overview.back()));
  return overview;
}

}  // namespace opweave
