// xdot's drawing operations, which Graphviz's -Txdot and -Tjson give each part of a drawing.
#pragma once

#include <string>
#include <vector>

#include "render/output/placed_attrs.h"
#include "render/scene/painter.h"

namespace opweave {

// Positions are points, y up.
struct XdotOp {
  char letter;
  std::vector<Vec> points{};  // Of an ellipse: its centre and its radii.
  std::string text{};         // A colour, a style, a font's name, or what is shown.
  double number = 0;          // A font's size or flags, or a text's width.
  Align align = Align::kLeft;
};

// An attribute such as `_draw_`. One without operations is left out.
struct XdotAttr {
  std::string_view key;
  std::vector<XdotOp> ops;
};

// Each function returns a list that is valid until the next call.
class XdotAttrs final : private Canvas {
 public:
  XdotAttrs(const Scene& scene, const PlacedAttrs& placed, TextMeasurer& measurer);

  const std::vector<XdotAttr>& graph();
  const std::vector<XdotAttr>& group(GroupId g);
  const std::vector<XdotAttr>& node(NodeId v);
  const std::vector<XdotAttr>& edge(EdgeId e);

 private:
  void box(const Rect& rect, double radius, Color fill, const Pen& pen) override;
  void ellipse(const Rect& rect, Color fill, const Pen& pen) override;
  void polygon(std::span<const Vec> corners, Color fill, const Pen& pen) override;
  void stroke(std::span<const Piece> pieces, const Pen& pen) override;
  void text(std::string_view text, const Font& font, double size, Vec at, Align align, Color color) override;

  // Gives a key to what has been painted since the last call.
  const std::vector<XdotAttr>& keep_as(std::string_view key);
  void set_inks(Color fill, const Pen& pen);
  [[nodiscard]] Vec flipped(Vec at) const { return {at.x, placed_.camera().size_px.y - at.y}; }

  const Scene& scene_;
  const PlacedAttrs& placed_;
  TextMeasurer& measurer_;
  Detail detail_;
  Painter painter_;
  std::vector<XdotOp> ops_;
  bool has_flags_ = false;  // The last text among them is bold or italic.
  std::vector<XdotAttr> attrs_;
};

// As the value of an attribute in DOT.
std::string xdot_text(const std::vector<XdotOp>& ops);

}  // namespace opweave
