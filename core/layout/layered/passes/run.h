// The passes in order, for any machine. What they work on stays in the machine's memory throughout; the
// host sees only a few numbers per layer in between.
#pragma once

#include <vector>

#include "core/layout/layered/backends.h"
#include "core/layout/layered/frame.h"
#include "core/layout/layered/passes/draw.h"
#include "core/layout/layered/passes/order.h"
#include "core/layout/layered/passes/place.h"
#include "core/layout/machine.h"

namespace opweave::layered {

// The CPU has its own of these three.
template <class Machine>
void order_strips(Machine& machine, int count, const OrderStrip& ordering) {
  machine.for_each_crew(count * ordering.starts, ordering);
}

template <class Machine>
void place_strips(Machine& machine, int count, const PlaceStrip& placing) {
  machine.for_each_task(count, placing);
}

// Counts each edge's points, and then draws them all in their places.
template <class Machine>
void draw_edges(Machine& machine, int edges, DrawEdge drawing, Layout& layout) {
  layout.first_point.resize(edges + 1);
  drawing.first_point = machine.lend(layout.first_point);
  machine.for_each(edges, drawing);
  machine.exclusive_scan(drawing.first_point, edges + 1);
  machine.fetch(layout.first_point, drawing.first_point);
  drawing.points = machine.template make<Point>(layout.first_point.back());
  drawing.steps = machine.template make<std::uint8_t>(layout.first_point.back());
  machine.for_each(edges, drawing);
  resize_on_all_threads(layout.points, layout.first_point.back());
  resize_on_all_threads(layout.step, layout.first_point.back());
  machine.fetch(layout.points, drawing.points);
  machine.fetch(layout.step, drawing.steps);
}

template <class Machine>
class Passes {
 public:
  Passes(Machine& machine, const Job& job)
      : machine_(machine),
        job_(job),
        chart_(job.plan.chart),
        lattice_(job.plan.lattice),
        items_(count_of(lattice_.trait)),
        links_(count_of(lattice_.leg_of_link)),
        grid_{chart_.layer_count,
              machine.share(lattice_.first_item),
              machine.share(lattice_.trait),
              machine.share(lattice_.block_of),
              machine.share(chart_.blocks),
              {machine.share(lattice_.first_tie[kAbove]), machine.share(lattice_.first_tie[kBelow])},
              {machine.share(lattice_.ties[kAbove]), machine.share(lattice_.ties[kBelow])}},
        link_of_tie_above_(machine.share(lattice_.link_of_tie_above)) {}

  Layout run() {
    begin("order", 0.3);
    order();
    begin("place", 0.6);
    place();
    begin("route", 0.8);
    return route();
  }

 private:
  void begin(const char* pass, double done) {
    machine_.finish();
    job_.stopwatch.begin(pass, done);
  }

  void order() {
    const OrderingWork& work = job_.plan.ordering;
    item_in_ = machine_.template make<int>(std::size_t{1} * items_ * work.starts);
    slot_of_ = machine_.template make<int>(items_);
    machine_.for_each(items_ * work.starts, NumberSlots{item_in_, items_});
    OrderStrip ordering{
        grid_,
        nullptr,
        work.largest,
        item_in_,
        machine_.template make<std::int64_t>(std::size_t{1} * chart_.layer_count * work.starts),
        work.starts,
        work.sweeps,
        work.patience,
        0,
        job_.seed,
        chart_.folded,
        chart_.is_small};
    for (const std::vector<Strip>& strips : work.rounds) {
      ordering.strips = machine_.share(strips);
      order_strips(machine_, count_of(strips), ordering);
      ++ordering.round;
    }
    if (work.starts > 1) machine_.for_each_crew(1, MergeStarts{ordering});
    machine_.for_each(items_, InvertOrder{item_in_, slot_of_});
  }

  // Every other strip is placed freely, and those between then join them up.
  void place() {
    const PlacementWork& work = job_.plan.placement;
    const int strips = count_of(work.strips);
    x_ = machine_.template make<Length>(items_);
    PlaceStrip placing{grid_,
                       machine_.share(work.strips),
                       machine_.share(work.room),
                       work.largest,
                       item_in_,
                       slot_of_,
                       nullptr,
                       x_,
                       0,
                       1,
                       false,
                       work.steps_per_spring,
                       chart_.berths.empty() ? nullptr : link_of_tie_above_,
                       chart_.bundled_pitch};
    if (!work.shared_items.empty()) {
      PlaceStrip survey = placing;
      survey.first_shared = machine_.share(work.first_shared);
      place_strips(machine_, strips, survey);
      std::vector<Length> shared_x;
      compute(machine_, shared_x, count_of(work.shared_items), [&](Length* room) {
        return Gather<Length>{x_, machine_.share(work.shared_items), room};
      });
      pins_ = pin_borders(job_.plan, shared_x);
      placing.pin = machine_.share(pins_);
    }
    placing.stride = 2;
    place_strips(machine_, (strips + 1) / 2, placing);
    placing.first_strip = 1;
    placing.neighbours_placed = true;
    place_strips(machine_, strips / 2, placing);

    for (const int way : {kAbove, kBelow})
      machine_.for_each(chart_.layer_count, CentreForks{grid_, item_in_, x_, way});
    const bool walls = chart_.first_wall != kNone;
    compute(machine_, span_, chart_.layer_count, [&](Span* room) {
      return MeasureLayer{grid_, item_in_, x_, walls, room};
    });
    span_columns(chart_, span_);
    if (walls) machine_.for_each(chart_.layer_count, PlaceWalls{grid_, machine_.share(span_), x_});
  }

  Layout route() {
    const LayoutInput& input = job_.input;
    const int blocks = count_of(chart_.blocks), edges = count_of(input.tail);
    const Placed placed{grid_,
                        slot_of_,
                        item_in_,
                        x_,
                        machine_.share(lattice_.top_item),
                        link_of_tie_above_,
                        machine_.share(lattice_.leg_of_link),
                        machine_.share(chart_.legs),
                        machine_.share(chart_.berths)};
    Wire* const wires = machine_.template make<Wire>(links_);
    // The jogs take over the memory of the lists.
    static_assert(sizeof(Jog) >= 2 * sizeof(int));
    Jog* const jog_room = machine_.template make<Jog>(links_);
    int* const lists[2] = {reinterpret_cast<int*>(jog_room), reinterpret_cast<int*>(jog_room) + links_};
    machine_.for_each(items_, PinItem{placed, {lists[0], lists[1]}, wires});
    machine_.for_each(count_of(chart_.legs), RouteFlatLeg{placed, wires});
    std::vector<int> tracks;
    compute(machine_, tracks, chart_.layer_count, [&](int* room) {
      return RouteGap{grid_, wires, lists[0], lists[1], room, input.layer_gap, input.edge_shape};
    });
    const FindJogs jogs{placed, jog_room, machine_.template make<int>(std::size_t{2} * blocks)};
    machine_.for_each(blocks, jogs);

    const Frame frame = make_frame(input, chart_, span_, tracks, job_.aspect);
    const Routed routed{placed, machine_.share(frame.rows), {input.direction, frame.extent.height}};
    Layout layout;
    std::vector<Point> centre;
    compute(machine_, centre, blocks, [&](Point* room) { return LocateBlock{routed, room}; });
    describe(input, chart_, frame, std::move(centre), layout);

    draw_edges(machine_, edges,
               DrawEdge{routed, machine_.share(chart_.first_leg), machine_.share(chart_.itinerary), wires,
                        jogs.jogs, jogs.outermost, input.edge_shape},
               layout);
    return layout;
  }

  Machine& machine_;
  const Job& job_;
  const Chart& chart_;
  const Lattice& lattice_;
  int items_, links_;
  Grid grid_;
  const int* link_of_tie_above_;
  int *item_in_ = nullptr, *slot_of_ = nullptr;
  Length* x_ = nullptr;
  std::vector<Length> pins_;
  std::vector<Span> span_;
};

}  // namespace opweave::layered
