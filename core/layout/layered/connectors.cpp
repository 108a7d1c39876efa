// Connectors for the edges that leave their column, or would crowd it. The edges of one value share the
// connector by their tail, and those into a gathering op the one by their head. At the other end, edges whose
// nodes lie close together share one too, and reach it along a trunk.
#include <algorithm>
#include <span>
#include <tuple>

#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {
namespace {

constexpr Length kConnectorGap = 60;
// Ends further apart than this many layers get a connector each.
constexpr int kLongestTrunkGap = 40;
// An op with more results than this, such as a split into time steps, sends them all through one connector.
constexpr int kMostTags = 12;

// An edge that is cut. `column`, `half` and `layer` are those of its far end.
struct CutEdge {
  NodeId anchor;  // The node that the edges sharing a tag have in common.
  // The anchor is the edge's head.
  bool gathered;
  int tag_edge_class;  // Its edge class, unless the anchor has too many for a connector each.
  int edge_class;
  int column;
  Half half;
  int step;  // From there towards the anchor: 1 if that is down, and -1 if up.
  int layer;
  EdgeId edge;
  NodeId far;

  [[nodiscard]] auto tag() const { return std::tuple{anchor, gathered, tag_edge_class}; }
  [[nodiscard]] auto key() const { return std::tuple{gathered, edge_class, column, half, step, layer, edge}; }
};

// The span from which an edge that passes a crowded layer is cut although it stays in its column. A layer is
// crowded if more than kMostLanes such edges pass it, not counting those of hubs, which share trunks.
constexpr int kLongSpan = 14, kMostLanes = 12, kHubDegree = 8;

Array<EdgeId> select_cut_edges(const LayoutInput& input, const Degrees& degrees, const SparseGraph& sparse) {
  const std::vector<int> column = sparse.column_of_layer();
  const auto layers = [&](EdgeId e) -> std::pair<int, int> {
    const int a = sparse.layer_of(input.tail[e]), b = sparse.layer_of(input.head[e]);
    return {std::min(a, b), std::max(a, b)};
  };
  const auto is_long = [&](EdgeId e) {
    const auto [upper, lower] = layers(e);
    return lower - upper >= kLongSpan && column[upper] == column[lower] &&
           degrees.out[input.tail[e]] <= kHubDegree && degrees.in[input.head[e]] <= kHubDegree;
  };
  Coverage<> lanes(sparse.layer_count);
  for_each_index(count_of(input.tail), [&](EdgeId e) {
    if (is_long(e)) lanes.add(layers(e).first + 1, layers(e).second);
  });
  const std::vector<int> passing = lanes.totals();
  std::vector<int> crowded_above(passing.size());
  for (std::size_t l = 1; l < passing.size(); ++l)
    crowded_above[l] = crowded_above[l - 1] + (passing[l - 1] > kMostLanes);
  return select(count_of(input.tail), [&](EdgeId e) {
    const auto [upper, lower] = layers(e);
    return column[upper] != column[lower] || (crowded_above[lower] > crowded_above[upper] && is_long(e));
  });
}

Array<CutEdge> find_cut_edges(const LayoutInput& input, const Degrees& degrees, const SparseGraph& sparse) {
  const int nodes = count_of(input.size);
  const std::vector<int> column = sparse.column_of_layer();
  Array<int> out = filled(nodes, 0), in = filled(nodes, 0);
  const Array<EdgeId> leaving = select_cut_edges(input, degrees, sparse);
  for (const EdgeId e : leaving) ++out[input.tail[e]], ++in[input.head[e]];
  const Array<CutEdge> unsorted = tabulate(count_of(leaving), [&](int i) {
    const EdgeId e = leaving[i];
    const bool gathered = gathers(out[input.tail[e]], in[input.head[e]]);
    const NodeId anchor = gathered ? input.head[e] : input.tail[e],
                 far = gathered ? input.tail[e] : input.head[e];
    // An edge with a port at the anchor shares nothing.
    const std::vector<Port>& ports = gathered ? input.head_port : input.tail_port;
    const int edge_class = !ports.empty() && ports[e].present ? -1 - e : departure_terminal(input, e);
    const int layer = sparse.layer_of(far);
    return CutEdge{.anchor = anchor,
                   .gathered = gathered,
                   .tag_edge_class = edge_class,
                   .edge_class = edge_class,
                   .column = column[layer],
                   .half = sparse.segments[far].half,
                   .step = layer < sparse.layer_of(anchor) ? 1 : -1,
                   .layer = layer,
                   .edge = e,
                   .far = far};
  });
  const Buckets by_anchor(nodes, count_of(unsorted), [&](int i) { return unsorted[i].anchor; });
  Array<CutEdge> cut_edges =
      tabulate(count_of(unsorted), [&](int i) { return unsorted[by_anchor.members()[i]]; });
  for_each_index(
      nodes,
      [&](NodeId anchor) {
        const std::span own(cut_edges.data() + by_anchor.first(anchor), by_anchor[anchor].size());
        if (own.size() < 2) return;
        if (!std::ranges::is_sorted(own, {}, &CutEdge::key)) std::ranges::stable_sort(own, {}, &CutEdge::key);
        int edge_classes = 1;
        for (std::size_t i = 1; i < own.size(); ++i)
          edge_classes += own[i].edge_class != own[i - 1].edge_class;
        for (std::size_t i = 0; i < own.size() && edge_classes > kMostTags; ++i)
          own[i].tag_edge_class = std::min(own[i].edge_class, 0);
      },
      kGrain / 4);
  return cut_edges;
}

}  // namespace

Array<Detour> add_connectors(const LayoutInput& input, const Degrees& degrees, SparseGraph& sparse) {
  const Array<CutEdge> cut_edges = find_cut_edges(input, degrees, sparse);
  if (cut_edges.empty()) return {};
  const Nesting nesting = sparse.nesting();
  const Size size = upright(kConnectorSize, input.direction);
  const Length room = (size.width + std::min(input.node_gap, kConnectorGap) + 1) / 2;
  int tag = 0;
  const auto add = [&](const CutEdge& cut_edge, bool outgoing, int layer, int box, Half half) {
    sparse.connectors.push_back(
        {.box = {}, .node = cut_edge.anchor, .edge = cut_edge.edge, .tag = tag, .outgoing = outgoing});
    sparse.segments.push_back({.first_layer = layer,
                               .last_layer = layer,
                               .left = room,
                               .right = room,
                               .size = size,
                               .box = sparse.box_reaching(box, layer),
                               .kind = SegmentKind::kConnector,
                               .half = half});
    return count_of(sparse.segments) - 1;
  };

  Array<Detour> detours = filled(input.tail.size(), Detour{});
  int near = kNone;
  for (std::size_t first = 0, end = 0; first < cut_edges.size(); first = end) {
    const CutEdge& lead = cut_edges[first];
    if (first == 0 || cut_edges[first - 1].tag() != lead.tag()) {
      ++tag;
      const Segment anchor = sparse.segments[lead.anchor];

      near = add(lead, !lead.gathered, anchor.first_layer - lead.step, anchor.box, anchor.half);
      sparse.legs.push_back(
          lead.gathered
              ? Leg{.segment = {near, lead.anchor}, .edge = lead.edge, .terminal = {0, kOwnTerminal}}
              : Leg{.segment = {lead.anchor, near},
                    .edge = lead.edge,
                    .terminal = {departure_terminal(input, lead.edge), 1}});
    }
    int box = sparse.segments[lead.far].box;
    bool any_label = false;
    for (end = first; end < cut_edges.size(); ++end) {
      const CutEdge& next = cut_edges[end];
      if (next.tag() != lead.tag() || next.edge_class != lead.edge_class || next.column != lead.column ||
          next.half != lead.half || next.step != lead.step)
        break;
      if (end > first && next.layer - cut_edges[end - 1].layer > kLongestTrunkGap) break;
      box = nesting.meet(box, sparse.segments[next.far].box).common;
      any_label |= has_label(input, next.edge);
    }
    const int step = lead.step * (any_label ? 2 : 1);
    const int far =
        add(lead, lead.gathered, cut_edges[step < 0 ? first : end - 1].layer + step, box, lead.half);
    for (const CutEdge& cut_edge : std::span(cut_edges).subspan(first, end - first))
      detours[cut_edge.edge] = {.out = lead.gathered ? far : near,
                                .in = lead.gathered ? near : far,
                                .shared_leg = count_of(sparse.legs) - 1};
  }
  return detours;
}

}  // namespace opweave::layered
