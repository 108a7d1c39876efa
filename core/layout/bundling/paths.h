// Writes the path of each edge, on any machine: straight, bowed if it has a twin, round its node if it is a
// loop, or along its bundled strand. One pass counts each path's points, and after a scan a second writes
// them.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/layout/bundling/backends.h"
#include "core/layout/bundling/passes.h"

namespace opweave::bundling {

struct Place {
  double x, y;

  OPWEAVE_HOST_DEVICE static Place of(Point p) { return {1.0 * p.x, 1.0 * p.y}; }
  OPWEAVE_HOST_DEVICE Place operator+(Place other) const { return {x + other.x, y + other.y}; }
  OPWEAVE_HOST_DEVICE Place operator-(Place other) const { return {x - other.x, y - other.y}; }
  OPWEAVE_HOST_DEVICE Place operator*(double factor) const { return {x * factor, y * factor}; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE double length() const { return sqrt(x * x + y * y); }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Point rounded() const { return {nearest(x), nearest(y)}; }

 private:
  OPWEAVE_HOST_DEVICE static Length nearest(double value) {
    const double raised = value + 0.5;
    const auto whole = static_cast<Length>(raised);
    return whole - (whole > raised);
  }
};

// A node, or its port: what an edge ends on.
struct Target {
  Place centre, half;
  Outline outline;

  // Less than 1 inside the outline.
  [[nodiscard]] OPWEAVE_HOST_DEVICE double gauge(Place p) const {
    const double x = fabs(p.x - centre.x) / most(half.x, 0.25), y = fabs(p.y - centre.y) / most(half.y, 0.25);
    return outline == Outline::kBox ? most(x, y) : outline == Outline::kDiamond ? x + y : sqrt(x * x + y * y);
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Place rim(Place towards) const {
    return centre + (towards - centre) * (1 / most(gauge(towards), 1.0));
  }
  // Whether a path that went by way of `p` would bend too close to it.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_beside(Place p) const {
    constexpr double kClear = 1.5;
    return fabs(p.x - centre.x) < kClear * most(half.x, 0.25) && gauge(p) < kClear;
  }
};

// All that decides the paths. The input's optional columns may be null.
struct Courses {
  Edges edges;
  StrandsOfEdges bundled;
  const Size *size, *label_size;
  const Outline* outline;
  const Port *tail_port, *head_port;
  const Twin* twins;
  bool is_curved;  // Else strands are drawn straight from each sample to the next.

  [[nodiscard]] OPWEAVE_HOST_DEVICE bool is_loop(EdgeId e) const { return edges.tail[e] == edges.head[e]; }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Target node(NodeId v) const {
    return {Place::of(edges.centre[v]),
            {size[v].width / 2.0, size[v].height / 2.0},
            outline == nullptr ? Outline::kBox : outline[v]};
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Target tail(EdgeId e) const { return end(edges.tail[e], tail_port, e); }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Target head(EdgeId e) const { return end(edges.head[e], head_port, e); }

  // The samples between the ends of an edge's strand.
  [[nodiscard]] OPWEAVE_HOST_DEVICE Vector* inner_samples(EdgeId e) const {
    return bundled.strands.samples + bundled.first_sample(e) + 1;
  }
  [[nodiscard]] OPWEAVE_HOST_DEVICE Place place_of(Vector sample) const {
    return Place{edges.square.x, edges.square.y} + Place{sample.x, sample.y} * edges.square.side;
  }

  // For an edge that follows no strand. Of an odd number of twins, the middle one is straight.
  [[nodiscard]] OPWEAVE_HOST_DEVICE bool bows(EdgeId e) const {
    return 2 * twins[e].index + 1 != twins[e].count && (head(e).centre - tail(e).centre).length() > 0;
  }

 private:
  [[nodiscard]] OPWEAVE_HOST_DEVICE Target end(NodeId v, const Port* ports, EdgeId e) const {
    if (ports == nullptr || !ports[e].present) return node(v);
    const Place low = Place::of(ports[e].area.low), high = Place::of(ports[e].area.high);
    return {Place::of(edges.centre[v]) + (low + high) * 0.5, (high - low) * 0.5, Outline::kBox};
  }
};

// It also drops the samples that lie beside the edge's ends, and closes up the others.
struct CountPoints {
  Courses courses;
  std::uint8_t* samples_kept;
  std::int64_t* points;

  OPWEAVE_HOST_DEVICE void operator()(EdgeId e) const {
    const int inner = courses.bundled.first_sample(e + 1) - courses.bundled.first_sample(e) - 2;
    int kept = 0;
    if (inner > 0) {
      const Target tail = courses.tail(e), head = courses.head(e);
      Vector* const samples = courses.inner_samples(e);
      for (int i = 0; i < inner; ++i)
        if (const Place p = courses.place_of(samples[i]); !tail.is_beside(p) && !head.is_beside(p))
          samples[kept++] = samples[i];
    }
    samples_kept[e] = static_cast<std::uint8_t>(kept);
    points[e] = courses.edges.old_points(e) > 0         ? courses.edges.old_points(e)
                : kept > 0                              ? (courses.is_curved ? 3 * kept + 1 : kept + 2)
                : courses.is_loop(e) || courses.bows(e) ? 4
                                                        : 2;
  }
};

struct Pen {
  Point* point;
  std::uint8_t* step;

  OPWEAVE_HOST_DEVICE void put(Place p, Step how) {
    *point++ = p.rounded();
    *step++ = how;
  }
  OPWEAVE_HOST_DEVICE void curve(Place first, Place second, Place end) {
    put(first, kControl);
    put(second, kControl);
    put(end, kCurve);
  }
  OPWEAVE_HOST_DEVICE void parabola(Place from, Place via, Place to) {
    curve(from + (via - from) * (2.0 / 3), to + (via - to) * (2.0 / 3), to);
  }
};

struct WritePath {
  Courses courses;
  const std::uint8_t* samples_kept;
  const std::int64_t* points_so_far;
  std::uint32_t* first_point;
  Pen start;
  Point* label_centre;  // May be null.

  OPWEAVE_HOST_DEVICE void operator()(EdgeId e) const {
    if (e == 0) first_point[0] = 0;
    first_point[e + 1] = static_cast<std::uint32_t>(points_so_far[e]);
    const std::int64_t first = e == 0 ? 0 : points_so_far[e - 1];
    Pen pen{start.point + first, start.step + first};
    const Place middle = courses.edges.old_points(e) > 0 ? leave_blank(e, pen)
                         : samples_kept[e] > 0           ? follow_strand(e, pen)
                         : courses.is_loop(e)            ? loop(e, pen)
                                                         : join(e, pen);
    if (label_centre != nullptr) label_centre[e] = middle.rounded();
  }

 private:
  // Each returns the place for a label.

  OPWEAVE_HOST_DEVICE Place leave_blank(EdgeId e, Pen& pen) const {
    for (int i = 0; i < courses.edges.old_points(e); ++i) pen.put({0, 0}, kStart);
    return {0, 0};
  }

  OPWEAVE_HOST_DEVICE Place loop(EdgeId e, Pen& pen) const {
    constexpr double kLoopStep = 250;
    const Target node = courses.node(courses.edges.tail[e]);
    const int index = courses.twins[e].index;
    const double reach = node.half.x + kLoopStep * (index + 1),
                 rise = most(node.half.y, 100.0) * (1 + 0.4 * index);
    const Place above = node.centre + Place{reach, -rise}, below = node.centre + Place{reach, rise};
    pen.put(node.rim(above), kStart);
    pen.curve(above + Place{kLoopStep / 2, 0}, below + Place{kLoopStep / 2, 0}, node.rim(below));
    const Length label_width = courses.label_size == nullptr ? 0 : courses.label_size[e].width;
    return node.centre + Place{reach + label_width / 2.0 + kLoopStep / 3, 0};
  }

  OPWEAVE_HOST_DEVICE Place join(EdgeId e, Pen& pen) const {
    constexpr double kBow = 220;
    const Target tail = courses.tail(e), head = courses.head(e);
    if (!courses.bows(e)) {
      const Place from = tail.rim(head.centre), to = head.rim(tail.centre);
      pen.put(from, kStart);
      pen.put(to, kLine);
      return (from + to) * 0.5;
    }
    const Twin twin = courses.twins[e];
    const Place way = (head.centre - tail.centre) * (courses.edges.tail[e] < courses.edges.head[e] ? 1 : -1);
    const double bow = least(kBow, way.length() / twin.count) * (2 * twin.index + 1 - twin.count);
    const Place via = (tail.centre + head.centre) * 0.5 + Place{-way.y, way.x} * (bow / way.length());
    const Place from = tail.rim(via), to = head.rim(via);
    pen.put(from, kStart);
    pen.parabola(from, via, to);
    return (from + to) * 0.25 + via * 0.5;
  }

  // Along a quadratic B-spline over the samples, or straight from each to the next.
  OPWEAVE_HOST_DEVICE Place follow_strand(EdgeId e, Pen& pen) const {
    const int count = samples_kept[e];
    const Vector* const samples = courses.inner_samples(e);
    const auto via = [&](int i) { return courses.place_of(samples[i]); };
    const Place from = courses.tail(e).rim(via(0)), to = courses.head(e).rim(via(count - 1));
    pen.put(from, kStart);
    if (courses.is_curved) {
      Place at = from;
      for (int i = 0; i < count; ++i) {
        const Place next = i + 1 < count ? (via(i) + via(i + 1)) * 0.5 : to;
        pen.parabola(at, via(i), next);
        at = next;
      }
    } else {
      for (int i = 0; i < count; ++i) pen.put(via(i), kLine);
      pen.put(to, kLine);
    }
    return count > 1 ? via(count / 2) : (from + to) * 0.25 + via(0) * 0.5;
  }
};

template <class Machine>
Paths draw_paths(Machine& machine, const Job& job) {
  constexpr int kMostCurvedSamples = 600'000;
  const LayoutInput& input = job.input;
  const int count = count_of(input.tail);
  const Edges edges{machine.share(input.tail), machine.share(input.head), machine.share(job.centre),
                    share_if_any(machine, job.first_old_point), Square::round(job.centre)};
  const StrandsOfEdges bundled = job.strength > 0 ? make_strands(machine, edges, count) : StrandsOfEdges{};
  if (bundled.strands.count > 0) bundle(machine, bundled.strands, static_cast<float>(job.strength));

  const Courses courses{.edges = edges,
                        .bundled = bundled,
                        .size = machine.share(input.size),
                        .label_size = share_if_any(machine, input.label_size),
                        .outline = share_if_any(machine, input.outline),
                        .tail_port = share_if_any(machine, input.tail_port),
                        .head_port = share_if_any(machine, input.head_port),
                        .twins = machine.share(job.twins),
                        .is_curved = bundled.strands.sample_count <= kMostCurvedSamples};
  auto* const samples_kept = machine.template make<std::uint8_t>(count);
  auto* const points_so_far = machine.template make<std::int64_t>(count);
  machine.for_each(count, CountPoints{courses, samples_kept, points_so_far});
  machine.running_sum(points_so_far, count);

  Paths paths;
  paths.bundled = bundled.strands.count > 0;
  resize_on_all_threads(paths.first_point, count + 1);
  resize_on_all_threads(paths.points, read_one(machine, points_so_far + count - 1));
  resize_on_all_threads(paths.step, paths.points.size());
  paths.label_centre.resize(input.label_size.size());
  const WritePath writing{courses,
                          samples_kept,
                          points_so_far,
                          machine.lend(paths.first_point),
                          {machine.lend(paths.points), machine.lend(paths.step)},
                          paths.label_centre.empty() ? nullptr : machine.lend(paths.label_centre)};
  machine.for_each(count, writing);
  machine.fetch(paths.first_point, writing.first_point);
  machine.fetch(paths.points, writing.start.point);
  machine.fetch(paths.step, writing.start.step);
  machine.fetch(paths.label_centre, writing.label_centre);
  return paths;
}

}  // namespace opweave::bundling
