#include "core/layout/free_edges.h"

#include <algorithm>
#include <cmath>

#include "core/layout/bundling/backends.h"
#include "core/layout/indexing.h"

namespace opweave {
namespace {

constexpr double kBow = 220, kLoopStep = 250;
// In shares of the drawing's longer side.
constexpr double kShortestBundled = 0.03, kSampleSpacing = 1.0 / 56;
// Beyond these, samples are spaced wider, and joined by lines in place of curves.
constexpr double kMostSamplesInAll = 2'500'000, kMostCurvedSamples = 600'000;

struct Place {
  double x, y;

  Place operator+(Place other) const { return {x + other.x, y + other.y}; }
  Place operator-(Place other) const { return {x - other.x, y - other.y}; }
  Place operator*(double factor) const { return {x * factor, y * factor}; }
  [[nodiscard]] double length() const { return std::sqrt(x * x + y * y); }
  [[nodiscard]] Point rounded() const {
    return {static_cast<Length>(std::floor(x + 0.5)), static_cast<Length>(std::floor(y + 0.5))};
  }
};

Place place_of(Point p) { return {1.0 * p.x, 1.0 * p.y}; }

// A node, or its port: what an edge ends on.
struct Target {
  Place centre, half;
  Outline outline;

  // Less than 1 inside the outline.
  [[nodiscard]] double gauge(Place p) const {
    const double x = std::abs(p.x - centre.x) / std::max(half.x, 0.25),
                 y = std::abs(p.y - centre.y) / std::max(half.y, 0.25);
    return outline == Outline::kBox       ? std::max(x, y)
           : outline == Outline::kDiamond ? x + y
                                          : std::sqrt(x * x + y * y);
  }
  [[nodiscard]] Place rim(Place towards) const {
    return centre + (towards - centre) * (1 / std::max(gauge(towards), 1.0));
  }
};

// Per edge: its place among the edges that join the same two nodes, and their number.
struct Twin {
  int index = 0, count = 1;
};

std::vector<Twin> find_twins(const LayoutInput& input) {
  const int nodes = count_of(input.size);
  const Buckets by_lower(nodes, count_of(input.tail),
                         [&](EdgeId e) { return std::min(input.tail[e], input.head[e]); });
  std::vector<Twin> twins(input.tail.size());
  std::vector<int> seen(nodes);
  for (NodeId v = 0; v < nodes; ++v) {
    const auto seen_of = [&](EdgeId e) -> int& { return seen[std::max(input.tail[e], input.head[e])]; };
    for (const EdgeId e : by_lower[v]) twins[e].index = seen_of(e)++;
    for (const EdgeId e : by_lower[v]) twins[e].count = seen_of(e);
    for (const EdgeId e : by_lower[v]) seen_of(e) = 0;
  }
  return twins;
}

// The bundled course of the long edges that have no path.
class Bundles {
 public:
  Bundles(const LayoutInput& input, const Layout& layout, double strength, BackendChoice& backend) {
    if (strength <= 0) return;
    const auto [left, right] = std::ranges::minmax(layout.centre, {}, &Point::x);
    const auto [top, bottom] = std::ranges::minmax(layout.centre, {}, &Point::y);
    origin_ = place_of({left.x, top.y});
    side_ = std::max({1.0 * right.x - left.x, 1.0 * bottom.y - top.y, 1.0});
    const auto in_square = [&](NodeId v) {
      const Place p = (place_of(layout.centre[v]) - origin_) * (1 / side_);
      return Vector{static_cast<float>(p.x), static_cast<float>(p.y)};
    };
    strand_of_edge_.assign(input.tail.size(), kNone);
    double lengths = 0;
    for (EdgeId e = 0; e < count_of(input.tail); ++e) {
      const Vector from = in_square(input.tail[e]), to = in_square(input.head[e]);
      if (layout.first_point[e] < layout.first_point[e + 1] || (to - from).length() < kShortestBundled)
        continue;
      strand_of_edge_[e] = count_of(job_.from);
      job_.from.push_back(from);
      job_.to.push_back(to);
      lengths += (to - from).length();
    }
    const double spacing = std::max(kSampleSpacing, lengths / kMostSamplesInAll);
    for (std::size_t i = 0; i < job_.from.size(); ++i) {
      const auto count = static_cast<int>((job_.to[i] - job_.from[i]).length() / spacing) + 3;
      job_.first_sample.push_back(job_.first_sample.back() + std::min(count, bundling::kMostSamples));
    }
    job_.strength = static_cast<float>(strength);
    if (!job_.from.empty())
      samples_ = backend.run([&] { return bundling::run_on_cpu(job_); },
                             [&] { return bundling::run_on_cuda(job_); });
  }

  // The samples between the edge's ends. None if it is not bundled.
  void course(EdgeId e, std::vector<Place>& places) const {
    const int strand = value_or(strand_of_edge_, e, kNone);
    if (strand == kNone) return;
    for (int i = job_.first_sample[strand] + 1; i + 1 < job_.first_sample[strand + 1]; ++i)
      places.push_back(origin_ + Place{samples_[i].x, samples_[i].y} * side_);
  }
  [[nodiscard]] double sample_count() const { return count_of(samples_); }

 private:
  bundling::Job job_;
  std::vector<int> strand_of_edge_;
  std::vector<Vector> samples_;
  Place origin_{};
  double side_ = 1;
};

struct Paths {
  std::vector<Point> points;
  std::vector<std::uint8_t> step;
};

class PathWriter {
 public:
  PathWriter(const LayoutInput& input, const Layout& old, Paths& paths)
      : input_(input), old_(old), paths_(paths) {}

  void copy(EdgeId e) {
    const auto first = old_.first_point[e], end = old_.first_point[e + 1];
    paths_.points.insert(paths_.points.end(), old_.points.begin() + first, old_.points.begin() + end);
    paths_.step.insert(paths_.step.end(), old_.step.begin() + first, old_.step.begin() + end);
  }

  // Each returns the path's middle.
  Place loop(EdgeId e, Twin twin) {
    const Target node = target(input_.tail[e], {});
    const double reach = node.half.x + kLoopStep * (twin.index + 1),
                 rise = std::max(node.half.y, 100.0) * (1 + 0.4 * twin.index);
    const Place above = node.centre + Place{reach, -rise}, below = node.centre + Place{reach, rise};
    put(node.rim(above), kStart);
    curve(above + Place{kLoopStep / 2, 0}, below + Place{kLoopStep / 2, 0}, node.rim(below));
    return node.centre + Place{reach + value_or(input_.label_size, e, {}).width / 2.0 + kLoopStep / 3, 0};
  }

  // Along a quadratic B-spline over `via`, or straight from each to the next.
  Place join(EdgeId e, Twin twin, std::vector<Place>& via, bool curved) {
    const Target tail = target(input_.tail[e], value_or(input_.tail_port, e, {}));
    const Target head = target(input_.head[e], value_or(input_.head_port, e, {}));
    std::erase_if(via, [&](Place p) { return tail.gauge(p) < 1.5 || head.gauge(p) < 1.5; });
    const Place way = (head.centre - tail.centre) * (input_.tail[e] < input_.head[e] ? 1 : -1);
    if (via.empty() && 2 * twin.index + 1 != twin.count && way.length() > 0) {
      const double bow = std::min(kBow, way.length() / twin.count) * (2 * twin.index + 1 - twin.count);
      via.push_back((tail.centre + head.centre) * 0.5 + Place{-way.y, way.x} * (bow / way.length()));
      curved = true;
    }
    Place at = tail.rim(via.empty() ? head.centre : via.front());
    const Place end = head.rim(via.empty() ? tail.centre : via.back());
    const Place middle = via.empty()      ? (at + end) * 0.5
                         : via.size() > 1 ? via[via.size() / 2]
                                          : (at + end) * 0.25 + via[0] * 0.5;
    put(at, kStart);
    for (std::size_t i = 0; i < via.size(); ++i) {
      const Place next = i + 1 < via.size() ? (via[i] + via[i + 1]) * 0.5 : end;
      curved ? curve(at + (via[i] - at) * (2.0 / 3), next + (via[i] - next) * (2.0 / 3), next)
             : put(via[i], kLine);
      at = next;
    }
    if (via.empty() || !curved) put(end, kLine);
    return middle;
  }

 private:
  [[nodiscard]] Target target(NodeId v, const Port& port) const {
    const Place centre = place_of(old_.centre[v]), low = place_of(port.area.low),
                high = place_of(port.area.high);
    if (port.present) return {centre + (low + high) * 0.5, (high - low) * 0.5, Outline::kBox};
    return {centre,
            {input_.size[v].width / 2.0, input_.size[v].height / 2.0},
            value_or(input_.outline, v, Outline::kBox)};
  }
  void put(Place p, Step step) {
    paths_.points.push_back(p.rounded());
    paths_.step.push_back(step);
  }
  void curve(Place first, Place second, Place end) {
    put(first, kControl);
    put(second, kControl);
    put(end, kCurve);
  }

  const LayoutInput& input_;
  const Layout& old_;
  Paths& paths_;
};

}  // namespace

void draw_free_edges(const LayoutInput& input, double bundling, BackendChoice& backend, Layout& layout) {
  layout.first_point.resize(input.tail.size() + 1);
  layout.label_centre.resize(input.label_size.size());
  const Bundles bundles(input, layout, bundling, backend);
  const std::vector<Twin> twins = find_twins(input);
  const Chunks chunks{count_of(input.tail)};
  std::vector<Paths> parts(chunks.count());
  Array<std::uint32_t> end_in_part(chunks.items);
  chunks.for_each([&](int chunk, EdgeId first, EdgeId end) {
    Paths paths;
    PathWriter writer(input, layout, paths);
    std::vector<Place> via;
    for (EdgeId e = first; e < end; ++e) {
      if (layout.first_point[e] < layout.first_point[e + 1]) {
        writer.copy(e);
      } else {
        via.clear();
        bundles.course(e, via);
        const Place middle =
            input.tail[e] == input.head[e]
                ? writer.loop(e, twins[e])
                : writer.join(e, twins[e], via, bundles.sample_count() <= kMostCurvedSamples);
        if (!layout.label_centre.empty()) layout.label_centre[e] = middle.rounded();
      }
      end_in_part[e] = paths.points.size();
    }
    parts[chunk] = std::move(paths);
  });

  std::vector<std::uint32_t> start{0};
  for (const Paths& part : parts) start.push_back(start.back() + part.points.size());
  resize_on_all_threads(layout.points, start.back());
  resize_on_all_threads(layout.step, start.back());
  chunks.for_each([&](int chunk, EdgeId first, EdgeId end) {
    std::ranges::copy(parts[chunk].points, layout.points.begin() + start[chunk]);
    std::ranges::copy(parts[chunk].step, layout.step.begin() + start[chunk]);
    for (EdgeId e = first; e < end; ++e) layout.first_point[e + 1] = start[chunk] + end_in_part[e];
  });
  layout.bundled = bundles.sample_count() > 0;
}

}  // namespace opweave
