// Paints the parts of a scene on a canvas. Its callers choose which.
#pragma once

#include <cstdint>
#include <vector>

#include "render/scene/canvas.h"
#include "render/scene/detail.h"
#include "render/scene/scene.h"

namespace opweave {

class Painter {
 public:
  Painter(const Scene& scene, const Camera& camera, const Detail& detail, Canvas& canvas)
      : scene_(scene), styled_(scene.styled), camera_(camera), detail_(detail), canvas_(canvas) {}

  // Of all that is painted from now on.
  void set_opacity(double opacity) { opacity_ = opacity; }

  void node_body(NodeId v);
  void node_label(NodeId v);
  // The type beside the edges that leave the node, and from nearer its attributes and operand numbers.
  void node_notes(NodeId v);
  void group_body(const GroupBox& group);
  void group_title(const GroupBox& group);
  void connector(const Connector& connector);
  void side_label(std::size_t index);
  void caption();

  void strand(const Strand& strand);
  void traced_strand(const Strand& strand, Color color, double width_px);
  // Traces all of an edge, for `line` and `arrow` to paint. Returns false if the edge is invisible.
  bool trace(EdgeId e, bool with_shared);
  void line();
  void arrow(bool at_head);
  void edge_label(EdgeId e);
  void edge_count(const EdgeCount& count);

 private:
  void figure(const Shape& shape, const Rect& rect, double radius, Color fill, const Pen& pen);
  void cylinder(const Rect& rect, Color fill, const Pen& pen);
  void label(LabelId id, Vec centre, Color text, const Pen& rules);
  void note(std::string_view text, double points, Vec at, Align align, Color color, double opacity);
  void type_note(NodeId v);
  void attr_notes(NodeId v);
  bool take_path(EdgeId e);
  void line_and_arrows();

  const Scene& scene_;
  const Styled& styled_;
  const Camera& camera_;
  const Detail& detail_;
  Canvas& canvas_;
  double opacity_ = 1;
  Path path_;  // In pixels.
  Pen path_pen_;
  const EdgeLook* path_look_ = nullptr;  // Null while a path is highlighted.
  std::vector<Vec> corners_;
};

}  // namespace opweave
