// A styled, laid-out graph, indexed by place.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/graph.h"
#include "core/layout/layout.h"
#include "core/style/styled.h"
#include "render/scene/box_index.h"
#include "render/scene/camera.h"

namespace opweave {

// A stretch of an edge that no other edge inks: Layout::points[first .. last], both included.
struct Strand {
  EdgeId edge = kNone;
  std::uint32_t first = 0, last = 0;
};

struct Item {
  enum class Kind : std::uint8_t { kNothing, kNode, kEdge, kConnector, kGroupBox };
  Kind kind = Kind::kNothing;
  std::int32_t id = kNone;
  bool operator==(const Item&) const = default;
};

// A part of the drawing that is named from afar: a group, or one instance of a repeated block.
struct Landmark {
  Box box;
  std::string name;
  double title_size = 0;  // Of the title that takes over from near; 0 if there is none.
};

// The number that is written beside parallel edges which are drawn as one.
struct EdgeCount {
  EdgeId edge = kNone;  // One of them.
  std::int32_t count = 0;
  Vec at;  // On the baseline.
  Align align = Align::kLeft;
};

// Refers to its three sources, which must outlive it. Never changes, so threads may share it.
struct Scene {
  Scene(const Graph& graph, const Styled& styled, const Layout& layout);

  const Graph& graph;
  const Styled& styled;
  const Layout& layout;

  Rect bounds;                 // All that is drawn, with a small margin.
  Vec caption_centre;          // Of Styled::caption.
  double node_height = kInch;  // The median, by which detail is chosen.
  double edge_opacity = 1;
  std::vector<Landmark> landmarks;  // Outer ones first.
  std::vector<Strand> strands;
  std::vector<EdgeId> labelled_edges;
  std::vector<Vec> side_label_centres;
  BoxIndex side_label_index, node_index, strand_index, label_index, group_index, connector_index;
  std::vector<EdgeCount> edge_counts;  // By edge.
  BoxIndex edge_count_index;

  [[nodiscard]] Rect node_rect(NodeId v) const {
    return rect_around(to_vec(layout.centre[v]), {styled.size[v].width / 2.0, styled.size[v].height / 2.0});
  }
  [[nodiscard]] Rect strand_rect(const Strand& strand) const {
    Rect hull{{HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL}};
    for (std::uint32_t at = strand.first; at <= strand.last; ++at)
      hull = hull.joined(to_rect({layout.points[at], layout.points[at]}));
    return hull;
  }
  // How far the default style's colours give way to those of a fold's halves. Classes of ops are only noise
  // at a pixel or two, where the halves are worth seeing.
  [[nodiscard]] double share_of_halves(double scale) const {
    return layout.returns.empty() ? 0 : 0.85 * (1 - ramp(node_height * scale, 1.5, 3.5));
  }
  [[nodiscard]] std::vector<LegendEntry> legend_at(double scale) const;
  // Bundled edges are translucent, so that a bundle is as dark as it is thick.
  [[nodiscard]] Color edge_color(EdgeId e, const EdgeLook& look) const {
    const int ends_in_return = look.own_color || layout.returns.empty()
                                   ? 0
                                   : layout.returns[graph.tail[e]] + layout.returns[graph.head[e]];
    const Color color = ends_in_return == 0   ? look.color
                        : ends_in_return == 2 ? styled.theme.return_edge
                                              : styled.theme.fold_edge;
    return faded(color, edge_opacity);
  }
  // Of those that `counts`, if it is given. kNone if there is none.
  [[nodiscard]] NodeId nearest_node(Vec world, const std::function<bool(NodeId)>& counts = {}) const;
  // The node, else connector, else edge within a few pixels of `screen`; else the innermost group there.
  [[nodiscard]] Item pick(const Camera& camera, Vec screen) const;
};

}  // namespace opweave
