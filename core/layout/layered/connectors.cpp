// Connectors for the edges that leave their column. The edges of one value share the connector by their
// tail, and those into a gathering op the one by their head. At the other end, edges whose nodes lie
// close together share one too, and reach it along a trunk.
#include <algorithm>
#include <span>
#include <tuple>

#include "core/layout/layered/chart.h"

namespace opweave::layered {
namespace {

constexpr Size kConnectorSize{600, 220};
// Ends further apart than this many layers get a connector each.
constexpr int kLongestTrunkGap = 40;
// An op with more results than this, such as a split into time steps, sends them all through one connector.
constexpr int kMostTags = 12;

struct Crossing {
  NodeId anchor;  // The node that the edges sharing a tag have in common.
  bool gathered;
  int tag_look;  // Its look, unless the anchor has too many for a connector each.
  int look;
  int column;
  Side side;
  int layer;
  EdgeId edge;
  NodeId far;

  [[nodiscard]] auto tag() const { return std::tuple{anchor, gathered, tag_look}; }
  [[nodiscard]] auto key() const { return std::tuple{gathered, look, column, side, layer, edge}; }
};

Array<Crossing> find_crossings(const LayoutInput& input, const Chart& chart) {
  const int nodes = count_of(input.size);
  const std::vector<int> column = chart.column_of_layer();
  const Array<int> column_of = tabulate(nodes, [&](NodeId v) { return column[chart.layer_of(v)]; });
  Array<int> out = filled(nodes, 0), in = filled(nodes, 0);
  const Array<EdgeId> leaving = select(
      count_of(input.tail), [&](EdgeId e) { return column_of[input.tail[e]] != column_of[input.head[e]]; });
  for (const EdgeId e : leaving) ++out[input.tail[e]], ++in[input.head[e]];
  const Array<Crossing> unsorted = tabulate(count_of(leaving), [&](int i) {
    const EdgeId e = leaving[i];
    const bool gathered = gathers(out[input.tail[e]], in[input.head[e]]);
    const NodeId anchor = gathered ? input.head[e] : input.tail[e],
                 far = gathered ? input.tail[e] : input.head[e];
    // An edge with a port at the anchor shares nothing.
    const std::vector<Port>& ports = gathered ? input.head_port : input.tail_port;
    const int look = !ports.empty() && ports[e].present ? -1 - e : departure_pin(input, e);
    const int layer = chart.layer_of(far);
    return Crossing{anchor, gathered, look, look, column[layer], chart.blocks[far].side, layer, e, far};
  });
  const Buckets by_anchor(nodes, count_of(unsorted), [&](int i) { return unsorted[i].anchor; });
  Array<Crossing> crossings =
      tabulate(count_of(unsorted), [&](int i) { return unsorted[by_anchor.members()[i]]; });
  for_each_index(
      nodes,
      [&](NodeId anchor) {
        const std::span own(crossings.data() + by_anchor.first(anchor), by_anchor[anchor].size());
        if (own.size() < 2) return;
        if (!std::ranges::is_sorted(own, {}, &Crossing::key))
          std::ranges::stable_sort(own, {}, &Crossing::key);
        int looks = 1;
        for (std::size_t i = 1; i < own.size(); ++i) looks += own[i].look != own[i - 1].look;
        for (std::size_t i = 0; i < own.size() && looks > kMostTags; ++i)
          own[i].tag_look = std::min(own[i].look, 0);
      },
      kGrain / 4);
  return crossings;
}

// From a node's layer towards its outgoing or incoming connector: with the flow, or against it.
int step_to_connector(Side side, bool outgoing) { return (side == Side::kRight) == outgoing ? -1 : 1; }

}  // namespace

Array<Detour> add_connectors(const LayoutInput& input, Chart& chart) {
  chart.first_connector = count_of(chart.blocks);
  if (chart.column_count() < 2) return {};
  const Array<Crossing> crossings = find_crossings(input, chart);
  const Nesting nesting = chart.nesting();
  const Size size = upright(kConnectorSize, input.direction);
  const Length room = (size.width + input.node_gap + 1) / 2;
  int tag = 0;
  const auto add = [&](const Crossing& crossing, bool outgoing, int layer, int box, Side side) {
    chart.connectors.push_back({{}, crossing.anchor, crossing.edge, tag, outgoing});
    chart.blocks.push_back(
        {layer, layer, room, room, size, chart.box_reaching(box, layer), Part::kConnector, side});
    return count_of(chart.blocks) - 1;
  };

  Array<Detour> detours = filled(input.tail.size(), Detour{});
  int near = kNone;
  for (std::size_t first = 0, end = 0; first < crossings.size(); first = end) {
    const Crossing& lead = crossings[first];
    if (first == 0 || crossings[first - 1].tag() != lead.tag()) {
      ++tag;
      const Block anchor = chart.blocks[lead.anchor];
      near = add(lead, !lead.gathered, anchor.first_layer + step_to_connector(anchor.side, !lead.gathered),
                 anchor.box, anchor.side);
      chart.legs.push_back(lead.gathered
                               ? Leg{{near, lead.anchor}, lead.edge, {0, kOwnPin}}
                               : Leg{{lead.anchor, near}, lead.edge, {departure_pin(input, lead.edge), 1}});
    }
    int box = chart.blocks[lead.far].box;
    bool any_label = false;
    for (end = first; end < crossings.size(); ++end) {
      const Crossing& next = crossings[end];
      if (next.tag() != lead.tag() || next.look != lead.look || next.column != lead.column ||
          next.side != lead.side)
        break;
      if (end > first && next.layer - crossings[end - 1].layer > kLongestTrunkGap) break;
      box = nesting.meet(box, chart.blocks[next.far].box).common;
      any_label |= has_label(input, next.edge);
    }
    const int step = step_to_connector(lead.side, lead.gathered) * (any_label ? 2 : 1);
    const int far =
        add(lead, lead.gathered, crossings[step < 0 ? first : end - 1].layer + step, box, lead.side);
    for (const Crossing& crossing : std::span(crossings).subspan(first, end - first))
      detours[crossing.edge] = {lead.gathered ? far : near, lead.gathered ? near : far,
                                count_of(chart.legs) - 1};
  }
  return detours;
}

}  // namespace opweave::layered
