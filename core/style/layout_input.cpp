#include "core/style/layout_input.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/style/dot_attrs.h"
#include "core/style/shapes.h"

namespace opweave {
namespace {

Size larger(Size a, Size b) { return {std::max(a.width, b.width), std::max(a.height, b.height)}; }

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

// `text` is `field`, `compass` or `field:compass`.
Port find_port(std::string_view text, const Styled& styled, NodeId v) {
  const Size size = styled.size[v];
  Port port{false, {{-size.width / 2, -size.height / 2}, {size.width / 2, size.height / 2}}};
  const std::size_t colon = text.rfind(':');
  for (const Field& field : styled.labels[styled.bands.back().node_label[v]].fields) {
    if (styled.strings[field.port] == text) return {true, field.box};
    if (styled.strings[field.port] == text.substr(0, colon)) port = {true, field.box};
  }
  port.present |= narrow_to_compass(text.substr(colon + 1), port.area);
  return port.present ? port : Port{};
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
      set_optional(input.tail_port, count, {}, e, find_port(port, styled, graph.tail[e]));
    if (const std::string_view port = attrs.text("headport"); !port.empty())
      set_optional(input.head_port, count, {}, e, find_port(port, styled, graph.head[e]));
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
  if (!input.ordering.empty()) input.sequence = graph.edge_sequence;
}

void read_rank_sets(const Graph& graph, LayoutInput& input) {
  constexpr std::array<std::string_view, 5> kKinds{"same", "min", "source", "max", "sink"};
  for (const NodeSet& set : graph.node_sets) {
    const auto* kind = std::find(kKinds.begin(), kKinds.end(), graph.attr(set.attrs, "rank"));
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

LayoutInput make_layout_input(const Graph& graph, const Styled& styled) {
  LayoutInput input;
  const ZoomBand& nearest = styled.bands.back();
  input.size = styled.size;
  std::vector<Outline> outline_of_look;
  for (const NodeLook& look : styled.node_looks)
    outline_of_look.push_back(outline_of(styled.shapes[look.shape]));
  for (NodeId v = 0; v < graph.node_count(); ++v)
    if (const Outline outline = outline_of_look[nearest.node_look[v]]; outline != Outline::kBox)
      set_optional(input.outline, graph.op.size(), Outline::kBox, v, outline);

  input.tail = graph.tail;
  input.head = graph.head;
  for (EdgeId e = 0; e < graph.edge_count(); ++e) {
    const auto trunk = static_cast<std::int32_t>(
        (graph.result[e] * styled.edge_looks.size() + nearest.edge_look[e]) & 0x7fffffff);
    if (trunk != 0) set_optional(input.trunk_class, graph.tail.size(), 0, e, trunk);
    Size label;
    for (const ZoomBand& band : styled.bands) label = larger(label, styled.labels[band.edge_label[e]].size);
    if (label.height > 0) set_optional(input.label_size, graph.tail.size(), {}, e, label);
  }

  if (graph.group_count() > 0) input.group = graph.group;
  input.group_parent = graph.group_parent;
  for (const LabelId title : styled.group_label) input.group_title.push_back(styled.labels[title].size);
  read_graph_attrs(graph, input);
  input.titles_on_left = graph.format != "dot";
  read_edge_attrs(graph, styled, input);
  if (graph.format == "dot") {
    input.stack_groups = false;
    read_ordering(graph, input);
    read_rank_sets(graph, input);
  }
  return input;
}

bool fits_layout(const Styled& styled, const std::vector<Size>& size, const Layout& layout) {
  constexpr Length kSqueeze = kInch / 50;
  const auto fits = [](Size wanted, Size given) {
    return wanted.width <= given.width + kSqueeze && wanted.height <= given.height + kSqueeze;
  };
  const auto has_labels = [](const ZoomBand& band) {
    return std::ranges::any_of(band.edge_label, [](LabelId id) { return id != 0; });
  };
  return std::ranges::equal(styled.size, size, fits) &&
         (!layout.label_centre.empty() || std::ranges::none_of(styled.bands, has_labels));
}

}  // namespace opweave
