#include "render/output/page.h"

#include <algorithm>

#include "core/dot/attrs.h"
#include "core/query/fields.h"
#include "render/output/key.h"

namespace opweave {
namespace {

constexpr double kMostPixels = 7680.0 * 4320, kLongestSide = 32000, kNearestZoom = 4;

// DOT's `size="7,10"` shrinks the drawing to fit that many inches, and with `!` enlarges it too.
double size_factor(const Scene& scene) {
  std::string_view size = scene.graph.attr(scene.graph.graph_attrs, "size");
  const bool fills = size.ends_with('!');
  if (fills) size.remove_suffix(1);
  const double width = parse_number(size.substr(0, size.find(','))),
               height = parse_number(size.substr(size.find(',') + 1));
  if (!(width > 0.1 && height > 0.1)) return 1;
  const double factor = kInch * std::min(width / scene.bounds.width(), height / scene.bounds.height());
  return std::min(factor, fills ? 1000.0 : 1.0);
}

double natural_scale(const Scene& scene, bool in_pixels) {
  const DotAttrs attrs(scene.graph, scene.graph.graph_attrs);
  if (!in_pixels) return size_factor(scene) / kPoint;
  double dpi = attrs.number("dpi", 0, 4800).value_or(attrs.number("resolution", 0, 4800).value_or(0));
  if (dpi < 1) dpi = 96;
  return size_factor(scene) * dpi / kInch;
}

double greatest_pixel_scale(const Rect& world) {
  return std::min(std::sqrt(kMostPixels / (world.width() * world.height())),
                  kLongestSide / std::max(world.width(), world.height()));
}

}  // namespace

void Page::paint_legend(const Theme& theme, Canvas& canvas) const {
  if (!legend) return;
  canvas.box({legend_corner, legend_corner + legend->size()}, text_px / 3, faded(theme.background, 0.92), {});
  canvas.next_layer();
  legend->paint(canvas, legend_corner);
}

void Page::paint_key(const Scene& scene, TextMeasurer& measurer, Canvas& canvas) const {
  if (key == nullptr) return;
  // On a page that is read by zooming in, names stay in proportion to the nodes.
  const double name_px = std::clamp(2 * scene.node_height * camera.scale,
                                    std::min(text_px, std::max(12.0, camera.size_px.y / 100)), text_px);
  paint_regions(*key, scene, camera, name_px, measurer, canvas);
  opweave::paint_key(*key, key_area, camera, canvas);
}

Page plan_view(const Scene& scene, TextMeasurer& measurer, const Camera& camera, bool with_legend) {
  Page page{camera, 12 * camera.density, {}, {}};
  const std::vector<LegendEntry> entries = scene.legend_at(camera.scale);
  if (!with_legend || entries.empty()) return page;
  page.legend.emplace(entries, scene.styled.theme, measurer, page.text_px, camera.size_px.x - page.text_px);
  page.legend_corner = {page.text_px / 2, camera.size_px.y - page.legend->size().y - page.text_px / 2};
  return page;
}

Page plan_page(const Scene& scene, TextMeasurer& measurer, const ImageOptions& options, bool in_pixels) {
  if (options.view) return plan_view(scene, measurer, *options.view, options.legend);
  const bool sized = options.width > 0 && options.height > 0;
  const double wanted = natural_scale(scene, in_pixels),
               scale = in_pixels ? std::min(wanted, greatest_pixel_scale(scene.bounds)) : wanted;
  const Vec drawing{std::ceil(scene.bounds.width() * scale), std::ceil(scene.bounds.height() * scale)};
  Vec size = sized ? to_vec({options.width, options.height}) : drawing;

  Page page;
  if (!sized) page.shrunk_to = scale / wanted;
  // The key takes at most this share of the picture's width, and is never drawn smaller than the map.
  constexpr double kKeyShare = 0.28;
  double key_width = 0;
  if (page.key = options.key; page.key != nullptr) {
    const Rect& key = page.key->overview.bounds;
    if (!sized)
      size.y = std::max(size.y, std::ceil(key.height() * (in_pixels ? 0.75 * kNaturalScale : 1 / kPoint)));
    key_width = size.y * key.width() / key.height();
    key_width = std::ceil(std::min(
        key_width, sized ? kKeyShare * size.x : std::max(kKeyShare * size.x, key.width() * kNaturalScale)));
    if (!sized) size.x += key_width;
  }
  page.text_px = std::max(in_pixels ? 12.0 : 10.0, std::sqrt(size.x * size.y) / 135);
  const double fitted = in_pixels
                            ? page.camera.fitted(scene.bounds, {{key_width, 0}, size}, kNearestZoom).scale
                            : kNaturalScale;
  std::vector<LegendEntry> entries = scene.legend_at(fitted);
  // From afar the key says what the colours mean.
  if (page.key != nullptr && Detail(scene, Camera{{}, fitted}).nearness < 0.5) {
    entries = scene.styled.legend;
    std::erase_if(entries, [](const LegendEntry& entry) { return entry.of_default_style; });
  }
  if (options.legend && !entries.empty()) {
    page.legend.emplace(entries, scene.styled.theme, measurer, page.text_px,
                        std::max(size.x, sized ? 0 : 26 * page.text_px));
    const Vec legend = page.legend->size();
    if (!sized) size = {std::max(size.x, std::ceil(legend.x)), size.y + std::ceil(legend.y)};
    page.legend_corner = {(size.x - legend.x) / 2, size.y - legend.y};
    // A thumbnail is better off without.
    if (sized && (legend.y > size.y / 5 || legend.x > size.x)) page.legend.reset();
  }
  page.camera.size_px = size;
  const Rect area{{key_width, 0}, {size.x, page.legend ? page.legend_corner.y : size.y}};
  page.key_area = Rect{{0, 0}, {key_width, area.high.y}}.grown(-key_width / 50);
  page.camera =
      sized ? page.camera.fitted(scene.bounds, area.grown(-std::min(size.x, size.y) / 150), kNearestZoom)
            : page.camera.fitted(scene.bounds, area, scale / kNaturalScale);
  return page;
}

}  // namespace opweave
