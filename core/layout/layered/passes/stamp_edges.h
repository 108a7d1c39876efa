// Writes the path of each edge from the drawings of the pieces that it passes.
#pragma once

#include <cstdint>

#include "core/layout/layered/passes/machine_arrays.h"

namespace opweave::layered {

// One piece's part of an edge.
struct Stage {
  int piece = kNone;
  EdgeId edge = kNone;  // In that piece's graph.
};

struct PlacedPiece {
  Point origin;     // Its top left corner.
  int first_edge;   // Its prototype's, in Stamps::edges.
  int first_owner;  // Its own, in Stamps::owners.
};

// An edge of a prototype's drawing.
struct DrawnEdge {
  std::uint32_t first_point, points;
  int via[2];  // As in Passage.
  bool jumps;  // It starts at a tag.
};

// The nodes at the two ends of such an edge, and its label.
struct DrawnEnds {
  Point centre[2];
  Size size[2];
  Point label;
};

// The drawings of all prototypes, end to end, and where their copies go.
struct Stamps {
  const LayoutInput& input;
  const Array<int>& first_stage;
  const Array<Stage>& stages;
  Array<PlacedPiece> pieces{};
  Array<EdgeId> owners{};
  Array<DrawnEdge> edges{};
  Array<DrawnEnds> ends{};
  Array<Point> points{};
  Array<std::uint8_t> steps{};
};

struct Itineraries {
  Span<const int> first_stage;
  Span<const Stage> stages;
  Span<const PlacedPiece> pieces;
  Span<const DrawnEdge> edges;

  // Calls visit(piece, edge) for each edge of a piece's graph that edge e takes, from its tail to its head.
  template <class Visit>
  OPWEAVE_HOST_DEVICE void for_each_passage(EdgeId e, Visit visit) const {
    for (int s = first_stage[e], end = first_stage[e + 1]; s < end; ++s) {
      const Stage stage = stages[s];
      const PlacedPiece piece = pieces[stage.piece];
      const DrawnEdge& edge = edges[piece.first_edge + stage.edge];
      if (edge.via[0] != kNone) visit(piece, edge.via[0]);
      visit(piece, stage.edge);
      if (edge.via[1] != kNone) visit(piece, edge.via[1]);
    }
  }
};

struct CountStampedPoints {
  Itineraries ways;
  Span<std::int64_t> points;

  OPWEAVE_HOST_DEVICE void operator()(EdgeId e) const {
    std::int64_t sum = 0;
    ways.for_each_passage(e, [&](const PlacedPiece& piece, EdgeId local) {
      sum += ways.edges[piece.first_edge + local].points;
    });
    points[e] = sum;
  }
};

struct StampEdge {
  Itineraries ways;
  Span<const EdgeId> owners;
  Span<const DrawnEnds> ends;
  Span<const Point> drawn_points;
  Span<const std::uint8_t> drawn_steps;
  Span<const NodeId> node[2];  // The input's tails and heads.
  Span<const Size> size;
  Span<const Outline> outline;
  Span<const std::int64_t> end_point;  // Per edge.
  Span<std::uint32_t> first_point;
  Span<Point> points;
  Span<std::uint8_t> steps;
  Span<Point> label_centre;

  OPWEAVE_HOST_DEVICE void operator()(EdgeId e) const {
    const auto first = static_cast<std::uint32_t>(e == 0 ? 0 : end_point[e - 1]);
    std::uint32_t at = first;
    bool owns_last = true;
    ways.for_each_passage(e, [&](const PlacedPiece& piece, EdgeId local) {
      const DrawnEdge edge = ways.edges[piece.first_edge + local];
      const bool owns = owners[piece.first_owner + local] == e;
      for (std::uint32_t i = 0; i < edge.points; ++i) {
        const Point p = drawn_points[edge.first_point + i];
        points[at + i] = {p.x + piece.origin.x, p.y + piece.origin.y};
        steps[at + i] = drawn_steps[edge.first_point + i] | (owns ? 0 : kShared);
      }
      steps[at] = at == first ? kStart : edge.jumps ? kJump : owns || owns_last ? kLine : kLine | kShared;
      at += edge.points;
      owns_last = owns;
    });
    if (e == 0) first_point[0] = 0;
    first_point[e + 1] = at;
    for (int end = 0; end < 2; ++end) {
      const Stage stage = ways.stages[ways.first_stage[e + end] - end];
      const PlacedPiece& piece = ways.pieces[stage.piece];
      const DrawnEnds& drawn = ends[piece.first_edge + stage.edge];
      reach_node(points[end == 0 ? first : at - 1], node[end][e], drawn.size[end],
                 {drawn.centre[end].x + piece.origin.x, drawn.centre[end].y + piece.origin.y});
      if (end == 1 && !label_centre.empty())
        label_centre[e] = {drawn.label.x + piece.origin.x, drawn.label.y + piece.origin.y};
    }
  }

 private:
  // A node that is smaller than its counterparts was drawn at their size, so its edges must reach further.
  OPWEAVE_HOST_DEVICE void reach_node(Point& end, NodeId v, Size drawn, Point centre) const {
    const Size own = size[v];
    if (own.width == drawn.width && own.height == drawn.height) return;
    const auto fit = [&](Length offset, Length mine, Length theirs) {
      return outline.empty() || outline[v] == Outline::kBox
                 ? limit(offset, -mine / 2, mine / 2)
                 : static_cast<Length>(std::int64_t{offset} * mine / most(theirs, 1));
    };
    end = {centre.x + fit(end.x - centre.x, own.width, drawn.width),
           centre.y + fit(end.y - centre.y, own.height, drawn.height)};
  }
};

// Fills in the layout's paths and the centres of its labels.
template <class Machine>
void stamp_edges(Machine& machine, const Stamps& stamps, Layout& layout) {
  const MachineArrays<Machine> arrays{machine};
  const LayoutInput& input = stamps.input;
  const int edges = count_of(input.tail);
  if (edges == 0) return;
  const Itineraries ways{.first_stage = arrays.share(stamps.first_stage),
                         .stages = arrays.share(stamps.stages),
                         .pieces = arrays.share(stamps.pieces),
                         .edges = arrays.share(stamps.edges)};
  const Span<std::int64_t> end_point = arrays.template make<std::int64_t>(edges);
  machine.for_each(edges, CountStampedPoints{.ways = ways, .points = end_point});
  arrays.running_sum(end_point);
  const auto points = static_cast<std::size_t>(arrays.last_of(end_point));
  concurrently(
      points, [&] { resize_on_all_threads(layout.points, points); },
      [&] {
        resize_on_all_threads(layout.step, points);
        resize_on_all_threads(layout.first_point, edges + 1);
        layout.label_centre.resize(input.label_size.size());
      });
  const StampEdge stamping{.ways = ways,
                           .owners = arrays.share(stamps.owners),
                           .ends = arrays.share(stamps.ends),
                           .drawn_points = arrays.share(stamps.points),
                           .drawn_steps = arrays.share(stamps.steps),
                           .node = {arrays.share(input.tail), arrays.share(input.head)},
                           .size = arrays.share(input.size),
                           .outline = arrays.share(input.outline),
                           .end_point = end_point,
                           .first_point = arrays.lend(layout.first_point),
                           .points = arrays.lend(layout.points),
                           .steps = arrays.lend(layout.step),
                           .label_centre = arrays.lend(layout.label_centre)};
  machine.for_each(edges, stamping);
  machine.fetch(layout.first_point, stamping.first_point.data());
  machine.fetch(layout.points, stamping.points.data());
  machine.fetch(layout.step, stamping.steps.data());
  machine.fetch(layout.label_centre, stamping.label_centre.data());
}

}  // namespace opweave::layered
