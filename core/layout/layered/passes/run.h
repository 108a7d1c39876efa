// Runs the parallel passes in order, on any machine: crossing reduction, coordinate assignment, edge routing
// and the paths. Their arrays stay in the machine's memory, and the host sees only a few numbers per layer in
// between.
#pragma once

#include <cassert>
#include <optional>
#include <vector>

#include "core/layout/layered/backends.h"
#include "core/layout/layered/contracts.h"
#include "core/layout/layered/frame.h"
#include "core/layout/layered/passes/coordinate_assignment.h"
#include "core/layout/layered/passes/crossing_reduction.h"
#include "core/layout/layered/passes/edge_paths.h"
#include "core/layout/layered/passes/wide_placement.h"
#include "core/layout/layered/passes/wide_routing.h"
#include "core/layout/layered/passes/wide_sweep.h"

namespace opweave::layered {

// The next three functions suit a device. cpu.cpp has overloads of them for the CPU. It also has the CPU's
// place_strips(), and cuda/placing.cuh the device's.

template <class Machine>
void order_strips(Machine& machine, const OrderStrip& ordering) {
  machine.for_each_workgroup(ordering.strips.size() * ordering.starts, ordering);
}

template <class Machine>
std::vector<int> route_gaps(Machine& machine, const BusRules& rules, const std::vector<int>& first_link) {
  return route_at_once(machine, rules, first_link);
}

// Counts each edge's points, sums the counts, and then draws every edge in its place.
template <class Machine>
void draw_edges(Machine& machine, int edges, const EdgePaths& paths, Layout& layout) {
  const MachineArrays<Machine> arrays{machine};
  DrawEdge drawing{
      .paths = paths, .first_point = arrays.template make<std::uint32_t>(edges + 1), .only_counts = true};
  machine.for_each(edges + 1, drawing);
  machine.exclusive_scan(drawing.first_point.data(), edges + 1);
  layout.first_point.resize(edges + 1);
  machine.fetch(layout.first_point, drawing.first_point.data());
  const std::uint32_t points = layout.first_point.back();
  drawing.only_counts = false;
  drawing.points = arrays.template make<Point>(points);
  drawing.steps = arrays.template make<std::uint8_t>(points);
  machine.for_each(edges, drawing);
  resize_on_all_threads(layout.points, points);
  resize_on_all_threads(layout.step, points);
  machine.fetch(layout.points, drawing.points.data());
  machine.fetch(layout.step, drawing.steps.data());
}

// Fills `x` for all strips, the wide ones first. A box that spans several strips must have the same borders
// in each, so those strips are first placed on trial, and the host fixes the borders from that. Then every
// other strip is placed by itself, and last the strips between them, which join their neighbours up.
template <class Machine>
void place_all_strips(Machine& machine, const Plan& plan, const OrderedGraph& ordered, Span<Length> x) {
  const MachineArrays<Machine> arrays{machine};
  const PlacementWork& work = plan.placement;
  const int strips = count_of(work.strips);
  PlaceStrip placing{.graph = ordered.graph,
                     .strips = arrays.share(work.strips),
                     .room = arrays.share(work.room),
                     .largest = work.largest,
                     .vertex_in_slot = ordered.vertex_in_slot,
                     .slot_of_vertex = ordered.slot_of_vertex,
                     .link_of_half_link_above = ordered.link_of_half_link_above,
                     .has_ports = !plan.sparse.port_ends.empty(),
                     .is_tight = plan.sparse.is_tight,
                     .steps_per_arc = work.steps_per_arc,
                     .bundled_pitch = plan.sparse.bundled_pitch,
                     .x = x};
  WidePlacement<Machine> wide(machine, plan, ordered, x);
  wide.place();
  std::vector<Length> fixed_x;
  if (!work.shared_vertices.empty()) {
    PlaceStrip trial = placing;
    trial.first_shared = arrays.share(work.first_shared);
    place_strips(machine, strips, trial);
    const auto trial_x =
        arrays.template compute<Length>(count_of(work.shared_vertices), [&](Span<Length> result) {
          return Gather<Length>{
              .values = x, .indices = arrays.share(work.shared_vertices), .gathered = result};
        });
    fixed_x = fix_borders(plan, trial_x);
    placing.fixed_x = arrays.share(fixed_x);
    wide.fix(placing.fixed_x);
  }
  placing.stride = 2;
  place_strips(machine, (strips + 1) / 2, placing);
  placing.first_strip = 1;
  placing.neighbours_placed = true;
  place_strips(machine, strips / 2, placing);
  assert(borders_are_straight(plan, arrays.copy_to_host(x), fixed_x));
}

template <class Machine>
class Passes {
 public:
  Passes(Machine& machine, const Job& job, const ProperArrays& proper)
      : machine_(machine),
        arrays_{machine},
        job_(job),
        sparse_(job.plan.sparse),
        proper_(proper),
        vertices_(proper.graph.trait.size()),
        links_(proper.leg_of_link.size()),
        graph_(proper.graph) {}

  Layout run() {
    begin("order", 0.3);
    reduce_crossings();
    begin("place", 0.6);
    assign_coordinates();
    begin("route", 0.8);
    return route_edges();
  }

 private:
  void begin(const char* pass, double done) {
    machine_.finish();
    job_.stopwatch.begin(pass, done);
  }

  template <class T>
  [[nodiscard]] Span<T> make(std::size_t count) const {
    return arrays_.template make<T>(count);
  }

  void reduce_crossings() {
    const OrderingWork& work = job_.plan.ordering;
    const auto starts = static_cast<std::size_t>(work.starts);
    const bool has_wide_strips = !work.wide_strips.empty();
    OrderStrip ordering{.graph = graph_,
                        .largest = work.largest,
                        .starts = work.starts,
                        .sweeps = work.sweeps,
                        .patience = work.patience,
                        .seed = job_.seed,
                        .folded = sparse_.folded,
                        .is_whole_graph = sparse_.is_small,
                        .ends_have_moved = has_wide_strips,
                        .best = make<int>(starts * vertices_),
                        .cost = make<std::int64_t>(starts * sparse_.layer_count)};
    if (work.known.empty()) {
      machine_.for_each(ordering.best.size(),
                        NumberSlots{.vertex_in_slot = ordering.best, .vertices = vertices_});
    } else {
      machine_.for_each(vertices_, Copy<int>{.from = machine_.share(work.known), .to = ordering.best.data()});
    }
    vertex_in_slot_ = ordering.best.subspan(0, vertices_);
    slot_of_vertex_ = make<int>(vertices_);
    const InvertOrder invert{.vertex_in_slot = vertex_in_slot_, .slot_of_vertex = slot_of_vertex_};
    std::optional<WideSweep<Machine>> wide;
    if (has_wide_strips) wide.emplace(machine_, job_.plan, graph_, vertex_in_slot_, slot_of_vertex_);
    for (const std::vector<Strip>& strips : work.rounds) {
      // The last sweep runs downwards, which leaves no lanes that cross within a wide strip.
      if (wide) {
        machine_.for_each(vertices_, invert);
        for (int left = ordering.round == 0 ? (work.sweeps - 1) | 1 : most(work.sweeps & ~1, 2); left > 0;
             --left)
          wide->sweep(left % 2 == 1 ? kAbove : kBelow);
      }
      ordering.strips = arrays_.share(strips);
      order_strips(machine_, ordering);
      ++ordering.round;
    }
    if (work.starts > 1) machine_.for_each_workgroup(1, MergeStarts{.ordering = ordering});
    machine_.for_each(vertices_, invert);
    assert(is_valid_order(view_of(sparse_, job_.plan.proper), arrays_.copy_to_host(vertex_in_slot_)));
  }

  [[nodiscard]] OrderedGraph ordered() const {
    return {.graph = graph_,
            .link_of_half_link_above = proper_.link_of_half_link_above,
            .vertex_in_slot = vertex_in_slot_,
            .slot_of_vertex = slot_of_vertex_};
  }

  void assign_coordinates() {
    x_ = make<Length>(vertices_);
    if (Machine::kIsDevice && job_.plan.placement.needs_fast_threads) {
      const std::vector<Length> x = place_on_cpu(job_.plan, arrays_.copy_to_host(vertex_in_slot_));
      machine_.for_each(vertices_, Copy<Length>{.from = machine_.share(x), .to = x_.data()});
    } else {
      place_all_strips(machine_, job_.plan, ordered(), x_);
    }

    const int layers = sparse_.layer_count;
    for (const int way : {kAbove, kBelow})
      machine_.for_each(vertices_,
                        CentreForks{.graph = graph_, .vertex_in_slot = vertex_in_slot_, .way = way, .x = x_});
    assert(neighbours_keep_their_room(job_.plan, arrays_.copy_to_host(vertex_in_slot_),
                                      arrays_.copy_to_host(x_)));
    const bool has_walls = sparse_.first_wall != kNone;
    column_extent_ = arrays_.template compute<Interval>(layers, [&](Span<Interval> extent) {
      return MeasureLayer{.graph = graph_,
                          .vertex_in_slot = vertex_in_slot_,
                          .x = x_,
                          .has_walls = has_walls,
                          .extent = extent};
    });
    widen_to_columns(sparse_, column_extent_);
    if (has_walls)
      machine_.for_each(layers,
                        PlaceWalls{.graph = graph_, .column_extent = arrays_.share(column_extent_), .x = x_});
  }

  Layout route_edges() {
    const LayoutInput& input = job_.input;
    const int segments = count_of(sparse_.segments);
    const Placed placed{.graph = graph_,
                        .slot_of_vertex = slot_of_vertex_,
                        .vertex_in_slot = vertex_in_slot_,
                        .x = x_,
                        .top_vertex = proper_.top_vertex,
                        .link_of_half_link_above = proper_.link_of_half_link_above,
                        .leg_of_link = proper_.leg_of_link,
                        .legs = proper_.legs,
                        .port_ends = arrays_.share(sparse_.port_ends)};
    const Span<LinkRoute> routes = make<LinkRoute>(links_);
    // The doglegs are found last, so until then their memory serves as two arrays of scratch.
    static_assert(sizeof(Dogleg) >= 2 * sizeof(int));
    const Span<Dogleg> doglegs = make<Dogleg>(links_);
    const Span<int> both(reinterpret_cast<int*>(doglegs.data()), std::size_t{2} * links_);
    const Span<int> scratch[2] = {both.subspan(0, links_), both.subspan(links_, links_)};

    machine_.for_each(vertices_,
                      PlaceTerminals{.placed = placed, .lists = {scratch[0], scratch[1]}, .routes = routes});
    machine_.for_each(count_of(sparse_.legs), RouteFlatLeg{.placed = placed, .routes = routes});
    const std::vector<int> tracks = route_gaps(
        machine_, BusRules{.layer_gap = input.layer_gap, .shape = input.edge_shape, .routes = routes},
        job_.plan.proper.first_link);
    assert(buses_keep_apart(job_.plan.proper, arrays_.copy_to_host(routes)));
    const Span<int> outermost_dogleg = make<int>(std::size_t{2} * segments);
    machine_.for_each(segments,
                      FindDoglegs{.placed = placed, .doglegs = doglegs, .outermost = outermost_dogleg});

    const bool has_sideways_titles = is_sideways(input.direction) && !sparse_.boxes.empty();
    const Frame frame = make_frame(
        input, sparse_, column_extent_, tracks,
        find_head_rooms(input, job_.plan,
                        has_sideways_titles ? arrays_.copy_to_host(vertex_in_slot_) : std::vector<int>{}),
        job_.aspect);
    const Routed routed{.placed = placed,
                        .rows = arrays_.share(frame.rows),
                        .orientation = {.direction = input.direction, .depth = frame.extent.height}};
    std::vector<Point> centre = arrays_.template compute<Point>(
        segments, [&](Span<Point> result) { return LocateSegment{.routed = routed, .centre = result}; });
    Layout layout;
    fill_layout(input, sparse_, frame, std::move(centre), layout);
    const EdgePaths paths{.routed = routed,
                          .first_leg = arrays_.share(sparse_.first_leg),
                          .itinerary = arrays_.share(sparse_.itinerary),
                          .port_loops = arrays_.share(sparse_.port_loops),
                          .routes = routes,
                          .doglegs = doglegs,
                          .outermost_dogleg = outermost_dogleg,
                          .shape = input.edge_shape};
    draw_edges(machine_, count_of(input.tail), paths, layout);
    return layout;
  }

  Machine& machine_;
  MachineArrays<Machine> arrays_;
  const Job& job_;
  const SparseGraph& sparse_;
  ProperArrays proper_;
  int vertices_, links_;
  ProperView graph_;
  Span<int> vertex_in_slot_, slot_of_vertex_;
  Span<Length> x_;
  std::vector<Interval> column_extent_;  // Per layer.
};

}  // namespace opweave::layered
