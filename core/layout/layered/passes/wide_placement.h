// Gives the vertices of a wide strip their x. The exact solver's work would grow with the square of the
// width, so here all threads work on one layer at a time, with loops and scans. They are those of a
// workgroup, or for the widest strips those of the whole machine.
//
// Let packed[i] be the x of slot i if the layer were packed tight, and call x - packed[i] the slot's *slack*.
// Neighbours keep their room exactly if the slack never falls from left to right. A layer *settles* by taking
// the rising sequence that is nearest to the slacks which its links ask for: see Envelope::middle.
//
// Borders stay straight, and so do lanes between the layers at which they may bend, by these three steps:
//
//   1. From the top down, they take their x from the layer above. Where two of them are too close for what
//      lies between, everything on either side moves outwards. The rest of the layer then settles among them.
//   2. From the bottom up, each layer follows the moves of the one below. Those moves only widened distances,
//      so the layer still has its room.
//   3. The layers settle again, upwards and downwards, while all that is straight stays put.
//
// Ensures:  as coordinate_assignment.h.
// Cost:     O(vertices), in about 30 loops and scans a layer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/layout/layered/passes/coordinate_assignment.h"
#include "core/layout/layered/passes/crossing_reduction.h"
#include "core/layout/layered/passes/machine_arrays.h"

namespace opweave::layered {

// The layer that is being placed. Functors number its slots from 0.
struct PlacedLayer {
  OrderedGraph ordered;
  Span<Length> x;               // Per vertex.
  Span<std::uint8_t> straight;  // Per vertex: it has the x of its segment's vertex above.
  Span<std::int64_t> packed;    // Per slot.
  Span<Length> reach;           // The least and the greatest x that the strip has had.
  int first = 0, count = 0;
  bool has_layer[2] = {false, false};  // Per way: the strip goes on.

  [[nodiscard]] OPWEAVE_HOST_DEVICE int vertex(int i) const { return ordered.vertex_in_slot[first + i]; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Trait trait(int i) const { return ordered.graph.trait[vertex(i)]; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int next_of(int vertex, int way) const {
    return ordered.graph.first_half_link_of(vertex, way).other;
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE int slot_above(int i) const {
    return ordered.slot_of_vertex[next_of(vertex(i), kAbove)];
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_straight_below(int vertex) const {
    return has_layer[kBelow] && ordered.graph.trait[vertex].continues(kBelow) &&
           straight[next_of(vertex, kBelow)] != 0;
  }
  // A strip that comes near this limit is placed again, or refused.
  OPWEAVE_HOST_DEVICE void set_x(int i, std::int64_t value) const {
    const Length own = x[vertex(i)] = static_cast<Length>(limit<std::int64_t>(value, -kWidest, kWidest));
    if (i == 0) reach[0] = least(reach[0], own);
    if (i == count - 1) reach[1] = most(reach[1], own);
  }
};

// Writes each slot's least distance from the slot before it.
struct MeasurePitch {
  PlacedLayer layer;
  Length bundled_pitch;
  Span<std::int64_t> pitch;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const Segment& left = layer.ordered.graph.segment_of(layer.vertex(most(i - 1, 0)));
    const Segment& right = layer.ordered.graph.segment_of(layer.vertex(i));
    const bool are_bundled = bundled_pitch != kNone && left.kind == SegmentKind::kLane &&
                             right.kind == SegmentKind::kLane && left.climbs == right.climbs;
    pitch[i] = are_bundled ? bundled_pitch : left.right + right.left;
  }
};

// Widens the pitch inside the borders of a box, where its title needs more room than its members give it.
struct MakeRoomForTitle {
  PlacedLayer layer;
  Span<const std::int64_t> tight;  // The running sum of the plain pitches.
  bool has_ports;
  Span<std::int64_t> pitch;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    pitch[i] = i == 0 ? 0 : tight[i] - tight[i - 1] + lack(i - 1);
  }

 private:
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t lack(int i) const {
    if (layer.trait(i).kind() != SegmentKind::kLeftBorder) return 0;
    const ProperView& graph = layer.ordered.graph;
    const int border = layer.vertex(i);
    const Segment& segment = graph.segment_of(border);
    const bool guards = guards_title(graph, border);
    if (!guards && graph.trait[border].continues(kAbove)) return 0;
    std::int64_t lack = 0;
    for (int k = i + 1; tight[k - 1] - tight[i] < segment.size.width; ++k) {
      const int member = layer.vertex(k);
      const bool is_end = graph.segment_of_vertex[member] == graph.segment_of_vertex[border] + 1;
      if (!is_end && !(guards && graph.degree(member, segment.title_way) > 0)) continue;
      const Length wanted = is_end ? segment.size.width : room_for_title(graph, segment, member, has_ports);
      lack = most(lack, wanted - (tight[k] - tight[i]));
      if (is_end) break;
    }
    return lack;
  }
};

// The slots above of the borders bound those of the lanes that do not cross them.
struct BoundByBorders {
  PlacedLayer layer;
  Envelope borders;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const Trait trait = layer.trait(i);
    trait.is_border() && trait.continues(kAbove) ? borders.put(i, layer.slot_above(i))
                                                 : borders.put_nothing(i);
  }
};

// Writes the slot above of each vertex that may be straight. It is so if it sets a new running maximum, since
// it then crosses none of the others.
struct OfferStraight {
  PlacedLayer layer;
  Envelope borders;  // Empty if there are no boxes.
  bool lanes_bend;
  Span<std::int64_t> last_straight;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    last_straight[i] = kNone;
    const Trait trait = layer.trait(i);
    if (!layer.has_layer[kAbove] || !trait.continues(kAbove) || (lanes_bend && !trait.is_border())) return;
    if (const int above = layer.slot_above(i); borders.values.empty() || above <= borders.upper(i))
      last_straight[i] = above;
  }
};

// Writes how much too close a straight vertex is to the one before it.
struct MeasureLack {
  PlacedLayer layer;
  Span<const std::int64_t> last_straight;
  Span<std::int64_t> lack;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const std::int64_t before = i == 0 ? kNone : last_straight[i - 1];
    const bool is_straight = last_straight[i] != before;
    layer.straight[layer.vertex(i)] = is_straight;
    lack[i] = 0;
    if (!is_straight || before == kNone) return;
    const OrderedGraph& ordered = layer.ordered;
    const int left = ordered.vertex_in_slot[before], right = ordered.vertex_in_slot[last_straight[i]];
    const std::int64_t needed =
        layer.packed[layer.first + i] - layer.packed[ordered.slot_of_vertex[layer.next_of(left, kBelow)]];
    lack[i] = most<std::int64_t>(needed - (layer.x[right] - layer.x[left]), 0);
  }
};

// How a layer settles.
struct Settling {
  bool follows[2];  // Per way: those links count.
  // In the first step: the running sum of what the straight vertices lack. The layer below has no x yet.
  Span<const std::int64_t> lack{};

  // How far the layer above would have moved at this slot.
  [[nodiscard]] OPWEAVE_HOST_DEVICE std::int64_t move(int i) const {
    return lack.empty() ? 0 : lack[i] - lack[lack.size() - 1] / 2;
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_held(const PlacedLayer& layer, int vertex) const {
    return layer.straight[vertex] != 0 || (lack.empty() && layer.is_straight_below(vertex));
  }
};

struct HoldStraight {
  PlacedLayer layer;
  Settling settling;
  Envelope held;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int vertex = layer.vertex(i);
    if (!settling.is_held(layer, vertex)) return held.put_nothing(i);
    const Length x = layer.x[settling.lack.empty() ? vertex : layer.next_of(vertex, kAbove)];
    held.put(i, x + settling.move(i) - layer.packed[layer.first + i]);
  }
};

// Puts the slack that a vertex asks for, within the bounds of the held vertices. One without links keeps
// close to a neighbour that has some: a right border to one on its left, and all else to one on its right if
// it can.
struct AskForSlack {
  PlacedLayer layer;
  Settling settling;
  Length room;  // The width that the layer should keep within, as far as the held vertices allow.
  Envelope held, wishes;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    constexpr int kReach = 4;
    const std::int64_t low = held.lower(i), high = held.upper(i);
    if (low == high) return wishes.put(i, low);
    std::int64_t slack = wish_of(i);
    for (int side = 0, step = layer.trait(i).kind() == SegmentKind::kRightBorder ? -1 : 1; side < 2;
         ++side, step = -step)
      for (int k = i + step; slack == kNoWish && k >= 0 && k < layer.count && magnitude(k - i) <= kReach;
           k += step)
        slack = wish_of(k);
    if (slack == kNoWish) return wishes.put_nothing(i);
    slack = limit(slack, -room / 2 - layer.packed[layer.first],
                  room / 2 - layer.packed[layer.first + layer.count - 1]);
    wishes.put(i, limit(slack, low, high));
  }

 private:
  static constexpr std::int64_t kNoWish = Envelope::kOpen;
  static constexpr int kSample = 8;

  // The slack at the weighted median of a sample of the slot's neighbours.
  [[nodiscard]] OPWEAVE_OUTLINED std::int64_t wish_of(int i) const {
    const ProperView& graph = layer.ordered.graph;
    const int vertex = layer.vertex(i);
    if (graph.trait[vertex].kind() == SegmentKind::kWall) return kNoWish;
    Length x[2 * kSample];
    int weight[2 * kSample], count = 0, total = 0;
    for (int way = kAbove; way <= kBelow; ++way) {
      const int degree = settling.follows[way] && layer.has_layer[way] ? graph.degree(vertex, way) : 0;
      const int taken = least(degree, +kSample);
      for (int k = 0; k < taken; ++k) {
        const std::int64_t t = taken == degree ? k : std::int64_t{k} * (degree - 1) / (kSample - 1);
        const HalfLink& half_link = graph.half_links[way][graph.first_half_link[way][vertex] + t];
        if (graph.trait[half_link.other].kind() == SegmentKind::kWall) continue;
        int at = count++;
        const Length far = layer.x[half_link.other] + port_offset(graph, half_link);
        for (; at > 0 && x[at - 1] > far; --at) x[at] = x[at - 1], weight[at] = weight[at - 1];
        x[at] = far;
        total += weight[at] = half_link.weight;
      }
    }
    for (int k = 0, sum = 0; k < count; ++k) {
      sum += 2 * weight[k];
      if (sum < total) continue;
      const std::int64_t median = sum > total || k + 1 == count ? x[k] : (std::int64_t{x[k]} + x[k + 1]) >> 1;
      return median + settling.move(i) - layer.packed[layer.first + i];
    }
    return kNoWish;
  }
};

// A layer in which nothing has a wish is packed round 0.
struct TakeSlack {
  PlacedLayer layer;
  Envelope wishes;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const std::int64_t centre = (layer.packed[layer.first] + layer.packed[layer.first + layer.count - 1]) / 2;
    layer.set_x(i, layer.packed[layer.first + i] + wishes.middle(i, -centre));
  }
};

// Puts how far each vertex must move: a border to its fixed x, or without those, what is straight to its x in
// the layer below.
struct AskToMove {
  PlacedLayer layer;
  Span<const Length> fixed_x;
  Envelope moves;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    const int vertex = layer.vertex(i);
    const Length goal = !fixed_x.empty() ? fixed_x[layer.ordered.graph.segment_of_vertex[vertex]]
                        : layer.is_straight_below(vertex) ? layer.x[layer.next_of(vertex, kBelow)]
                                                          : kNotFixed;
    goal == kNotFixed ? moves.put_nothing(i) : moves.put(i, std::int64_t{goal} - layer.x[vertex]);
  }
};

struct TakeMove {
  PlacedLayer layer;
  Envelope moves;

  OPWEAVE_HOST_DEVICE void operator()(int i) const {
    layer.set_x(i, layer.x[layer.vertex(i)] + moves.middle(i, 0));
  }
};

// The work on one strip. `Loops` is a MachineArrays, which only the host may call, or a WorkgroupLoops.
template <class Loops>
struct WideStrip {
  const Loops& loops;
  Span<const int> first_vertex;  // Where the caller can read it.
  Strip strip;
  Length room, bundled_pitch;
  bool has_boxes, has_ports;
  PlacedLayer layer;
  Span<std::int64_t> lack;  // Scratch, per slot of a layer.
  Envelope envelopes[2];

  OPWEAVE_CALLS_HOST
  OPWEAVE_HOST_DEVICE void place(int straight_layers) {
    loops.for_each(2, Fill<Length>{.values = layer.reach.data(), .value = 0});
    for (int l = strip.first; l <= strip.last; ++l) {
      if (!visit(l)) continue;
      pack();
      settle({.follows = {true, false}, .lack = straighten((l - strip.first) % straight_layers == 0)});
    }
    for (int l = strip.last - 1; l >= strip.first; --l)
      if (visit(l)) follow({});
    for (int l = strip.last - 1; l >= strip.first; --l)
      if (visit(l)) settle({.follows = {false, true}});
    for (int l = strip.first + 1; l <= strip.last; ++l)
      if (visit(l)) settle({.follows = {true, true}});
  }

  // Moves the borders to where fix_borders() wants them, and the rest along with them.
  OPWEAVE_CALLS_HOST
  OPWEAVE_HOST_DEVICE void fix(Span<const Length> fixed_x) {
    for (int l = strip.first; l <= strip.last; ++l)
      if (visit(l)) follow(fixed_x);
  }

 private:
  // Returns false if the layer is empty.
  OPWEAVE_HOST_DEVICE bool visit(int l) {
    layer.first = first_vertex[l];
    layer.count = first_vertex[l + 1] - layer.first;
    layer.has_layer[kAbove] = l > strip.first;
    layer.has_layer[kBelow] = l < strip.last;
    return layer.count > 0;
  }

  OPWEAVE_CALLS_HOST
  OPWEAVE_HOST_DEVICE void pack() const {
    const Span<std::int64_t> packed = layer.packed.subspan(layer.first, layer.count),
                             tight = has_boxes ? lack.subspan(0, layer.count) : packed;
    loops.for_each(layer.count, MeasurePitch{.layer = layer, .bundled_pitch = bundled_pitch, .pitch = tight});
    loops.running_sum(tight);
    if (!has_boxes) return;
    loops.for_each(layer.count,
                   MakeRoomForTitle{.layer = layer, .tight = tight, .has_ports = has_ports, .pitch = packed});
    loops.running_sum(packed);
  }

  // Decides which vertices are straight, and returns the running sum of what they lack.
  OPWEAVE_CALLS_HOST
  OPWEAVE_HOST_DEVICE Span<const std::int64_t> straighten(bool lanes_bend) const {
    const int count = layer.count;
    Envelope borders{};
    if (has_boxes && layer.has_layer[kAbove]) {
      borders = envelopes[0].for_row(count);
      loops.for_each(count, BoundByBorders{.layer = layer, .borders = borders});
      loops.running_max(borders.values);
    }
    const Span<std::int64_t> last_straight = envelopes[1].values.subspan(0, count),
                             sums = lack.subspan(0, count);
    loops.for_each(
        count,
        OfferStraight{
            .layer = layer, .borders = borders, .lanes_bend = lanes_bend, .last_straight = last_straight});
    loops.running_max(last_straight);
    loops.for_each(count, MeasureLack{.layer = layer, .last_straight = last_straight, .lack = sums});
    loops.running_sum(sums);
    return sums;
  }

  OPWEAVE_CALLS_HOST
  OPWEAVE_HOST_DEVICE void settle(const Settling& settling) const {
    const int count = layer.count;
    const Envelope held = envelopes[0].for_row(count), wishes = envelopes[1].for_row(count);
    loops.for_each(count, HoldStraight{.layer = layer, .settling = settling, .held = held});
    loops.running_max(held.values);
    loops.for_each(
        count,
        AskForSlack{.layer = layer, .settling = settling, .room = room, .held = held, .wishes = wishes});
    loops.running_max(wishes.values);
    loops.for_each(count, TakeSlack{.layer = layer, .wishes = wishes});
  }

  OPWEAVE_CALLS_HOST
  OPWEAVE_HOST_DEVICE void follow(Span<const Length> fixed_x) const {
    const Envelope moves = envelopes[0].for_row(layer.count);
    loops.for_each(layer.count, AskToMove{.layer = layer, .fixed_x = fixed_x, .moves = moves});
    loops.running_max(moves.values);
    loops.for_each(layer.count, TakeMove{.layer = layer, .moves = moves});
  }
};

// Task t places wide strip t, or if `fixed_x` is given, moves it there.
struct PlaceWideStrip {
  Span<const WideTask> tasks;
  int width;  // Of the widest layer.
  Length bundled_pitch;
  bool has_boxes, has_ports;
  PlacedLayer layer;  // Its `reach` is that of all strips.
  bool lanes_bend = false;
  Span<const Length> fixed_x{};

  struct Memory {
    Span<std::int64_t> lack, envelopes[2], totals;
  };

  OPWEAVE_HOST_DEVICE Memory carve(Scratch& scratch) const {
    const auto numbers = [&](int count) { return take<std::int64_t>(scratch, count); };
    return {.lack = numbers(width),
            .envelopes = {numbers(2 * width), numbers(2 * width)},
            .totals = numbers(WorkgroupLoops<SingleThread>::kMostMembers)};
  }

  OPWEAVE_HOST_DEVICE void operator()(int task, Scratch scratch) const { run(SingleThread{}, task, scratch); }

  template <class Workgroup>
  OPWEAVE_HOST_DEVICE void run(const Workgroup& workgroup, int task, Scratch scratch) const {
    const Memory memory = carve(scratch);
    if (!tasks[task].takes_machine)
      work(WorkgroupLoops<Workgroup>{workgroup, memory.totals}, layer.ordered.graph.first_vertex, tasks[task],
           task, memory);
  }

  OPWEAVE_CALLS_HOST
  template <class Loops>
  OPWEAVE_HOST_DEVICE void work(const Loops& loops, Span<const int> first_vertex, const WideTask& task,
                                int number, const Memory& memory) const {
    WideStrip<Loops> strip{.loops = loops,
                           .first_vertex = first_vertex,
                           .strip = task.strip,
                           .room = task.room,
                           .bundled_pitch = bundled_pitch,
                           .has_boxes = has_boxes,
                           .has_ports = has_ports,
                           .layer = layer,
                           .lack = memory.lack,
                           .envelopes = {{memory.envelopes[0]}, {memory.envelopes[1]}}};
    strip.layer.reach = layer.reach.subspan(2 * number, 2);
    fixed_x.empty() ? strip.place(lanes_bend ? 1 : task.straight_layers) : strip.fix(fixed_x);
  }
};

template <class Machine>
class WidePlacement {
 public:
  WidePlacement(Machine& machine, const Plan& plan, const OrderedGraph& ordered, Span<Length> x)
      : arrays_{machine}, plan_(plan), tasks_(plan.placement.wide_tasks) {
    if (tasks_.empty()) return;
    placing_ = {.tasks = arrays_.share(tasks_),
                .width = plan.placement.widest_layer,
                .bundled_pitch = plan.sparse.bundled_pitch,
                .has_boxes = !plan.sparse.boxes.empty(),
                .has_ports = !plan.sparse.port_ends.empty(),
                .layer = {.ordered = ordered,
                          .x = x,
                          .straight = arrays_.template make<std::uint8_t>(x.size()),
                          .packed = arrays_.template make<std::int64_t>(x.size()),
                          .reach = arrays_.template make<Length>(2 * tasks_.size())}};
    if (std::ranges::none_of(tasks_, &WideTask::takes_machine)) return;
    Scratch scratch;
    placing_.carve(scratch);
    scratch = {arrays_.template make<char>(scratch.used).data()};
    memory_ = placing_.carve(scratch);
  }

  // Places each wide strip by itself. If straight lanes make one too wide, they may bend in every gap.
  void place() {
    if (run()) return;
    placing_.lanes_bend = true;
    if (!run()) throw_too_large();
  }

  void fix(Span<const Length> fixed_x) {
    placing_.fixed_x = fixed_x;
    if (!run()) throw_too_large();
  }

 private:
  // Returns whether all strips fit.
  bool run() {
    if (tasks_.empty()) return true;
    PlaceWideStrip in_workgroups = placing_;
    in_workgroups.width = least(placing_.width, kWidestForWorkgroup);
    arrays_.machine.for_each_workgroup(count_of(tasks_), in_workgroups);
    for (int t = 0; t < count_of(tasks_); ++t)
      if (tasks_[t].takes_machine) placing_.work(arrays_, plan_.proper.first_vertex, tasks_[t], t, memory_);
    return std::ranges::all_of(arrays_.copy_to_host(placing_.layer.reach),
                               [](Length x) { return magnitude(x) <= kWidest / 2; });
  }

  MachineArrays<Machine> arrays_;
  const Plan& plan_;
  const std::vector<WideTask>& tasks_;
  PlaceWideStrip placing_{};
  PlaceWideStrip::Memory memory_{};
};

}  // namespace opweave::layered
