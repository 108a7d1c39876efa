#include "render/scene/frame.h"

#include <algorithm>

#include "render/scene/overlays.h"
#include "render/scene/painter.h"

namespace opweave {
namespace {

// For 1920 x 1080. With no more than these, a frame of usual labels stays within kMaxPrimitives.
constexpr double kMostNodes = 1600, kMostStrands = 4000, kMostLabelledNodes = 2600;
// Smaller nodes have neither arrowheads nor text, which a backdrop lacks.
constexpr double kLeastNodePx = 7;
// Room for what reaches beyond a node or an edge: type notes, arrowheads, wide pens.
constexpr double kReach = 1.0 * kInch;
// Kept free for the names, marks and highlights on top.
constexpr std::size_t kOverlayShare = 4;

struct Visible {
  Rect world;
  std::vector<std::int32_t> nodes, strands;
};

class FramePainter {
 public:
  FramePainter(const Scene& scene, const Camera& camera, const Detail& detail, const Emphasis* emphasis,
               const Visible& visible, DrawList& list)
      : scene_(scene),
        band_(detail.band),
        emphasis_(emphasis),
        visible_(visible),
        list_(list),
        painter_(scene, camera, detail, list),
        groups_(scene.group_index.find(visible.world)) {
    std::sort(groups_.begin(), groups_.end());
  }

  void shapes() {
    for (const std::int32_t id : groups_) painter_.group_body(scene_.layout.group_boxes[id]);
    list_.next_layer();
    strands(false);
    painter_.set_opacity(1);
    if (emphasis_ != nullptr)
      for (const Strand& strand : emphasis_->lit_trunks)
        if (scene_.strand_rect(strand).meets(visible_.world)) painter_.strand(strand);
    list_.next_layer();
    for (const std::int32_t id : scene_.connector_index.find(visible_.world)) {
      dim_node(scene_.layout.connectors[id].node);
      painter_.connector(scene_.layout.connectors[id]);
    }
    for (const NodeId v : visible_.nodes) {
      dim_node(v);
      painter_.node_body(v);
    }
  }

  void text(bool over_shapes) {
    list_.next_layer();
    painter_.set_opacity(1);
    for (const std::int32_t id : groups_) painter_.group_title(scene_.layout.group_boxes[id]);
    painter_.caption();
    for (const NodeId v : visible_.nodes) {
      dim_node(v);
      painter_.node_label(v);
      painter_.node_notes(v);
    }
    if (over_shapes) strands(true);
    painter_.set_opacity(1);
    for (const std::int32_t id : scene_.side_label_index.find(visible_.world)) painter_.side_label(id);
    for (const std::int32_t id : scene_.label_index.find(visible_.world)) {
      dim_edge(scene_.labelled_edges[id]);
      painter_.edge_label(scene_.labelled_edges[id]);
    }
    for (const std::int32_t id : scene_.edge_count_index.find(visible_.world)) {
      dim_edge(scene_.edge_counts[id].edge);
      painter_.edge_count(scene_.edge_counts[id]);
    }
  }

 private:
  void strands(bool above_nodes) {
    for (const std::int32_t id : visible_.strands) {
      const Strand& strand = scene_.strands[id];
      if (scene_.styled.edge_looks[band_.edge_look[strand.edge]].above_nodes != above_nodes) continue;
      dim_edge(strand.edge);
      painter_.strand(strand);
    }
  }
  [[nodiscard]] bool is_lit(NodeId v) const {
    return emphasis_ == nullptr || !emphasis_->lit || (*emphasis_->lit)[v];
  }
  void dim_node(NodeId v) { painter_.set_opacity(is_lit(v) ? 1 : 1.6 * kDimmed); }
  void dim_edge(EdgeId e) {
    painter_.set_opacity(is_lit(scene_.graph.tail[e]) && is_lit(scene_.graph.head[e]) ? 1 : kDimmed);
  }

  const Scene& scene_;
  const ZoomBand& band_;
  const Emphasis* emphasis_;
  const Visible& visible_;
  DrawList& list_;
  Painter painter_;
  std::vector<std::int32_t> groups_;
};

Ground select_once(const Scene& scene, const Camera& camera, const FrameOptions& options, DrawList& list) {
  const Rect clip = options.tile.value_or(Rect{{0, 0}, camera.size_px});
  const double screens =
      std::max(1.0, camera.size_px.x * camera.size_px.y / (1920 * 1080 * camera.density * camera.density));
  const auto allowed = [&](double count) {
    return options.unbounded ? SIZE_MAX - 1 : static_cast<std::size_t>(count * screens);
  };
  const std::size_t cap = allowed(kMaxPrimitives), scene_cap = cap - cap / kOverlayShare;
  Detail detail(scene, camera);
  if (options.unbounded) detail.least_text_px = 2.6;

  Visible visible{Rect{camera.to_world(clip.low), camera.to_world(clip.high)}.grown(kReach), {}, {}};
  const bool near = scene.node_height * camera.scale >= kLeastNodePx;
  if (near || !options.unbounded)
    visible.nodes = scene.node_index.find(visible.world, allowed(kMostBackdropNodes) + 1);
  Ground ground = visible.nodes.size() > allowed(kMostBackdropNodes) ? Ground::kOverview : Ground::kBackdrop;
  if (near && visible.nodes.size() <= allowed(kMostNodes)) {
    visible.strands = scene.strand_index.find(visible.world, allowed(kMostStrands) + 1);
    if (visible.strands.size() <= allowed(kMostStrands)) ground = Ground::kPlain;
  }
  const auto labelled = static_cast<double>(allowed(kMostLabelledNodes));
  detail.labels = 1 - ramp(static_cast<double>(visible.nodes.size()), 0.75 * labelled, labelled);

  // If the scene does not fit, it is painted again: on a backdrop, and then without text.
  for (bool with_text = near && detail.labels > 0;;) {
    list.reset(clip, scene.styled.theme.background, scene_cap);
    if (ground != Ground::kPlain && !with_text) break;
    FramePainter painter(scene, camera, detail, options.emphasis, visible, list);
    if (ground == Ground::kPlain) painter.shapes();
    if (with_text) painter.text(ground == Ground::kPlain);
    if (list.dropped() == 0) break;
    if (ground == Ground::kPlain)
      ground = Ground::kBackdrop;
    else
      with_text = false;
  }

  list.next_layer();
  list.raise_cap(cap);
  if (!near) Painter(scene, camera, detail, list).caption();
  paint_marks(scene, camera, detail, 0.42 * options.text_px, list);
  list.next_layer();
  if (options.emphasis != nullptr) paint_emphasis(scene, camera, detail, *options.emphasis, list);
  list.next_layer();
  paint_landmarks(scene, camera, options.text_px, options.unbounded, list.atlas().fonts(), list);
  list.next_layer();
  return ground;
}

}  // namespace

Overview first_overview(const Scene& scene) {
  constexpr double kHalfScreenPixels = 1920.0 * 1080 / 2, kMinimapPixels = 300'000;
  return paint_overview(scene, nullptr,
                        scene.graph.node_count() > kMostBackdropNodes ? kHalfScreenPixels : kMinimapPixels);
}

Ground select_frame(const Scene& scene, const Camera& camera, const FrameOptions& options, DrawList& list) {
  const Ground ground = select_once(scene, camera, options, list);
  if (!list.atlas().overflowed()) return ground;
  list.atlas().clear();
  return select_once(scene, camera, options, list);
}

}  // namespace opweave
