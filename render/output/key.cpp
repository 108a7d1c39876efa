#include "render/output/key.h"

#include <algorithm>

#include "render/scene/painter.h"

namespace opweave {

void paint_regions(const MapKey& key, const Scene& map, const Camera& camera, double text_px,
                   TextMeasurer& measurer, Canvas& canvas) {
  constexpr std::size_t kMostNames = 400;
  const Font font{.bold = true};
  const Theme& theme = map.styled.theme;
  const double height = 1.4 * text_px;
  const auto width_of = [&](const Region& region) {
    return (measurer.width_em(region.name, font) + 0.8) * text_px;
  };
  const auto has_room = [&](const Region& region) {
    return !region.boxes.empty() && region.boxes[0].height() * camera.scale >= 2.5 * height &&
           1.25 * region.boxes[0].width() * camera.scale >= width_of(region);
  };
  // From afar the nodes themselves have the key's colours.
  const double tint = ramp(map.node_height * camera.scale, 3, 6);
  std::vector<const Region*> shown;
  for (std::size_t at = 0; at < key.regions.size() && shown.size() < kMostNames;) {
    const Region& region = key.regions[at];
    bool inner_has_room = false;
    for (std::size_t inner = at + 1; inner < region.end && !inner_has_room; inner = key.regions[inner].end)
      inner_has_room = has_room(key.regions[inner]);
    if (!inner_has_room && !region.boxes.empty()) shown.push_back(&region);
    at = inner_has_room ? at + 1 : region.end;
  }
  canvas.next_layer();
  for (const Region* region : shown)
    for (const Rect& box : region->boxes)
      if (tint > 0)
        canvas.box(camera.to_screen(box).grown(text_px / 6), text_px / 3, faded(region->border, 0.09 * tint),
                   {faded(region->border, 0.6 * tint), text_px / 12});
  canvas.next_layer();
  // Larger regions have the first claim to a place for their name.
  std::ranges::stable_sort(shown, {}, [](const Region* region) { return -region->boxes[0].height(); });
  std::vector<Rect> placed;
  for (const Region* region : shown) {
    const Rect box = camera.to_screen(region->boxes[0]);
    const Vec size{width_of(*region), height};
    const Vec corner{std::max(std::min(box.low.x, camera.size_px.x - size.x), 0.0),
                     std::max(box.low.y - height / 2, 0.0)};
    Rect rect{corner, corner + size};
    const auto is_taken = [&] {
      return std::ranges::any_of(placed, [&](const Rect& other) { return other.meets(rect); });
    };
    while (is_taken() && rect.high.y + 2 * height < box.high.y)
      rect = {rect.low + Vec{0, height / 2}, rect.high + Vec{0, height / 2}};
    if (is_taken()) continue;
    placed.push_back(rect);
    canvas.box(rect, 0.3 * text_px, region->fill, {region->border, text_px / 12});
    canvas.text(region->name, font, text_px, rect.centre() + Vec{0, 0.34 * text_px}, Align::kCentre,
                is_dark(region->fill) == is_dark(theme.text) ? theme.background : theme.text);
  }
  canvas.next_layer();
}

void paint_key(const MapKey& key, const Rect& area, const Camera& page, Canvas& canvas) {
  constexpr double kAnyZoom = 1e6;
  const Scene& scene = key.overview;
  const Camera camera = page.fitted(scene.bounds, area, kAnyZoom);
  Detail detail(scene, camera.scale, 1);
  detail.types = 0;
  Painter painter(scene, camera, detail, canvas);
  for (const GroupBox& group : scene.layout.group_boxes) {
    canvas.next_layer();
    painter.group_body(group);
    painter.group_title(group);
  }
  canvas.next_layer();
  for (EdgeId e = 0; e < scene.graph.edge_count(); ++e) {
    if (!painter.trace(e, false)) continue;
    painter.line();
    painter.arrow(true);
    painter.edge_label(e);
  }
  for (const EdgeCount& count : scene.edge_counts) painter.edge_count(count);
  for (const Connector& connector : scene.layout.connectors) painter.connector(connector);
  canvas.next_layer();
  for (NodeId v = 0; v < scene.graph.node_count(); ++v) {
    painter.node_body(v);
    painter.node_label(v);
  }
  canvas.next_layer();
}

}  // namespace opweave
