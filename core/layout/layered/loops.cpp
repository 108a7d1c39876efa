// Draws the self-loops that name a port. A loop whose ends are on one side of its node bulges out of that
// side. Any other goes the shorter way round the node, outside the loops before it.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <unordered_map>

#include "core/layout/layered/passes/edge_paths.h"
#include "core/layout/layered/sparse_graph.h"

namespace opweave::layered {
namespace {

constexpr Length kBulge = 130, kCornerRadius = 110;

// The sides of the upright node, clockwise.
enum Side : std::uint8_t { kTop, kRight, kBottom, kLeft };
constexpr std::array<Point, 4> kOutwards{{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}};

Side turned(Side side, int steps) { return static_cast<Side>((side + steps + 4) % 4); }

// The point at `out` from the centre towards a side, and at `along` clockwise along that side.
Point facing(Side side, Length out, Length along) {
  const Point outwards = kOutwards[side];
  return {outwards.x * out - outwards.y * along, outwards.y * out + outwards.x * along};
}

Length distance_towards(Side side, Point p) { return p.x * kOutwards[side].x + p.y * kOutwards[side].y; }

struct LoopEnd {
  Side side;
  Length out, along;

  [[nodiscard]] Point at() const { return facing(side, out, along); }
};

// The room round one node.
class Surroundings {
 public:
  explicit Surroundings(const Segment& node)
      : half_{node.size.height / 2, node.size.width / 2, node.size.height / 2, node.size.width / 2},
        reach_(half_),
        clearance_(node.left - half_[kLeft]) {
    reach_[kRight] += node.right - node.left;
  }

  void add_link(Side side) { has_links_[side] = true; }

  // An end without a port is on the side of the other.
  PortLoop add_loop(const Port& tail, const Port& head, Size label, Direction direction) {
    LoopEnd from = end_at(tail.present ? tail : head, direction),
            to = end_at(head.present ? head : tail, direction);
    PortLoop loop{};
    Pen pen{.points = {loop.points, PortLoop::kMostPoints},
            .steps = {loop.steps, PortLoop::kMostPoints},
            .orientation = {.direction = Direction::kDown, .depth = 0},
            .rounded = true};
    pen.put(from.at(), kStart);
    const Side label_side = from.side == to.side ? bulge(from, to, pen) : go_round(from, to, pen);
    loop.count = static_cast<int>(pen.count);
    if (label.width > 0)
      loop.label = place_label(label_side, from.side == to.side ? (from.along + to.along) / 2 : 0, label);
    loop.height = std::max(2 * std::max(reach_[kTop], reach_[kBottom]), label.height);
    return loop;
  }

  void widen(Segment& node) const {
    node.left = reach_[kLeft] + clearance_;
    node.right = reach_[kRight] + clearance_;
    node.has_loop[0] = reach_[kLeft] > half_[kLeft];
    node.has_loop[1] = reach_[kRight] > half_[kRight];
  }

 private:
  // The port faces the side that it is nearest to, for the node's size. The left and the right, where no
  // other edges leave, win a tie.
  [[nodiscard]] LoopEnd end_at(const Port& port, Direction direction) const {
    const Point a = upright_offset(port.area.low, direction), b = upright_offset(port.area.high, direction);
    const auto out = [&](Side side) {
      return std::max(distance_towards(side, a), distance_towards(side, b));
    };
    const auto nearness = [&](Side side) {
      return (16 * out(side) + half_[side] / 2) / std::max(half_[side], 1);
    };
    Side best = kRight;
    for (const Side side : {kLeft, kBottom, kTop})
      if (nearness(side) > nearness(best)) best = side;
    return {best, out(best),
            (distance_towards(turned(best, 1), a) + distance_towards(turned(best, 1), b)) / 2};
  }

  Side bulge(LoopEnd from, LoopEnd to, Pen& pen) {
    const Side side = from.side;
    const Length far = reach_[side] += kLoopStep + (reach_[side] == half_[side] ? kLoopStep / 2 : 0);
    const Length end = half_[turned(side, 1)], spread = kBulge + (far - half_[side]) / 8;
    const int heading = to.along < from.along ? -1 : 1;
    const Length first = std::clamp(from.along - heading * spread, -end, end),
                 second = std::clamp(to.along + heading * spread, -end, end);
    pen.curve(facing(side, (from.out + far) / 2, first), facing(side, far, first),
              facing(side, far, (first + second) / 2));
    pen.curve(facing(side, far, second), facing(side, (to.out + far) / 2, second), to.at());
    return side;
  }

  // Returns the left or the right, one of which it passes.
  Side go_round(LoopEnd from, LoopEnd to, Pen& pen) {
    int turn = turned(from.side, 1) == to.side ? 1 : -1;
    if (turned(from.side, 2) == to.side) {
      const Length lean = from.along - to.along;
      turn = lean > 0 || (lean == 0 && (from.side == kTop || from.side == kLeft)) ? 1 : -1;
    }
    Side beside = kRight;
    reach_[from.side] += kLoopStep;
    Point corner = facing(from.side, reach_[from.side], from.along);
    for (Side side = from.side;; side = turned(side, turn)) {
      const Side next = turned(side, turn);
      if (side == kLeft) beside = kLeft;
      pen.bend(corner, kOutwards[next].x, kOutwards[next].y, kCornerRadius);
      if (side == to.side) break;
      corner = facing(side, reach_[side], turn * (reach_[next] += kLoopStep));
    }
    const Point inwards = kOutwards[turned(to.side, 2)];
    pen.bend(facing(to.side, reach_[to.side], to.along), inwards.x, inwards.y, kCornerRadius);
    pen.line(to.at());
    return beside;
  }

  // A label above or below the node moves to the right if links leave on that side.
  Point place_label(Side side, Length along, Size label) {
    const auto take = [&](Side at, Length depth) { return (reach_[at] += kLabelGap + depth) - depth / 2; };
    if (side == kLeft || side == kRight) return facing(side, take(side, label.width), 0);
    if (has_links_[side]) {
      const Length out = reach_[side] - kLoopStep / 2;
      reach_[side] = std::max(reach_[side], out + (label.height + 1) / 2);
      return {take(kRight, label.width), kOutwards[side].y * out};
    }
    const Point centre = facing(side, take(side, label.height), along);
    for (const Side flank : {kLeft, kRight})
      reach_[flank] = std::max(reach_[flank], distance_towards(flank, centre) + (label.width + 1) / 2);
    return centre;
  }

  std::array<Length, 4> half_, reach_;  // Per side, from the centre: of the node, and of its loops so far.
  Length clearance_;
  std::array<bool, 4> has_links_{};
};

}  // namespace

void add_port_loops(const LayoutInput& input, SparseGraph& sparse) {
  if (input.tail_port.empty() && input.head_port.empty()) return;
  const Array<int> loops =
      select(count_of(sparse.legs), [&](int i) { return is_port_loop(input, sparse.legs[i]); });
  if (loops.empty()) return;
  std::unordered_map<NodeId, Surroundings> round;
  for (const int i : loops)
    round.try_emplace(sparse.legs[i].segment[0], sparse.segments[sparse.legs[i].segment[0]]);
  for (const Leg& leg : sparse.legs)
    for (const int end : {0, 1})
      if (const auto found = round.find(leg.segment[end]);
          found != round.end() && leg.segment[0] != leg.segment[1])
        found->second.add_link(
            sparse.layer_of(leg.segment[1 - end]) < sparse.layer_of(leg.segment[end]) ? kTop : kBottom);
  for (const int i : loops) {
    Leg& leg = sparse.legs[i];
    Surroundings& surroundings = round.at(leg.segment[0]);
    leg.is_port_loop = true;
    leg.offset = count_of(sparse.port_loops);
    sparse.port_loops.push_back(surroundings.add_loop(
        value_or(input.tail_port, leg.edge, {}), value_or(input.head_port, leg.edge, {}),
        has_label(input, leg.edge) ? upright(input.label_size[leg.edge], input.direction) : Size{},
        input.direction));
    surroundings.widen(sparse.segments[leg.segment[0]]);
  }
}

}  // namespace opweave::layered
