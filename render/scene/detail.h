// How much of each thing shows at one scale. All of it changes smoothly with the scale, so nothing pops.
#pragma once

#include <memory>
#include <vector>

#include "core/query/reach.h"
#include "render/scene/canvas.h"
#include "render/scene/scene.h"

namespace opweave {

class Detail {
 public:
  // For pixels.
  Detail(const Scene& scene, const Camera& camera)
      : band(scene.styled.band_at(camera.zoom())),
        node_px(scene.node_height * camera.scale / camera.density),
        nearness(ramp(scene.node_height * camera.scale, 3.5, 10)),
        types(ramp(camera.zoom(), 0.7, 0.9)),
        attrs(ramp(camera.zoom(), 1.7, 2.1)),
        swell(0.25 * std::min<double>(scene.node_height, kInch / 2.0) *
              (1 - ramp(scene.node_height * camera.scale, 1.5, 5))),
        scale_(camera.scale),
        thinnest_(std::min(0.8, 0.17 * std::pow(scene.node_height * camera.scale, 0.62))) {}

  // For a file that is looked at from any distance: true widths, every label, and the looks of `zoom`.
  Detail(const Scene& scene, double scale, double zoom)
      : band(scene.styled.band_at(zoom)),
        node_px(HUGE_VAL),
        nearness(1),
        types(1),
        attrs(0),
        scale_(scale),
        exact_(true) {}

  const ZoomBand& band;
  double node_px;   // A usual node's height, in the interface's pixels.
  double nearness;  // 0: a node is a patch of one colour. 1: it has its fill and its border.
  double types;     // The opacity of the types on edges.
  double attrs;     // The opacity of attributes and operand numbers.
  double labels = 1;
  double least_text_px = 3.8;
  double swell =
      0;  // From afar nodes grow into the gaps between them by this Length, or they would fade away.

  [[nodiscard]] double text_opacity(double size_px) const {
    return exact_ ? 1 : labels * ramp(size_px, least_text_px, least_text_px + 1.6);
  }
  [[nodiscard]] double arrow_opacity(double length_px) const { return exact_ ? 1 : ramp(length_px, 2, 3.5); }
  // Thin lines are widened, the more the nearer, and keep their ratios.
  [[nodiscard]] double line_px(double width) const {
    return std::max(width * scale_, thinnest_ * std::min(width / kPoint, 4.0));
  }
  [[nodiscard]] Color fill(const NodeLook& look, Color ground) const {
    return nearness < 1 ? mix(look.far, over(look.fill, ground), nearness) : look.fill;
  }
  [[nodiscard]] Pen border(const NodeLook& look) const {
    return {faded(look.border, nearness), line_px(look.border_width),
            nearness < 1 ? Dash::kSolid : look.dash};
  }
  [[nodiscard]] Pen group_border(const NodeLook& look) const {
    return {look.border, line_px(look.border_width), nearness < 1 ? Dash::kSolid : look.dash};
  }

 private:
  double scale_;
  double thinnest_ = 0;
  bool exact_ = false;
};

// The opacity of what a highlight leaves out.
inline constexpr double kDimmed = 0.16;

// What the user has singled out.
struct Emphasis {
  std::shared_ptr<const Selection> lit;  // If set, other nodes and their edges are dimmed.
  std::vector<Strand> lit_trunks;        // Stretches of lit edges that an unlit edge may own.
  std::vector<Strand> traced;            // Drawn in the highlight colour.
  std::vector<NodeId> ringed;            // Framed in the highlight colour, and visible from afar.
  std::vector<NodeId> found;             // Likewise, but more lightly. May be many.
  Item hovered;
};

// The steps of `edges`, each only once although edges share them, up to `most`.
std::vector<Strand> distinct_strands(const Layout& layout, std::span<const EdgeId> edges, std::size_t most);

}  // namespace opweave
