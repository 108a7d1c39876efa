#include "render/scene/overlays.h"

#include <algorithm>

#include "core/style/rich_text.h"
#include "render/scene/painter.h"

namespace opweave {
namespace {

constexpr std::size_t kMostLandmarks = 250, kMostMarks = 2500, kMostTraced = 1500;

// Calls `paint(node, its box on the screen)` for the visible nodes, but only for one in each cell of a grid
// that is fixed to the drawing and coarse enough to hold no more than kMostMarks.
template <class Paint>
void for_spread_nodes(const Scene& scene, const Camera& camera, std::span<const NodeId> nodes, Paint paint) {
  if (nodes.empty()) return;
  const Rect visible = camera.visible();
  const double share = nodes.size() <= kMostMarks ? 16.0 : 1.0;
  const double cell =
      std::exp2(std::ceil(std::log2(std::sqrt(visible.width() * visible.height() / (share * kMostMarks)))));
  const Vec first{std::floor(visible.low.x / cell), std::floor(visible.low.y / cell)};
  const auto columns = static_cast<std::size_t>(visible.width() / cell) + 2;
  std::vector<bool> taken(columns * (static_cast<std::size_t>(visible.height() / cell) + 2));
  for (const NodeId v : nodes) {
    const Vec centre = to_vec(scene.layout.centre[v]);
    if (visible.contains(centre)) {
      const std::size_t at = static_cast<std::size_t>(centre.y / cell - first.y) * columns +
                             static_cast<std::size_t>(centre.x / cell - first.x);
      if (taken[at]) continue;
      taken[at] = true;
    } else if (!scene.node_rect(v).meets(visible)) {
      continue;
    }
    paint(v, camera.to_screen(scene.node_rect(v)));
  }
}

void ring(Canvas& canvas, const Rect& rect, double least_radius, double gap, const Pen& pen,
          Color fill = {}) {
  const Rect around = rect.grown(gap).joined(rect_around(rect.centre(), {least_radius, least_radius}));
  canvas.box(around, std::min(around.height() / 2, std::max(least_radius, around.height() / 5)), fill, pen);
}

}  // namespace

void paint_landmarks(const Scene& scene, const Camera& camera, double text_px, bool still,
                     TextMeasurer& measurer, Canvas& canvas) {
  struct Placed {
    Rect rect;
    double opacity;
  };
  const Font font{.bold = true};
  const Theme& theme = scene.styled.theme;
  const Rect visible = camera.visible();
  const double height = 1.35 * text_px;
  std::vector<Placed> placed;
  for (const Landmark& landmark : scene.landmarks) {
    if ((landmark.box.high.y - landmark.box.low.y) * camera.scale < 3 * height ||
        !to_rect(landmark.box).meets(visible))
      continue;
    const Rect box = camera.to_screen(to_rect(landmark.box));
    double opacity = ramp(box.height(), 3 * height, 4 * height) *
                     (1 - ramp(landmark.title_size * camera.scale / camera.density, 3.4, 4.6));
    if (landmark.title_size == 0) opacity *= 1 - ramp(camera.zoom(), 0.6, 0.9);
    if (opacity <= 0 || box.width() < text_px) continue;
    const std::string name = shortened(landmark.name, 28);
    const double width = (measurer.width_em(name, font) + 0.7) * text_px;
    opacity *= ramp(box.width(), 0.8 * width, 1.0 * width) *
               ramp(box.width() * box.height(), 7 * width * height, 10 * width * height);
    // The name stays on the screen while its box does, and slides below the names of the boxes around it.
    Vec corner{std::min(std::max(box.low.x, 0.0), std::max(box.high.x - width, box.low.x)),
               std::max(box.low.y, 0.0)};
    for (const Placed& other : placed)
      if (other.rect.meets({corner, corner + Vec{width, height}}))
        corner.y += (other.rect.high.y + 1 - corner.y) * other.opacity;
    opacity *= ramp(box.high.y - corner.y, height, 2.5 * height);
    if (opacity <= 0 || (still && opacity < 1)) continue;
    const Rect rect{corner, corner + Vec{width, height}};
    canvas.box(rect, 0.3 * text_px, faded(theme.background, 0.88 * opacity),
               {faded(theme.group, 0.6 * opacity), text_px / 13});
    canvas.text(name, font, text_px, rect.centre() + Vec{0, 0.34 * text_px}, Align::kCentre,
                faded(mix(theme.group, theme.text, 0.6), opacity));
    placed.push_back({rect, opacity});
    if (placed.size() == kMostLandmarks) break;
  }
}

void paint_marks(const Scene& scene, const Camera& camera, const Detail& detail, double radius_px,
                 Canvas& canvas) {
  for_spread_nodes(scene, camera, scene.styled.marked, [&](NodeId v, const Rect& rect) {
    const NodeLook& look = scene.styled.node_looks[detail.band.node_look[v]];
    const double opacity = 1 - ramp(rect.height(), radius_px, 2 * radius_px);
    if (opacity > 0 && look.visible)
      canvas.ellipse(rect_around(rect.centre(), {radius_px, radius_px}),
                     faded(look.fill.a > 0 ? look.fill : look.border, opacity),
                     {faded(scene.styled.theme.text, opacity), radius_px / 5});
  });
}

void paint_emphasis(const Scene& scene, const Camera& camera, const Detail& detail, const Emphasis& emphasis,
                    Canvas& canvas) {
  const Color color = scene.styled.theme.highlight;
  const double px = camera.density;
  const Rect visible = camera.visible();
  Painter painter(scene, camera, detail, canvas);
  std::size_t traced = 0;
  for (const Strand& strand : emphasis.traced) {
    const Rect hull = scene.strand_rect(strand);
    if (hull.meets(visible) && (hull.width() + hull.height()) * camera.scale > 2 && ++traced <= kMostTraced)
      painter.traced_strand(strand, color, (1.2 + detail.nearness) * px);
  }
  const Item hovered = emphasis.hovered;
  if (hovered.kind == Item::Kind::kEdge || hovered.kind == Item::Kind::kConnector) {
    const EdgeId e =
        hovered.kind == Item::Kind::kEdge ? hovered.id : scene.layout.connectors[hovered.id].edge;
    for (const Strand& strand : distinct_strands(scene.layout, {&e, 1}, kMostTraced))
      painter.traced_strand(strand, faded(color, 0.7), 2.2 * px);
  }
  if (hovered.kind == Item::Kind::kNode)
    ring(canvas, camera.to_screen(scene.node_rect(hovered.id)), 4 * px, 2 * px, {faded(color, 0.6), 2 * px});
  for_spread_nodes(scene, camera, emphasis.found, [&](NodeId, const Rect& rect) {
    ring(canvas, rect, 2.5 * px, detail.nearness * 2 * px, {color, (0.5 + detail.nearness) * px},
         faded(color, 0.8 * (1 - detail.nearness)));
  });
  for (const NodeId v : emphasis.ringed)
    ring(canvas, camera.to_screen(scene.node_rect(v)), 8 * px, 3 * px, {color, 2.8 * px});
}

void paint_morph(const MorphSide& from, const MorphSide& to, double moment, Canvas& canvas) {
  constexpr std::size_t kMostGliding = 2500;
  const double eased = moment * moment * (3 - 2 * moment), veil = 1 - ramp(moment, 0.6, 1);
  canvas.next_layer();
  canvas.box(Rect{{0, 0}, to.camera.size_px}.grown(4), 0, faded(to.scene.styled.theme.background, veil), {});
  const auto glide = [&](const MorphSide& own, const MorphSide& other, double away, bool arriving) {
    // Of more, a sample stands for the rest.
    std::vector<NodeId> nodes = own.scene.node_index.find(own.camera.visible());
    std::erase_if(nodes, [stride = static_cast<NodeId>(nodes.size() / kMostGliding + 1)](NodeId v) {
      return v % stride != 0;
    });
    canvas.next_layer();
    Camera camera = own.camera;
    Detail detail(own.scene, camera);
    detail.labels = nodes.size() < kMostGliding / 5 ? 1 : 0;
    Painter painter(own.scene, camera, detail, canvas);
    for (const NodeId v : nodes) {
      const NodeId twin = own.counterpart[v];
      const bool same = twin != kNone && other.counterpart[twin] == v &&
                        other.scene.node_rect(twin).meets(other.camera.visible());
      if (same && !arriving) continue;
      const Vec here = own.camera.to_screen(to_vec(own.scene.layout.centre[v]));
      const Vec there =
          twin == kNone ? here : other.camera.to_screen(to_vec(other.scene.layout.centre[twin]));
      camera.centre = own.camera.centre - (there - here) * (away / camera.scale);
      painter.set_opacity(same ? 1 : 1 - away);
      painter.node_body(v);
      painter.node_label(v);
    }
  };
  glide(from, to, eased, false);
  glide(to, from, 1 - eased, true);
  canvas.next_layer();
}

}  // namespace opweave
