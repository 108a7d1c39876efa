// Splits edges into legs at their labels and connectors, and settles where each leg meets its nodes.
#include <algorithm>
#include <cstdlib>

#include "core/layout/layered/contracts.h"
#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {
namespace {

constexpr Length kHook = 100;
// Arrivals closer together than this merge into one.
constexpr Length kArrowRoom = 100;
// This many parameters beside an op's main input, as a batch normalisation has, also arrive as one.
constexpr int kParametersInARow = 3;

// `heading` is 1 if the leg leaves the node downwards, and -1 if upwards.
PortEnd make_port_end(const Port& port, Size node, Direction direction, int heading) {
  const Point a = upright_offset(port.area.low, direction), b = upright_offset(port.area.high, direction);
  const auto [left, right] = std::minmax(a.x, b.x);
  const Point middle{(a.x + b.x) / 2, (a.y + b.y) / 2};
  const Length facing = std::max(heading * a.y, heading * b.y), half_width = node.width / 2;
  constexpr Length kNear = 80;
  const bool is_point = a == b;
  if (facing >= node.height / 2 - kNear || (is_point && facing > 0))
    return {.at = {middle.x, heading * facing}, .terminal = middle.x};
  const int side = middle.x < 0 ? -1 : 1;
  if (right >= half_width - kNear || left <= kNear - half_width || (is_point && middle.x != 0)) {
    const bool on_left = is_point ? side < 0 : right < half_width - kNear;
    return {.at = {on_left ? left : right, middle.y},
            .terminal = on_left ? -half_width - kHook : half_width + kHook,
            .approach = PortEnd::kFromSide};
  }
  if (is_point && facing < 0)
    return {.at = middle, .terminal = side * (half_width + kHook), .approach = PortEnd::kRoundTheBack};
  return {.at = {middle.x, heading * facing}, .terminal = middle.x};
}

// Where an edge's legs, segments and stops go in the arrays of the sparse graph.
struct Cursor {
  int leg = 0, segment = 0, stop = 0;  // The last is in the itinerary.

  Cursor operator+(const Cursor& other) const {
    return {leg + other.leg, segment + other.segment, stop + other.stop};
  }
};

class LegMaker {
 public:
  LegMaker(const LayoutInput& input, const Array<Detour>& detours, SparseGraph& sparse)
      : input_(input), detours_(detours), sparse_(sparse), nesting_(sparse.nesting()) {}

  [[nodiscard]] Cursor size_of(EdgeId e) const {
    const Stretch stretch = stretch_of(e);
    const bool flat = sparse_.layer_of(stretch.from) == sparse_.layer_of(stretch.to),
               labelled = has_label(input_, e);
    const int legs = !flat && labelled ? 2 : 1;
    return {legs, stretch.from != stretch.to && (flat || labelled),
            legs + (stretch.before != kNone) + (stretch.after != kNone)};
  }

  void add_edge(EdgeId e, Cursor& at) const {
    const Stretch stretch = stretch_of(e);
    if (stretch.before != kNone) sparse_.itinerary[at.stop++] = stretch.before;
    stretch.from == stretch.to ? void(add_leg(e, stretch.from, stretch.to, at))
                               : add_stretch(e, stretch.from, stretch.to, at);
    if (stretch.after != kNone) sparse_.itinerary[at.stop++] = stretch.after;
    sparse_.first_leg[e + 1] = at.stop;
  }

  // Self-loops nest, and of the flat legs between two nodes only the first may go straight.
  void settle_flat_legs() const {
    const int nodes = count_of(input_.size);
    const Array<int> flat = select(count_of(sparse_.legs), [&](int i) {
      return sparse_.legs[i].may_go_straight || sparse_.legs[i].segment[0] == sparse_.legs[i].segment[1];
    });
    const auto end = [&](int k, bool lower) {
      const Leg& leg = sparse_.legs[flat[k]];
      return leg.segment[(leg.segment[0] < leg.segment[1]) != lower];
    };
    const Buckets by_end(count_of(sparse_.segments), count_of(flat), [&](int k) { return end(k, true); });
    Chunks{count_of(sparse_.segments)}.for_each([&](int /*chunk*/, int first, int last) {
      std::vector<std::pair<int, int>> others;
      std::vector<Leg*> loops;
      for (int b = first; b < last; ++b) {
        others.clear();
        loops.clear();
        for (const int k : by_end[b]) {
          if (b < nodes && end(k, false) == b) {
            if (Leg& loop = sparse_.legs[flat[k]]; !is_port_loop(input_, loop)) loops.push_back(&loop);
          } else {
            others.emplace_back(end(k, false), k);
          }
        }
        if (!loops.empty()) make_room_for_loops(sparse_.segments[b], loops);
        if (others.size() > 1) std::ranges::sort(others);
        for (std::size_t i = 1; i < others.size(); ++i)
          if (others[i].first == others[i - 1].first)
            sparse_.legs[flat[others[i].second]].may_go_straight = false;
      }
    });
  }

  // Decides which ends of legs share a terminal. Ports and ordered edges get terminals of their own. Arrivals
  // that would be too close together share one.
  void settle_terminals() const {
    const int legs = count_of(sparse_.legs);
    Array<int>& departures = sparse_.departures = filled(sparse_.segments.size(), 0);
    Array<int>& arrivals = sparse_.arrivals = filled(sparse_.segments.size(), 0);
    for_each_index(legs, [&](int i) {
      shared::add(departures[sparse_.legs[i].segment[0]], 1);
      shared::add(arrivals[sparse_.legs[i].segment[1]], 1);
    });
    // Only a node with this many arrivals can have them in a row or in a crowd.
    const Array<int> crowded = select(legs, [&](int i) {
      const int head = sparse_.legs[i].segment[1];
      return arrivals[head] > kParametersInARow ||
             (head >= count_of(input_.size) && sparse_.segments[head].kind == SegmentKind::kConnector);
    });
    Array<int> parameters = filled(sparse_.segments.size(), 0);
    const auto is_parameter = [&](int segment) { return arrivals[segment] == 0 && departures[segment] == 1; };
    for_each_index(count_of(crowded), [&](int k) {
      const Leg& leg = sparse_.legs[crowded[k]];
      if (is_parameter(leg.segment[0])) shared::add(parameters[leg.segment[1]], 1);
    });
    for_each_index(count_of(crowded), [&](int k) {
      Leg& leg = sparse_.legs[crowded[k]];
      if (leg.segment[0] == leg.segment[1]) return;
      const Segment& head = sparse_.segments[leg.segment[1]];
      const int beside = parameters[leg.segment[1]];
      const bool in_a_row =
          is_parameter(leg.segment[0]) && beside >= kParametersInARow && beside < arrivals[leg.segment[1]];
      if (head.kind == SegmentKind::kConnector || in_a_row ||
          arrivals[leg.segment[1]] > std::max(6, head.size.width / kArrowRoom * 2 / 3))
        leg.terminal[1] = arrival_terminal(input_, leg.edge);
    });
    if (input_.ordering.empty() && input_.tail_port.empty() && input_.head_port.empty()) return;
    for (Leg& leg : sparse_.legs)
      for (const int end : {0, 1})
        if (leg.segment[0] != leg.segment[1] && leg.segment[end] < count_of(input_.size))
          settle_node_end(leg, end);
  }

 private:
  // The stretch that an edge travels alone, and the shared leg before or after it.
  struct Stretch {
    int from, to;
    int before = kNone, after = kNone;
  };

  [[nodiscard]] Stretch stretch_of(EdgeId e) const {
    const NodeId tail = input_.tail[e], head = input_.head[e];
    const Detour detour = value_or(detours_, e, {});
    if (detour.out == kNone) return {.from = tail, .to = head};
    if (sparse_.legs[detour.shared_leg].segment[0] == tail)
      return {.from = detour.in, .to = head, .before = detour.shared_leg};
    return {.from = tail, .to = detour.out, .after = detour.shared_leg};
  }

  Leg& add_leg(EdgeId e, int from, int to, Cursor& at) const {
    sparse_.itinerary[at.stop++] = at.leg;
    return sparse_.legs[at.leg++] = Leg{
               .segment = {from, to}, .edge = e, .terminal = {departure_terminal(input_, e), kOwnTerminal}};
  }

  [[nodiscard]] Size label_size(EdgeId e) const {
    return has_label(input_, e) ? upright(input_.label_size[e], input_.direction) : Size{};
  }

  // Where many loops have no label, these share one path, with room beyond it for their count.
  void make_room_for_loops(Segment& node, const std::vector<Leg*>& loops) const {
    constexpr int kMostNested = 6;
    constexpr Length kCountRoom = kInch / 2;
    const auto is_bare = [&](const Leg* loop) { return !has_label(input_, loop->edge); };
    const bool is_crowded = std::ranges::count_if(loops, is_bare) > kMostNested;
    node.has_loop[1] = true;
    if (is_crowded) node.right += kLoopStep;
    const Length shared_offset = node.right - node.left;
    if (is_crowded) node.right += kCountRoom;
    for (Leg* loop : loops) {
      if (is_crowded && is_bare(loop)) {
        loop->offset = shared_offset;
        continue;
      }
      loop->offset = node.right - node.left + kLoopStep;
      node.right += kLoopStep + label_size(loop->edge).width + (is_bare(loop) ? 0 : kLabelGap);
    }
  }

  void add_stretch(EdgeId e, int from, int to, Cursor& at) const {
    const int from_layer = sparse_.layer_of(from), to_layer = sparse_.layer_of(to);
    const bool flat = from_layer == to_layer, labelled = has_label(input_, e);
    if (!flat && !labelled) {
      add_leg(e, from, to, at);
      return;
    }
    const int layer =
        flat ? from_layer + 1 : label_layer(std::min(from_layer, to_layer), std::max(from_layer, to_layer));
    const int box = sparse_.box_reaching(
        nesting_.meet(sparse_.segments[from].box, sparse_.segments[to].box).common, layer);
    const Half half = sparse_.segments[from].half == sparse_.segments[to].half ? sparse_.segments[from].half
                                                                               : Half::kEither;
    const Size size = label_size(e);
    const int segment = at.segment++;
    if (labelled) sparse_.label_segment[e] = segment;
    if (flat) {
      const Length room = labelled ? size.width / 2 + kLabelGap : 0;
      sparse_.segments[segment] = {.first_layer = layer,
                                   .last_layer = layer,
                                   .left = room,
                                   .right = room,
                                   .size = size,
                                   .box = box,
                                   .kind = SegmentKind::kFlatEdge,
                                   .half = half};
      Leg& leg = add_leg(e, from, to, at);
      leg.lane = segment;
      leg.may_go_straight = !labelled;
    } else {
      sparse_.segments[segment] = {.first_layer = layer,
                                   .last_layer = layer,
                                   .left = kLabelGap,
                                   .right = size.width + 2 * kLabelGap,
                                   .size = size,
                                   .box = box,
                                   .kind = SegmentKind::kLabel,
                                   .half = half};
      add_leg(e, from, segment, at);
      add_leg(e, segment, to, at);
    }
  }

  // The middle layer, or its neighbour if that holds labels anyway.
  [[nodiscard]] int label_layer(int upper, int lower) const {
    const int middle = (upper + lower) / 2;
    for (const int layer : {middle, middle + 1, middle - 1})
      if (layer > upper && layer < lower && sparse_.is_label_layer[layer]) return layer;
    return middle;
  }

  void settle_node_end(Leg& leg, int end) const {
    const NodeId v = leg.segment[end];
    if (value_or(input_.ordering, v, 0) & (end == 0 ? kOrderOut : kOrderIn)) leg.terminal[end] = kOwnTerminal;
    const std::vector<Port>& ports = end == 0 ? input_.tail_port : input_.head_port;
    if (ports.empty() || !ports[leg.edge].present) return;
    const int heading = sparse_.layer_of(leg.segment[1 - end]) < sparse_.layer_of(v) ? -1 : 1;
    leg.terminal[end] = kOwnTerminal;
    leg.may_go_straight = false;
    leg.port_end[end] = count_of(sparse_.port_ends);
    sparse_.port_ends.push_back(
        make_port_end(ports[leg.edge], sparse_.segments[v].size, input_.direction, heading));
  }

  const LayoutInput& input_;
  const Array<Detour>& detours_;
  SparseGraph& sparse_;
  Nesting nesting_;
};

}  // namespace

void add_legs(const LayoutInput& input, const Array<Detour>& detours, SparseGraph& sparse) {
  const int edges = count_of(input.tail);
  sparse.label_segment.assign(input.label_size.size(), kNone);
  const LegMaker maker(input, detours, sparse);
  const Offsets<Cursor> places(edges, {count_of(sparse.legs), count_of(sparse.segments), 0},
                               [&](EdgeId e) { return maker.size_of(e); });
  sparse.legs.resize(places.end().leg);
  sparse.segments.resize(places.end().segment);
  sparse.itinerary.resize(places.end().stop);
  sparse.first_leg.resize(edges + 1);
  sparse.first_leg[0] = 0;
  places.for_each([&](EdgeId e, Cursor& at) { maker.add_edge(e, at); });
  maker.settle_flat_legs();
  add_port_loops(input, sparse);
  maker.settle_terminals();
  assert(legs_stay_in_columns(input, sparse));
}

}  // namespace opweave::layered
