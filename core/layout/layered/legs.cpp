// Splits edges into legs at their labels and connectors, and settles where each leg meets its nodes.
#include <algorithm>
#include <cstdlib>
#include <unordered_set>

#include "core/layout/layered/chart.h"

namespace opweave::layered {
namespace {

constexpr Length kLoopStep = 250, kHook = 100;
// Arrivals closer together than this merge into one.
constexpr Length kArrowRoom = 100;
// So do this many parameters beside an op's main input, as those of a batch normalisation.
constexpr int kParametersInARow = 3;

Point upright_offset(Point p, Direction direction) {
  switch (direction) {
    case Direction::kUp:
      return {p.x, -p.y};
    case Direction::kRight:
      return {p.y, p.x};
    case Direction::kLeft:
      return {p.y, -p.x};
    default:
      return p;
  }
}

// `way` is 1 if the leg leaves the node downwards, and -1 if upwards.
Berth make_berth(const Port& port, Size node, Direction direction, int way) {
  const Point a = upright_offset(port.area.low, direction), b = upright_offset(port.area.high, direction);
  const auto [left, right] = std::minmax(a.x, b.x);
  const Point middle{(a.x + b.x) / 2, (a.y + b.y) / 2};
  const Length facing = std::max(way * a.y, way * b.y), half = node.width / 2;
  constexpr Length kNear = 80;
  const bool is_point = a == b;
  if (facing >= node.height / 2 - kNear || (is_point && facing > 0))
    return {{middle.x, way * facing}, middle.x};
  const int side = middle.x < 0 ? -1 : 1;
  if (right >= half - kNear || left <= kNear - half || (is_point && middle.x != 0)) {
    const bool on_left = is_point ? side < 0 : right < half - kNear;
    return {{on_left ? left : right, middle.y}, on_left ? -half - kHook : half + kHook, Berth::kFromSide};
  }
  if (is_point && facing < 0) return {middle, side * (half + kHook), Berth::kRoundTheBack};
  return {{middle.x, way * facing}, middle.x};
}

class LegMaker {
 public:
  LegMaker(const LayoutInput& input, Chart& chart)
      : input_(input), chart_(chart), nesting_(chart.nesting()) {}

  void add_edge(EdgeId e, const Detour& detour) {
    const NodeId tail = input_.tail[e], head = input_.head[e];
    if (tail == head) {
      add_loop(e);
    } else if (detour.out == kNone) {
      add_stretch(e, tail, head);
    } else if (chart_.legs[detour.shared_leg].block[0] == tail) {
      chart_.itinerary.push_back(detour.shared_leg);
      add_stretch(e, detour.in, head);
    } else {
      add_stretch(e, tail, detour.out);
      chart_.itinerary.push_back(detour.shared_leg);
    }
    chart_.first_leg.push_back(count_of(chart_.itinerary));
  }

  // Ports and ordered edges get pins of their own; a crowd of arrivals gets one for all.
  void settle_pins() {
    std::vector<int> arrivals(chart_.blocks.size()), departures(arrivals), parameters(arrivals);
    for (const Leg& leg : chart_.legs) ++departures[leg.block[0]], ++arrivals[leg.block[1]];
    const auto is_parameter = [&](int block) { return arrivals[block] == 0 && departures[block] == 1; };
    for (const Leg& leg : chart_.legs) parameters[leg.block[1]] += is_parameter(leg.block[0]);
    for (Leg& leg : chart_.legs) {
      if (leg.block[0] == leg.block[1]) continue;
      const Block& head = chart_.blocks[leg.block[1]];
      const int beside = parameters[leg.block[1]];
      const bool in_a_row =
          is_parameter(leg.block[0]) && beside >= kParametersInARow && beside < arrivals[leg.block[1]];
      if (head.part == Part::kConnector || in_a_row ||
          arrivals[leg.block[1]] > std::max(6, head.size.width / kArrowRoom * 2 / 3))
        leg.pin[1] = arrival_pin(input_, leg.edge);
      for (const int end : {0, 1})
        if (leg.block[end] < count_of(input_.size)) settle_node_end(leg, end);
    }
  }

 private:
  Leg& add_leg(EdgeId e, int from, int to) {
    chart_.itinerary.push_back(count_of(chart_.legs));
    return chart_.legs.emplace_back(Leg{{from, to}, e, {departure_pin(input_, e), kOwnPin}});
  }

  [[nodiscard]] Size label_size(EdgeId e) const {
    return has_label(input_, e) ? upright(input_.label_size[e], input_.direction) : Size{};
  }

  void add_loop(EdgeId e) {
    Block& node = chart_.blocks[input_.tail[e]];
    add_leg(e, input_.tail[e], input_.tail[e]).offset = node.right - node.left + kLoopStep;
    node.right += kLoopStep + label_size(e).width + (has_label(input_, e) ? kLabelGap : 0);
  }

  void add_stretch(EdgeId e, int from, int to) {
    const int from_layer = chart_.layer_of(from), to_layer = chart_.layer_of(to);
    const bool flat = from_layer == to_layer, labelled = has_label(input_, e);
    if (!flat && !labelled) {
      add_leg(e, from, to);
      return;
    }
    const int layer =
        flat ? from_layer + 1 : label_layer(std::min(from_layer, to_layer), std::max(from_layer, to_layer));
    const int box =
        chart_.box_reaching(nesting_.meet(chart_.blocks[from].box, chart_.blocks[to].box).common, layer);
    const Side side =
        chart_.blocks[from].side == chart_.blocks[to].side ? chart_.blocks[from].side : Side::kEither;
    const Size size = label_size(e);
    const int block = count_of(chart_.blocks);
    if (labelled) chart_.label_block[e] = block;
    if (flat) {
      const Length room = labelled ? size.width / 2 + kLabelGap : 0;
      chart_.blocks.push_back({layer, layer, room, room, size, box, Part::kTurn, side});
      Leg& leg = add_leg(e, from, to);
      leg.lane = block;
      const auto pair = static_cast<std::uint64_t>(std::min(from, to)) << 32U | std::max(from, to);
      leg.may_go_straight = !labelled && flat_pairs_.insert(pair).second;
    } else {
      chart_.blocks.push_back(
          {layer, layer, kLabelGap, size.width + 2 * kLabelGap, size, box, Part::kLabel, side});
      add_leg(e, from, block);
      add_leg(e, block, to);
    }
  }

  // The middle layer, or its neighbour if that holds labels anyway.
  [[nodiscard]] int label_layer(int upper, int lower) const {
    const int middle = (upper + lower) / 2;
    for (const int layer : {middle, middle + 1, middle - 1})
      if (layer > upper && layer < lower && chart_.is_label_layer[layer]) return layer;
    return middle;
  }

  void settle_node_end(Leg& leg, int end) {
    const NodeId v = leg.block[end];
    if (value_or(input_.ordering, v, 0) & (end == 0 ? kOrderOut : kOrderIn)) leg.pin[end] = kOwnPin;
    const std::vector<Port>& ports = end == 0 ? input_.tail_port : input_.head_port;
    if (ports.empty() || !ports[leg.edge].present) return;
    const int way = chart_.layer_of(leg.block[1 - end]) < chart_.layer_of(v) ? -1 : 1;
    leg.pin[end] = kOwnPin;
    leg.may_go_straight = false;
    leg.berth[end] = count_of(chart_.berths);
    chart_.berths.push_back(make_berth(ports[leg.edge], chart_.blocks[v].size, input_.direction, way));
  }

  const LayoutInput& input_;
  Chart& chart_;
  Nesting nesting_;
  std::unordered_set<std::uint64_t> flat_pairs_;
};

}  // namespace

void add_legs(const LayoutInput& input, const std::vector<Detour>& detours, Chart& chart) {
  const int edges = count_of(input.tail);
  chart.label_block.assign(input.label_size.size(), kNone);
  chart.legs.reserve(chart.legs.size() + edges);
  chart.first_leg.reserve(edges + 1);
  chart.first_leg.push_back(0);
  chart.itinerary.reserve(std::size_t{2} * edges);
  LegMaker maker(input, chart);
  for (EdgeId e = 0; e < edges; ++e) maker.add_edge(e, value_or(detours, e, {}));
  maker.settle_pins();
}

}  // namespace opweave::layered
