#include "render/output/xdot.h"

#include <algorithm>
#include <array>
#include <utility>

#include "render/output/names.h"
#include "render/output/text_buffer.h"

namespace opweave {

XdotAttrs::XdotAttrs(const Scene& scene, const PlacedAttrs& placed, TextMeasurer& measurer)
    : scene_(scene),
      placed_(placed),
      measurer_(measurer),
      detail_(scene, placed.camera().scale, 1),
      painter_(scene, placed.camera(), detail_, *this) {}

const std::vector<XdotAttr>& XdotAttrs::keep_as(std::string_view key) {
  has_flags_ = false;
  if (!ops_.empty()) attrs_.push_back({key, std::exchange(ops_, {})});
  return attrs_;
}

const std::vector<XdotAttr>& XdotAttrs::graph() {
  attrs_.clear();
  box({{0, 0}, placed_.camera().size_px}, 0, scene_.styled.theme.background, {});
  keep_as("_draw_");
  painter_.caption();
  return keep_as("_ldraw_");
}

const std::vector<XdotAttr>& XdotAttrs::group(GroupId g) {
  attrs_.clear();
  for (const std::int32_t id : placed_.boxes_of(g)) painter_.group_body(scene_.layout.group_boxes[id]);
  keep_as("_draw_");
  for (const std::int32_t id : placed_.boxes_of(g)) painter_.group_title(scene_.layout.group_boxes[id]);
  return keep_as("_ldraw_");
}

const std::vector<XdotAttr>& XdotAttrs::node(NodeId v) {
  attrs_.clear();
  painter_.node_body(v);
  keep_as("_draw_");
  painter_.node_label(v);
  return keep_as("_ldraw_");
}

const std::vector<XdotAttr>& XdotAttrs::edge(EdgeId e) {
  attrs_.clear();
  if (!painter_.trace(e, true)) return attrs_;
  painter_.line();
  keep_as("_draw_");
  painter_.arrow(false);
  keep_as("_tdraw_");
  painter_.arrow(true);
  keep_as("_hdraw_");
  painter_.edge_label(e);
  const auto count = std::ranges::lower_bound(scene_.edge_counts, e, {}, &EdgeCount::edge);
  if (count != scene_.edge_counts.end() && count->edge == e) painter_.edge_count(*count);
  return keep_as("_ldraw_");
}

void XdotAttrs::box(const Rect& rect, double /*radius*/, Color fill, const Pen& pen) {
  polygon(std::array{rect.low, Vec{rect.high.x, rect.low.y}, rect.high, Vec{rect.low.x, rect.high.y}}, fill,
          pen);
}

void XdotAttrs::ellipse(const Rect& rect, Color fill, const Pen& pen) {
  set_inks(fill, pen);
  ops_.push_back({fill.a > 0 ? 'E' : 'e', {flipped(rect.centre()), {rect.width() / 2, rect.height() / 2}}});
}

void XdotAttrs::polygon(std::span<const Vec> corners, Color fill, const Pen& pen) {
  set_inks(fill, pen);
  ops_.push_back({fill.a > 0 ? 'P' : 'p'});
  for (const Vec corner : corners) ops_.back().points.push_back(flipped(corner));
}

void XdotAttrs::stroke(std::span<const Piece> pieces, const Pen& pen) {
  set_inks({}, pen);
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    if (pieces[at].step == kJump) continue;
    ops_.push_back({'b', {flipped(pieces[at].from)}});
    for (; at < pieces.size() && pieces[at].step != kJump; ++at)
      for (const Vec next : {pieces[at].control1, pieces[at].control2, pieces[at].to})
        ops_.back().points.push_back(flipped(next));
  }
}

void XdotAttrs::text(std::string_view text, const Font& font, double size, Vec at, Align align, Color color) {
  ops_.push_back({'F', {}, font.family, size});
  // Flags hold until the next are given.
  if (font.bold || font.italic || has_flags_)
    ops_.push_back({'t', {}, {}, (font.bold ? 1.0 : 0) + (font.italic ? 2 : 0)});
  has_flags_ = font.bold || font.italic;
  ops_.push_back({'c', {}, to_hex(color)});
  ops_.push_back({'T', {flipped(at)}, std::string(text), measurer_.width_em(text, font) * size, align});
}

void XdotAttrs::set_inks(Color fill, const Pen& pen) {
  if (pen.dash != Dash::kSolid) ops_.push_back({'S', {}, std::string(dash_name(pen.dash))});
  if (pen.draws() && std::abs(pen.width - 1) > 1e-3)
    ops_.push_back({'S', {}, "setlinewidth(" + std::to_string(pen.width) + ")"});
  ops_.push_back({'c', {}, to_hex(pen.draws() ? pen.color : fill)});
  if (fill.a > 0) ops_.push_back({'C', {}, to_hex(fill)});
}

std::string xdot_text(const std::vector<XdotOp>& ops) {
  std::string text;
  const auto add = [&](double number) { append_decimal(text += ' ', number); };
  const auto is_one_of = [](char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  for (const XdotOp& op : ops) {
    text += op.letter;
    if (is_one_of(op.letter, "Ppb")) add(static_cast<double>(op.points.size()));
    for (const Vec point : op.points) add(point.x), add(point.y);
    if (op.letter == 'T') add(static_cast<int>(op.align) - 1);
    if (is_one_of(op.letter, "TFt")) add(op.number);
    if (is_one_of(op.letter, "TFScC")) {
      // As in Graphviz, the bytes are counted before backslashes are doubled.
      text.append(" ").append(std::to_string(op.text.size())).append(" -");
      for (const char c : op.text) text.append(c == '\\' ? 2 : 1, c == '\n' || c == '\r' ? ' ' : c);
    }
    text += ' ';
  }
  return text;
}

}  // namespace opweave
