#include "render/scene/painter.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <string>

#include "core/style/numbers.h"
#include "core/style/rich_text.h"
#include "render/scene/beside_edges.h"

namespace opweave {
namespace {

constexpr double kCornerRadius = 0.075 * kInch;
constexpr double kTypePoints = 7.5, kAttrPoints = 3.6, kOperandPoints = 4.5;
const Font kPlainFont, kBoldFont{.bold = true};

Vec half_of(const Rect& rect) { return (rect.high - rect.low) * 0.5; }

}  // namespace

void Painter::cylinder(const Rect& rect, Color fill, const Pen& pen) {
  constexpr int kSteps = 16;
  const double depth = std::min(rect.height() / 8, rect.width() / 4);
  const auto arc = [&](double y, int step, double side) {
    const double angle = std::numbers::pi * step / kSteps;
    return Vec{rect.centre().x + side * std::cos(angle) * rect.width() / 2,
               y + side * std::sin(angle) * depth};
  };
  corners_.clear();
  for (int i = 0; i <= kSteps; ++i) corners_.push_back(arc(rect.high.y - depth, i, 1));
  for (int i = 0; i <= kSteps; ++i) corners_.push_back(arc(rect.low.y + depth, i, -1));
  canvas_.polygon(corners_, fill, pen);
  const double y = rect.low.y + depth, sag = y + depth * 4 / 3;
  const Piece rim{{rect.low.x, y}, {rect.low.x, sag}, {rect.high.x, sag}, {rect.high.x, y}, kCurve};
  canvas_.stroke({&rim, 1}, pen);
}

void Painter::figure(const Shape& shape, const Rect& rect, double radius, Color fill, const Pen& pen) {
  const Vec half = half_of(rect);
  switch (shape.figure) {
    case Figure::kBox:
      return canvas_.box(rect, std::min({radius, half.x, half.y}), fill, pen);
    case Figure::kEllipse:
      return canvas_.ellipse(rect, fill, pen);
    case Figure::kCylinder:
      return cylinder(rect, fill, pen);
    case Figure::kPolygon:
      corners_.clear();
      for (const Corner corner : shape.corners)
        corners_.push_back(rect.centre() + Vec{corner.x * half.x, corner.y * half.y});
      return canvas_.polygon(corners_, fill, pen);
    case Figure::kNote: {
      const double ear = std::min({6 * kPoint * camera_.scale, half.x, half.y});
      const Vec top{rect.high.x - ear, rect.low.y}, side{rect.high.x, rect.low.y + ear};
      canvas_.polygon(std::array{rect.low, top, side, rect.high, Vec{rect.low.x, rect.high.y}}, fill, pen);
      return canvas_.polygon(std::array{top, side, Vec{top.x, side.y}}, {}, pen);
    }
    case Figure::kUnderline:
    case Figure::kNone:
      if (fill.a > 0) canvas_.box(rect, 0, fill, {});
      if (shape.figure == Figure::kUnderline) canvas_.line({rect.low.x, rect.high.y}, rect.high, pen);
  }
}

void Painter::node_body(NodeId v) {
  const NodeLook& look = styled_.node_looks[detail_.band.node_look[v]];
  if (!look.visible) return;
  const Shape& shape = styled_.shapes[look.shape];
  Pen pen = shape.outlines == 0 ? Pen{} : detail_.border(look);
  pen.color = faded(pen.color, opacity_);
  const Color fill = faded(detail_.fill(look, styled_.theme.background), opacity_);
  const Rect rect = camera_.to_screen(scene_.node_rect(v));
  const double radius = look.rounded ? kCornerRadius * camera_.scale : 0;
  const int outer = std::max(shape.outlines - 1, 0);
  for (int ring = outer; ring >= 0; --ring)
    figure(shape, rect.grown(-ring * kOutlineGap * camera_.scale), radius, ring == outer ? fill : Color{},
           pen);
  const auto place = [&](Corner at) {
    return rect.centre() + Vec{at.x * rect.width(), at.y * rect.height()} * 0.5;
  };
  for (std::size_t i = 0; i < shape.marks.size() && pen.draws(); i += 2)
    canvas_.line(place(shape.marks[i]), place(shape.marks[i + 1]), pen);
}

void Painter::label(LabelId id, Vec centre, Color text, const Pen& rules) {
  const Label& label = styled_.labels[id];
  const auto place = [&](Point point) { return camera_.to_screen(centre + to_vec(point)); };
  for (const Panel& panel : label.panels) {
    const Pen pen{faded(panel.border.a > 0 ? panel.border : rules.color, opacity_),
                  detail_.line_px(panel.border_width)};
    if (pen.draws() || panel.fill.a > 0)
      canvas_.box(Rect{place(panel.box.low), place(panel.box.high)}.grown(-pen.width / 2), 0,
                  faded(panel.fill, opacity_), pen);
  }
  for (const Box& divider : label.dividers)
    canvas_.line(place(divider.low), place(divider.high),
                 {faded(rules.color, opacity_), rules.width, rules.dash});
  for (const TextRun& run : label.runs) {
    const double size = run.size * camera_.scale;
    const Color color = faded(run.color.a > 0 ? run.color : text, opacity_ * detail_.text_opacity(size));
    if (color.a > 0)
      canvas_.text(styled_.strings[run.text], styled_.fonts[run.font], size, place(run.at), run.align, color);
  }
}

void Painter::node_label(NodeId v) {
  const NodeLook& look = styled_.node_looks[detail_.band.node_look[v]];
  if (look.visible)
    label(detail_.band.node_label[v], to_vec(scene_.layout.centre[v]), look.text, detail_.border(look));
}

void Painter::note(std::string_view text, double points, Vec at, Align align, Color color, double opacity) {
  canvas_.text(text, kPlainFont, points * kPoint * camera_.scale, camera_.to_screen(at), align,
               faded(color, opacity * opacity_));
}

void Painter::type_note(NodeId v) {
  const Graph& graph = scene_.graph;
  if (graph.kind[v] != NodeKind::kOp || graph.type[v] == kEmptyString || graph.uses_of(v).empty()) return;
  const std::string_view type = graph.strings[graph.type[v]];
  const std::vector<TextRun>& runs = styled_.labels[detail_.band.node_label[v]].runs;
  const EdgeId first = graph.uses_of(v).front();
  if (detail_.band.edge_label[first] != 0 || (runs.size() > 1 && styled_.strings[runs.back().text] == type) ||
      scene_.layout.first_point[first] == scene_.layout.first_point[first + 1])
    return;
  const Rect node = scene_.node_rect(v);
  const Vec start = to_vec(scene_.layout.points[scene_.layout.first_point[first]]);
  const double size = kTypePoints * kPoint;
  const bool sideways = start.y > node.low.y + 1 && start.y < node.high.y - 1;
  const bool below = sideways || start.y > node.centre().y;
  // On the right, unless edges leave that way and none leaves to the left.
  bool left = false, right = false;
  for (const EdgeId e : graph.uses_of(v).first(std::min<std::size_t>(graph.uses_of(v).size(), 8))) {
    const std::uint32_t from = scene_.layout.first_point[e],
                        end = std::min(from + 5, scene_.layout.first_point[e + 1]);
    const double drift = from == end ? 0 : scene_.layout.points[end - 1].x - start.x;
    left |= drift < -size;
    right |= drift > size;
  }
  const double side = right && !left ? -1 : 1;
  const Vec at{sideways ? node.centre().x : start.x + side * size * (left && right ? 2.5 : 0.5),
               below ? node.high.y + 1.1 * size : node.low.y - 0.45 * size};
  note(shortened(type, 22), kTypePoints, at,
       sideways   ? Align::kCentre
       : side < 0 ? Align::kRight
                  : Align::kLeft,
       mix(styled_.theme.text, styled_.theme.background, 0.3), detail_.types);
}

void Painter::attr_notes(NodeId v) {
  const Graph& graph = scene_.graph;
  const Rect node = scene_.node_rect(v);
  const Color color = styled_.node_looks[detail_.band.node_look[v]].text;
  const double size = kAttrPoints * kPoint;
  const double spare = (node.height() - styled_.labels[detail_.band.node_label[v]].size.height) / 2;
  const auto room = static_cast<std::size_t>(node.width() / (0.56 * size)) + 1;
  if (spare > 1.2 * size) {
    std::string text;
    for (const Attr& attr : graph.attrs(graph.node_attrs[v]))
      if (text.size() < room)
        text.append(text.empty() ? "" : "  ")
            .append(graph.strings[attr.key])
            .append("=")
            .append(graph.strings[attr.value]);
    if (!text.empty())
      note(cut_short(text, room), kAttrPoints, {node.centre().x, node.high.y - 0.65 * size}, Align::kCentre,
           color, 0.8 * detail_.attrs);
    note(shortened(graph.strings[graph.name[v]], room), kAttrPoints,
         {node.centre().x, node.low.y + 1.4 * size}, Align::kCentre, color, 0.8 * detail_.attrs);
  }
  constexpr EdgeId kMostNumbered = 8;
  const EdgeId first = graph.first_operand[v], count = graph.first_operand[v + 1] - first;
  Vec previous{-1, -1};
  for (EdgeId i = 0; count > 1 && count <= kMostNumbered && i < count; ++i) {
    if (scene_.layout.first_point[first + i] == scene_.layout.first_point[first + i + 1]) continue;
    const Vec end = to_vec(scene_.layout.points[scene_.layout.first_point[first + i + 1] - 1]);
    if (end == previous) continue;
    previous = end;
    const double height = kOperandPoints * kPoint;
    note(std::to_string(i), kOperandPoints,
         end + Vec{0.7 * height, end.y < node.centre().y ? -0.3 * height : 1.05 * height}, Align::kLeft,
         styled_.theme.text, 0.8 * detail_.attrs);
  }
}

void Painter::node_notes(NodeId v) {
  if (scene_.graph.format == "dot" || !styled_.node_looks[detail_.band.node_look[v]].visible) return;
  if (detail_.types > 0) type_note(v);
  if (detail_.attrs > 0) attr_notes(v);
}

void Painter::group_body(const GroupBox& group) {
  const NodeLook& look = styled_.node_looks[styled_.group_look[group.group]];
  if (!look.visible) return;
  const Rect rect = camera_.to_screen(to_rect(group.box));
  const double radius = look.rounded ? 1.4 * kCornerRadius * camera_.scale : 0;
  canvas_.box(rect, std::min({radius, rect.width() / 2, rect.height() / 2}), look.fill,
              detail_.group_border(look));
}

void Painter::group_title(const GroupBox& group) {
  const NodeLook& look = styled_.node_looks[styled_.group_look[group.group]];
  if (!look.visible) return;
  label(styled_.group_label[group.group], place_title(scene_, group), look.text,
        {look.text, detail_.line_px(kPoint)});
}

void Painter::connector(const Connector& connector) {
  const EdgeLook& look = styled_.edge_looks[detail_.band.edge_look[connector.edge]];
  if (!look.visible) return;
  const Color ink = scene_.edge_color(connector.edge, look), ground = styled_.theme.background;
  const Rect rect = camera_.to_screen(to_rect(connector.box));
  const bool is_bus = connector.bus_count > 0;
  canvas_.box(rect, is_bus ? 0 : std::min(rect.width(), rect.height()) / 2,
              faded(connector.outgoing ? ink : mix(ink, ground, 0.88), opacity_),
              {faded(ink, opacity_), detail_.line_px(kPoint)});
  const std::string tag =
      is_bus ? std::to_string(connector.bus_count) + " values" : std::to_string(connector.tag);
  const double size =
      std::min(0.72 * rect.height(), 0.85 * rect.width() / (0.556 * static_cast<double>(tag.size())));
  const Color text =
      faded(connector.outgoing ? ground : styled_.theme.text, opacity_ * detail_.text_opacity(size));
  if (text.a > 0)
    canvas_.text(tag, kBoldFont, size, rect.centre() + Vec{0, 0.35 * size}, Align::kCentre, text);
}

void Painter::side_label(std::size_t index) {
  const SideLabel& side = styled_.side_labels[index];
  label(side.label, scene_.side_label_centres[index], side.color, {side.color, detail_.line_px(kPoint)});
}

void Painter::caption() {
  label(styled_.caption, scene_.caption_centre, styled_.caption_color,
        {styled_.caption_color, detail_.line_px(kPoint)});
}

bool Painter::take_path(EdgeId e) {
  const EdgeLook& look = styled_.edge_looks[detail_.band.edge_look[e]];
  for (Piece& piece : path_.pieces)
    for (Vec* point : {&piece.from, &piece.control1, &piece.control2, &piece.to})
      *point = camera_.to_screen(*point);
  for (Vec* point : {&path_.head.base, &path_.head.tip, &path_.tail.base, &path_.tail.tip})
    *point = camera_.to_screen(*point);
  path_pen_ = {faded(scene_.edge_color(e, look), opacity_), detail_.line_px(look.width),
               detail_.nearness < 1 ? Dash::kSolid : look.dash};
  path_look_ = &look;
  return look.visible;
}

bool Painter::trace(EdgeId e, bool with_shared) {
  path_.trace(scene_.layout, e, styled_.edge_looks[detail_.band.edge_look[e]]);
  if (!with_shared) {
    if (!path_.pieces.empty() && path_.pieces.back().shared) path_.head = {};
    std::erase_if(path_.pieces, [](const Piece& piece) { return piece.shared; });
  }
  return take_path(e);
}

void Painter::line() {
  if (path_.pieces.empty()) return;
  if (path_look_ == nullptr || path_look_->lines == 1) {
    if (path_pen_.draws()) canvas_.stroke(path_.pieces, path_pen_);
    return;
  }
  const auto side_of = [](Vec along) { return Vec{-along.y, along.x} * (1 / std::max(length(along), 1e-9)); };
  for (int i = 0; i < path_look_->lines; ++i) {
    const double offset = (i - (path_look_->lines - 1) / 2.0) * 1.6 * path_pen_.width;
    std::vector<Piece> pieces = path_.pieces;
    for (Piece& piece : pieces) {
      const Vec start = side_of(piece.at(0.01) - piece.from) * offset,
                end = side_of(piece.to - piece.at(0.99)) * offset;
      piece = {piece.from + start, piece.control1 + start, piece.control2 + end, piece.to + end, piece.step};
    }
    const Pen pen{i == 0 ? path_pen_.color : faded(path_look_->beside[i - 1], opacity_), path_pen_.width,
                  path_pen_.dash};
    if (pen.draws()) canvas_.stroke(pieces, pen);
  }
}

void Painter::arrow(bool at_head) {
  const ArrowPlace& place = at_head ? path_.head : path_.tail;
  for (int i = 0; i < place.arrows.count; ++i) {
    const Vec back = (place.base - place.tip) * (1.0 / place.arrows.count), tip = place.tip + back * i;
    const Arrow arrow = place.arrows.parts[i];
    const double opacity = detail_.arrow_opacity(length(back));
    const ArrowFigure figure = arrow_figure(arrow, tip + back, tip);
    const Color color = faded(path_pen_.color, opacity), fill = arrow.open ? Color{} : color;
    // A wide line would swallow a head that is only filled.
    const Pen pen = arrow.open || path_pen_.width > 0.2 * length(back) ? Pen{color, path_pen_.width} : Pen{};
    if (figure.stem || opacity < 1) canvas_.line(tip + back, tip, {path_pen_.color, path_pen_.width});
    if (figure.radius > 0)
      canvas_.ellipse(rect_around(figure.centre, {figure.radius, figure.radius}), fill, pen);
    if (!figure.corners.empty()) canvas_.polygon(figure.corners, fill, pen);
  }
}

void Painter::line_and_arrows() {
  line();
  arrow(true);
  arrow(false);
}

void Painter::strand(const Strand& strand) {
  EdgeLook look = styled_.edge_looks[detail_.band.edge_look[strand.edge]];
  if (detail_.arrow_opacity(look.arrow_length * camera_.scale) == 0) look.arrow_length = 0;
  path_.trace(scene_.layout, strand.edge, strand.first, strand.last, look);
  if (take_path(strand.edge)) line_and_arrows();
}

void Painter::traced_strand(const Strand& strand, Color color, double width_px) {
  path_.trace(scene_.layout, strand.edge, strand.first, strand.last,
              styled_.edge_looks[detail_.band.edge_look[strand.edge]]);
  if (!take_path(strand.edge)) return;
  path_look_ = nullptr;
  path_pen_ = {color, std::max(path_pen_.width, width_px)};
  line_and_arrows();
}

void Painter::edge_count(const EdgeCount& count) {
  const EdgeLook& look = styled_.edge_looks[detail_.band.edge_look[count.edge]];
  if (const double opacity = detail_.text_opacity(kCountPoints * kPoint * camera_.scale);
      look.visible && opacity > 0)
    note("×" + with_commas(count.count), kCountPoints, count.at, count.align, look.text, opacity);
}

void Painter::edge_label(EdgeId e) {
  const EdgeLook& look = styled_.edge_looks[detail_.band.edge_look[e]];
  if (look.visible && !scene_.layout.label_centre.empty())
    label(detail_.band.edge_label[e], to_vec(scene_.layout.label_centre[e]), look.text,
          {look.color, detail_.line_px(kPoint)});
}

}  // namespace opweave
