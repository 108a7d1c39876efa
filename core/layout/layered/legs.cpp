// Splits edges into legs at their labels and connectors, and settles where each leg meets its nodes.
#include <algorithm>
#include <cstdlib>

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

// Places in a chart's columns.
struct Cursor {
  int leg = 0, block = 0, stop = 0;  // The last is in the itinerary.

  Cursor operator+(const Cursor& other) const {
    return {leg + other.leg, block + other.block, stop + other.stop};
  }
};

class LegMaker {
 public:
  LegMaker(const LayoutInput& input, const Array<Detour>& detours, Chart& chart)
      : input_(input), detours_(detours), chart_(chart), nesting_(chart.nesting()) {}

  [[nodiscard]] Cursor size_of(EdgeId e) const {
    const Route route = route_of(e);
    const bool flat = chart_.layer_of(route.from) == chart_.layer_of(route.to),
               labelled = has_label(input_, e);
    const int legs = !flat && labelled ? 2 : 1;
    return {legs, route.from != route.to && (flat || labelled),
            legs + (route.before != kNone) + (route.after != kNone)};
  }

  void add_edge(EdgeId e, Cursor& at) const {
    const Route route = route_of(e);
    if (route.before != kNone) chart_.itinerary[at.stop++] = route.before;
    route.from == route.to ? void(add_leg(e, route.from, route.to, at))
                           : add_stretch(e, route.from, route.to, at);
    if (route.after != kNone) chart_.itinerary[at.stop++] = route.after;
    chart_.first_leg[e + 1] = at.stop;
  }

  // Self-loops nest, and of the flat legs between two nodes only the first may go straight.
  void settle_flat_legs() const {
    const int nodes = count_of(input_.size);
    const Array<int> flat = select(count_of(chart_.legs), [&](int i) {
      return chart_.legs[i].may_go_straight || chart_.legs[i].block[0] == chart_.legs[i].block[1];
    });
    const auto end = [&](int k, bool lower) {
      const Leg& leg = chart_.legs[flat[k]];
      return leg.block[(leg.block[0] < leg.block[1]) != lower];
    };
    const Buckets by_end(count_of(chart_.blocks), count_of(flat), [&](int k) { return end(k, true); });
    Chunks{count_of(chart_.blocks)}.for_each([&](int /*chunk*/, int first, int last) {
      std::vector<std::pair<int, int>> others;
      for (int b = first; b < last; ++b) {
        others.clear();
        for (const int k : by_end[b])
          b < nodes&& end(k, false) == b ? make_room_for_loop(chart_.legs[flat[k]])
                                         : others.push_back({end(k, false), k});
        if (others.size() > 1) std::ranges::sort(others);
        for (std::size_t i = 1; i < others.size(); ++i)
          if (others[i].first == others[i - 1].first)
            chart_.legs[flat[others[i].second]].may_go_straight = false;
      }
    });
  }

  // Ports and ordered edges get pins of their own; a crowd of arrivals gets one for all.
  void settle_pins() const {
    const int legs = count_of(chart_.legs);
    Array<int>& departures = chart_.departures = filled(chart_.blocks.size(), 0);
    Array<int>& arrivals = chart_.arrivals = filled(chart_.blocks.size(), 0);
    for_each_index(legs, [&](int i) {
      shared::add(departures[chart_.legs[i].block[0]], 1);
      shared::add(arrivals[chart_.legs[i].block[1]], 1);
    });
    // Only a node with this many arrivals can have them in a row or in a crowd.
    const Array<int> crowded = select(legs, [&](int i) {
      const int head = chart_.legs[i].block[1];
      return arrivals[head] > kParametersInARow ||
             (head >= count_of(input_.size) && chart_.blocks[head].part == Part::kConnector);
    });
    Array<int> parameters = filled(chart_.blocks.size(), 0);
    const auto is_parameter = [&](int block) { return arrivals[block] == 0 && departures[block] == 1; };
    for_each_index(count_of(crowded), [&](int k) {
      const Leg& leg = chart_.legs[crowded[k]];
      if (is_parameter(leg.block[0])) shared::add(parameters[leg.block[1]], 1);
    });
    for_each_index(count_of(crowded), [&](int k) {
      Leg& leg = chart_.legs[crowded[k]];
      if (leg.block[0] == leg.block[1]) return;
      const Block& head = chart_.blocks[leg.block[1]];
      const int beside = parameters[leg.block[1]];
      const bool in_a_row =
          is_parameter(leg.block[0]) && beside >= kParametersInARow && beside < arrivals[leg.block[1]];
      if (head.part == Part::kConnector || in_a_row ||
          arrivals[leg.block[1]] > std::max(6, head.size.width / kArrowRoom * 2 / 3))
        leg.pin[1] = arrival_pin(input_, leg.edge);
    });
    if (input_.ordering.empty() && input_.tail_port.empty() && input_.head_port.empty()) return;
    for (Leg& leg : chart_.legs)
      for (const int end : {0, 1})
        if (leg.block[0] != leg.block[1] && leg.block[end] < count_of(input_.size)) settle_node_end(leg, end);
  }

 private:
  // The stretch that an edge travels alone, and the shared leg before or after it.
  struct Route {
    int from, to;
    int before = kNone, after = kNone;
  };

  [[nodiscard]] Route route_of(EdgeId e) const {
    const NodeId tail = input_.tail[e], head = input_.head[e];
    const Detour detour = value_or(detours_, e, {});
    if (detour.out == kNone) return {tail, head};
    if (chart_.legs[detour.shared_leg].block[0] == tail) return {detour.in, head, detour.shared_leg};
    return {tail, detour.out, kNone, detour.shared_leg};
  }

  Leg& add_leg(EdgeId e, int from, int to, Cursor& at) const {
    chart_.itinerary[at.stop++] = at.leg;
    return chart_.legs[at.leg++] = Leg{{from, to}, e, {departure_pin(input_, e), kOwnPin}};
  }

  [[nodiscard]] Size label_size(EdgeId e) const {
    return has_label(input_, e) ? upright(input_.label_size[e], input_.direction) : Size{};
  }

  void make_room_for_loop(Leg& loop) const {
    Block& node = chart_.blocks[loop.block[0]];
    loop.offset = node.right - node.left + kLoopStep;
    node.right += kLoopStep + label_size(loop.edge).width + (has_label(input_, loop.edge) ? kLabelGap : 0);
  }

  void add_stretch(EdgeId e, int from, int to, Cursor& at) const {
    const int from_layer = chart_.layer_of(from), to_layer = chart_.layer_of(to);
    const bool flat = from_layer == to_layer, labelled = has_label(input_, e);
    if (!flat && !labelled) {
      add_leg(e, from, to, at);
      return;
    }
    const int layer =
        flat ? from_layer + 1 : label_layer(std::min(from_layer, to_layer), std::max(from_layer, to_layer));
    const int box =
        chart_.box_reaching(nesting_.meet(chart_.blocks[from].box, chart_.blocks[to].box).common, layer);
    const Side side =
        chart_.blocks[from].side == chart_.blocks[to].side ? chart_.blocks[from].side : Side::kEither;
    const Size size = label_size(e);
    const int block = at.block++;
    if (labelled) chart_.label_block[e] = block;
    if (flat) {
      const Length room = labelled ? size.width / 2 + kLabelGap : 0;
      chart_.blocks[block] = {layer, layer, room, room, size, box, Part::kTurn, side};
      Leg& leg = add_leg(e, from, to, at);
      leg.lane = block;
      leg.may_go_straight = !labelled;
    } else {
      chart_.blocks[block] = {layer, layer, kLabelGap,    size.width + 2 * kLabelGap,
                              size,  box,   Part::kLabel, side};
      add_leg(e, from, block, at);
      add_leg(e, block, to, at);
    }
  }

  // The middle layer, or its neighbour if that holds labels anyway.
  [[nodiscard]] int label_layer(int upper, int lower) const {
    const int middle = (upper + lower) / 2;
    for (const int layer : {middle, middle + 1, middle - 1})
      if (layer > upper && layer < lower && chart_.is_label_layer[layer]) return layer;
    return middle;
  }

  void settle_node_end(Leg& leg, int end) const {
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
  const Array<Detour>& detours_;
  Chart& chart_;
  Nesting nesting_;
};

}  // namespace

void add_legs(const LayoutInput& input, const Array<Detour>& detours, Chart& chart) {
  const int edges = count_of(input.tail);
  chart.label_block.assign(input.label_size.size(), kNone);
  const LegMaker maker(input, detours, chart);
  const Offsets<Cursor> places(edges, {count_of(chart.legs), count_of(chart.blocks), 0},
                               [&](EdgeId e) { return maker.size_of(e); });
  chart.legs.resize(places.end().leg);
  chart.blocks.resize(places.end().block);
  chart.itinerary.resize(places.end().stop);
  chart.first_leg.resize(edges + 1);
  chart.first_leg[0] = 0;
  places.for_each([&](EdgeId e, Cursor& at) { maker.add_edge(e, at); });
  maker.settle_flat_legs();
  maker.settle_pins();
}

}  // namespace opweave::layered
