#include "render/output/image_map.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "render/output/markup.h"
#include "render/output/text_buffer.h"
#include "render/scene/describe.h"
#include "render/scene/path.h"

namespace opweave {
namespace {

class ImageMap {
 public:
  ImageMap(const Scene& scene, const Camera& camera, const Sink& sink)
      : scene_(scene), graph_(scene.graph), band_(scene.styled.band_at(1)), camera_(camera), out_(sink) {}

  // A browser takes the first area that holds the pointer, so the innermost come first.
  void write() {
    const std::string name = graph_.title.empty() ? "%3" : xml_text(graph_.title);
    out_("<map id=\"", name, "\" name=\"", name, "\">\n");
    for (NodeId v = 0; v < graph_.node_count(); ++v)
      if (describe({Item::Kind::kNode, v}, "node")) node(v);
    for (EdgeId e = 0; is_dot_ && e < graph_.edge_count(); ++e)
      if (describe({Item::Kind::kEdge, e}, "edge")) edge(e);
    std::vector<std::int32_t> boxes;
    for (std::int32_t id = 0; is_dot_ && id < scene_.layout.group_boxes.size(); ++id) boxes.push_back(id);
    std::ranges::stable_sort(boxes, std::greater(),
                             [&](std::int32_t id) { return scene_.layout.group_boxes[id].group; });
    for (const std::int32_t id : boxes)
      if (describe({Item::Kind::kGroupBox, id}, "clust"))
        rectangle(to_rect(scene_.layout.group_boxes[id].box));
    if (set_link({graph_, is_dot_ ? graph_.graph_attrs : 0, {.graph = graph_.title}}))
      rectangle(camera_.visible());
    out_("</map>\n");
    out_.flush();
  }

 private:
  void add(std::string_view key, std::string_view value) {
    if (!value.empty()) attributes_.append(" ").append(key).append("=\"").append(xml_text(value)) += '"';
  }

  bool set_link(const Anchor& anchor) {
    attributes_.clear();
    if (anchor.url.empty()) return false;
    add("href", anchor.url);
    add("target", anchor.target);
    return true;
  }

  // Returns whether the item gets an area.
  bool describe(Item item, std::string_view kind) {
    const AttrListId attrs = is_dot_ ? attrs_of(scene_, item) : 0;
    const Anchor anchor(graph_, attrs, dot_names_of(scene_, item));
    if (!set_link(anchor) && is_dot_ && graph_.attr(attrs, "tooltip").empty()) return false;
    id_ = anchor.id.empty() ? std::string(kind) + std::to_string(item.id + 1) : xml_text(anchor.id);
    add("title", tooltip_of(scene_, item));
    return true;
  }

  void area(std::string_view shape, const std::vector<Vec>& corners) {
    out_("<area shape=\"", shape, '"');
    if (!id_.empty()) out_(" id=\"", std::exchange(id_, {}), '"');
    out_(attributes_, " alt=\"\" coords=\"");
    for (const Vec& corner : corners) {
      const Vec at = camera_.to_screen(corner);
      out_(&corner == corners.data() ? "" : ",", std::lround(at.x), ',', std::lround(at.y));
    }
    out_("\"/>\n");
  }

  void rectangle(const Rect& rect) { area("rect", {rect.low, rect.high}); }

  void node(NodeId v) {
    constexpr int kCornersOfEllipse = 20;
    const Shape& shape = scene_.styled.shapes[scene_.styled.node_looks[band_.node_look[v]].shape];
    const Rect rect = scene_.node_rect(v);
    std::vector<Vec> corners;
    const auto add_corner = [&](double x, double y) {
      corners.push_back(rect.centre() + Vec{x * rect.width(), y * rect.height()} * 0.5);
    };
    for (int i = 0; shape.figure == Figure::kEllipse && i < kCornersOfEllipse; ++i)
      add_corner(std::cos(2 * std::numbers::pi * i / kCornersOfEllipse),
                 std::sin(2 * std::numbers::pi * i / kCornersOfEllipse));
    if (shape.figure == Figure::kPolygon)
      for (const Corner corner : shape.corners) add_corner(corner.x, corner.y);
    corners.empty() ? rectangle(rect) : area("poly", corners);
  }

  // Its label, and a strip along each piece of its line.
  void edge(EdgeId e) {
    if (band_.edge_label[e] != 0 && !scene_.layout.label_centre.empty()) {
      const Size size = scene_.styled.labels[band_.edge_label[e]].size;
      rectangle(rect_around(to_vec(scene_.layout.label_centre[e]), {size.width / 2.0, size.height / 2.0}));
    }
    const double reach = 3 / camera_.scale;
    path_.trace(scene_.layout, e, scene_.styled.edge_looks[band_.edge_look[e]]);
    for (const Piece& piece : path_.pieces) {
      if (piece.step == kJump) continue;
      const int parts = piece.parts(reach / 2);
      std::vector<Vec> corners(2 * (parts + 1));
      for (int i = 0; i <= parts; ++i) {
        const double t = 1.0 * i / parts;
        const Vec along = piece.at(std::min(t + 0.01, 1.0)) - piece.at(std::max(t - 0.01, 0.0)),
                  side = Vec{-along.y, along.x} * (reach / std::max(length(along), 1e-9));
        corners[i] = piece.at(t) + side;
        corners[corners.size() - 1 - i] = piece.at(t) - side;
      }
      area("poly", corners);
    }
  }

  const Scene& scene_;
  const Graph& graph_;
  const bool is_dot_ = graph_.format == "dot";
  const ZoomBand& band_;
  const Camera& camera_;
  TextBuffer out_;
  std::string id_, attributes_;  // Of the item at hand. Only its first area has the id.
  Path path_;
};

}  // namespace

void write_image_map(const Scene& scene, TextMeasurer& measurer, const ImageOptions& options,
                     const Sink& sink) {
  ImageMap(scene, plan_page(scene, measurer, options, true).camera, sink).write();
}

}  // namespace opweave
