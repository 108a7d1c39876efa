#include "core/dot/layout_attrs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/dot/attrs.h"

namespace opweave {
namespace {

// Narrows `area` to one of its compass points, if `word` names one.
bool narrow_to_compass(std::string_view word, Box& area) {
  constexpr std::array<std::string_view, 8> kPoints{"n", "ne", "e", "se", "s", "sw", "w", "nw"};
  if (std::find(kPoints.begin(), kPoints.end(), word) == kPoints.end()) return false;
  const Point point{word.ends_with('e')   ? area.high.x
                    : word.ends_with('w') ? area.low.x
                                          : (area.low.x + area.high.x) / 2,
                    word[0] == 's'   ? area.high.y
                    : word[0] == 'n' ? area.low.y
                                     : (area.low.y + area.high.y) / 2};
  area = {point, point};
  return true;
}

// An edge that came straight at a field behind others would strike out their text. It goes to a side of the
// field that is on the label's rim, or else along the field's own border.
Box clear_of_text(Box field, Size label, Direction direction, bool is_head) {
  constexpr Length kOnRim = 80, kBesideBorder = 45;
  const bool upright = direction == Direction::kDown || direction == Direction::kUp;
  const auto along = upright ? &Point::y : &Point::x, across = upright ? &Point::x : &Point::y;
  const Point rim{label.width / 2 - kOnRim, label.height / 2 - kOnRim};
  const bool faces_low = is_head == (direction == Direction::kDown || direction == Direction::kRight);
  const bool at_low = field.low.*along <= -(rim.*along), at_high = field.high.*along >= rim.*along;
  if (faces_low ? at_low : at_high) return field;
  Point point{(field.low.x + field.high.x) / 2, (field.low.y + field.high.y) / 2};
  if (field.high.*across >= rim.*across) {
    point.*across = field.high.*across;
  } else if (field.low.*across <= -(rim.*across)) {
    point.*across = field.low.*across;
  } else if (at_low || at_high) {
    point.*along = at_low ? field.low.*along : field.high.*along;
  } else {
    field.high.*across = field.low.*across = std::min(field.low.*across + kBesideBorder, point.*across);
    return field;
  }
  // The layout itself takes an edge round to a field that spans a whole side.
  return field.low.*across <= -(rim.*across) && field.high.*across >= rim.*across ? field : Box{point, point};
}

// `text` is `field`, `compass` or `field:compass`.
Port find_port(std::string_view text, const Styled& styled, NodeId v, Direction direction, bool is_head) {
  const Size size = styled.size[v];
  const Label& label = styled.labels[styled.bands.back().node_label[v]];
  Port port{false, {{-size.width / 2, -size.height / 2}, {size.width / 2, size.height / 2}}};
  const std::size_t colon = text.rfind(':');
  for (const Field& field : label.fields) {
    if (styled.strings[field.port] == text)
      return {true, clear_of_text(field.box, label.size, direction, is_head)};
    if (styled.strings[field.port] == text.substr(0, colon)) port = {true, field.box};
  }
  if (!narrow_to_compass(text.substr(colon + 1), port.area)) return port.present ? port : Port{};
  const Shape& shape = styled.shapes[styled.node_looks[styled.bands.back().node_look[v]].shape];
  if (Point& corner = port.area.low;
      !port.present && shape.figure == Figure::kEllipse && corner.x != 0 && corner.y != 0)
    port.area.high = corner = {static_cast<Length>(corner.x / std::numbers::sqrt2),
                               static_cast<Length>(corner.y / std::numbers::sqrt2)};
  return {true, port.area};
}

template <class Value>
void set_optional(std::vector<Value>& column, std::size_t size, Value usual, std::size_t at, Value value) {
  if (column.empty()) column.assign(size, usual);
  column[at] = value;
}

void read_edge_attrs(const Graph& graph, const Styled& styled, LayoutInput& input) {
  const std::size_t count = graph.tail.size();
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    if (graph.edge_attrs[e] == 0) continue;
    const DotAttrs attrs(graph, graph.edge_attrs[e]);
    if (const auto weight = attrs.number("weight", 0, 10000))
      set_optional(input.weight, count, 1, e, static_cast<std::int32_t>(std::ceil(*weight)));
    if (const auto length = attrs.number("minlen", 0, 1000))
      set_optional(input.min_length, count, 1, e, static_cast<std::int32_t>(*length));
    if (attrs.flag("constraint") == false) set_optional<std::uint8_t>(input.constraint, count, 1, e, 0);
    if (const std::string_view port = attrs.text("tailport"); !port.empty())
      set_optional(input.tail_port, count, {}, e,
                   find_port(port, styled, graph.tail[e], input.direction, false));
    if (const std::string_view port = attrs.text("headport"); !port.empty())
      set_optional(input.head_port, count, {}, e,
                   find_port(port, styled, graph.head[e], input.direction, true));
  }
}

void read_ordering(const Graph& graph, LayoutInput& input) {
  if (graph.strings.find("ordering") == kEmptyString) return;
  const std::string_view everywhere = graph.attr(graph.graph_attrs, "ordering");
  for (NodeId v = 0; v < graph.node_count(); ++v) {
    const std::string_view word =
        everywhere.empty() ? graph.attr(graph.node_attrs[v], "ordering") : everywhere;
    if (word == "out" || word == "in")
      set_optional<std::uint8_t>(input.ordering, graph.op.size(), 0, v, word == "out" ? kOrderOut : kOrderIn);
  }
}

void read_rank_sets(const Graph& graph, LayoutInput& input) {
  constexpr std::array<std::string_view, 5> kKinds{"same", "min", "source", "max", "sink"};
  for (const NodeSet& set : graph.node_sets) {
    const auto kind = std::find(kKinds.begin(), kKinds.end(), graph.attr(set.attrs, "rank"));
    if (kind != kKinds.end() && !set.nodes.empty())
      input.rank_sets.push_back({static_cast<RankKind>(kind - kKinds.begin()), set.nodes});
  }
}

void read_graph_attrs(const Graph& graph, LayoutInput& input) {
  const DotAttrs attrs(graph, graph.graph_attrs);
  input.direction = read_direction(graph);
  if (const auto gap = attrs.number("nodesep", 0.02, 100))
    input.node_gap = static_cast<Length>(std::lround(*gap * kInch));
  if (const auto gap = attrs.number("ranksep", 0.02, 100))
    input.layer_gap = static_cast<Length>(std::lround(*gap * kInch));
  const std::string_view splines = attrs.text("splines");
  if (splines == "ortho") input.edge_shape = EdgeShape::kOrthogonal;
  if (splines == "polyline") input.edge_shape = EdgeShape::kPolyline;
  if (splines == "line" || attrs.flag("splines") == false) input.edge_shape = EdgeShape::kStraight;
}

}  // namespace

void read_layout_attrs(const Graph& graph, const Styled& styled, LayoutInput& input) {
  read_graph_attrs(graph, input);
  read_edge_attrs(graph, styled, input);
  if (graph.format != "dot") return;
  input.titles_on_left = input.stack_groups = false;
  input.sequence = graph.edge_sequence;
  read_ordering(graph, input);
  read_rank_sets(graph, input);
}

std::optional<Method> method_of_layout_attr(const Graph& graph) {
  const std::string_view engine = graph.attr(graph.graph_attrs, "layout");
  if (graph.format != "dot" || engine.empty()) return std::nullopt;
  return method_of_engine(engine);
}

bool moves_nodes(std::string_view graph_attr) {
  constexpr std::array<std::string_view, 9> kKeys{"compound", "layout",  "nodesep", "ordering", "overlap",
                                                  "rankdir",  "ranksep", "ratio",   "splines"};
  return std::ranges::find(kKeys, graph_attr) != kKeys.end();
}

}  // namespace opweave
