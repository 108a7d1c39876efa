#include "core/layout/force/force.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "core/layout/boxes.h"
#include "core/layout/force/backends.h"
#include "core/layout/force/compaction.h"
#include "core/layout/force/lengths.h"
#include "core/layout/force/overlaps.h"
#include "core/layout/force/quantile.h"
#include "core/layout/force/shaping.h"

namespace opweave::force {
namespace {

// A smaller drawing shows well however it lies.
constexpr int kFewestToShape = 40;

// A connected part of the graph, or all the parts that have a pin.
struct Component {
  std::vector<NodeId> nodes;
  std::vector<Arc> arcs;
  std::vector<Length> length;        // Per arc, if the input has lengths.
  std::vector<std::uint8_t> is_box;  // Per node, if the drawing is to be compact.
  std::vector<Size> room;            // Per node: its size and the gap round it.
  std::vector<std::uint8_t> pinned;  // Empty if none is.
  std::vector<Point> centre;
};

std::vector<Component> split(const LayoutInput& input, const std::vector<std::uint8_t>& is_box) {
  const int nodes = count_of(input.size);
  DisjointSets sets(nodes);
  for (EdgeId e = 0; e < count_of(input.tail); ++e) sets.join(input.tail[e], input.head[e]);
  NodeId first_pinned = kNone;
  for (NodeId v = 0; v < count_of(input.pinned); ++v) {
    if (!input.pinned[v]) continue;
    if (first_pinned == kNone) first_pinned = v;
    sets.join(first_pinned, v);
  }
  std::vector<Component> components;
  std::vector<int> component_of(nodes), index(nodes);
  for (NodeId v = 0; v < nodes; ++v) {
    if (sets.find(v) == v) components.emplace_back();
    component_of[v] = sets.find(v) == v ? count_of(components) - 1 : component_of[sets.find(v)];
    Component& component = components[component_of[v]];
    index[v] = count_of(component.nodes);
    component.nodes.push_back(v);
    if (!is_box.empty()) component.is_box.push_back(is_box[v]);
    component.room.push_back(
        {input.size[v].width + input.node_gap / 2 + 2, input.size[v].height + input.node_gap / 2 + 2});
    if (first_pinned != kNone && sets.find(first_pinned) == sets.find(v))
      component.pinned.push_back(input.pinned[v]);
  }
  for (EdgeId e = 0; e < count_of(input.tail); ++e) {
    const float weight = std::clamp(static_cast<float>(value_or(input.weight, e, 1)), 0.1F, 100.0F);
    if (input.tail[e] == input.head[e]) continue;
    Component& component = components[component_of[input.tail[e]]];
    component.arcs.push_back({index[input.tail[e]], index[input.head[e]], weight});
    if (!input.length.empty()) component.length.push_back(input.length[e] == 0 ? kInch : input.length[e]);
  }
  std::ranges::stable_sort(components, std::greater{}, [](const Component& c) {
    return std::pair{!c.pinned.empty(), c.nodes.size()};
  });
  return components;
}

Vector flow_of(Direction direction, double pull) {
  const auto strength = static_cast<float>(0.9 * pull);
  const float along = direction == Direction::kUp || direction == Direction::kLeft ? -strength : strength;
  return direction == Direction::kDown || direction == Direction::kUp ? Vector{0, along} : Vector{along, 0};
}

// Between the simulation's coordinates and the drawing's.
class Mapping {
 public:
  Mapping(const LayoutInput& input, const Component& component)
      : component_(component), may_overlap_(input.may_overlap) {
    for (const Size room : component.room)
      edge_length_ += 0.75 * (room.width + room.height) / count_of(component.room);
    edge_length_ += input.layer_gap / 2.0;
    scale_ = edge_length_ / kEdgeLength;
    const auto pin = std::ranges::find(component.pinned, 1);
    if (pin != component.pinned.end())
      origin_ = input.position[component.nodes[pin - component.pinned.begin()]];
  }

  // Without pins any scale will do, so the edges get a good length and the nodes room.
  void fit(const std::vector<Vector>& position, bool roughly) {
    if (!component_.pinned.empty() || component_.arcs.empty()) return;
    const float median = quantile(count_of(component_.arcs), 0.5, [&](int a) {
      return (position[component_.arcs[a].tail] - position[component_.arcs[a].head]).length();
    });
    scale_ = edge_length_ / std::max(median, kEdgeLength / 16);
    if (!may_overlap_ && !roughly) scale_ = std::max(scale_, roomy_scale(position, component_.room));
    float furthest = 1;
    for (const Vector p : position) furthest = std::max({furthest, std::abs(p.x), std::abs(p.y)});
    scale_ = std::min(scale_, 250'000.0 * kInch / furthest);
  }

  [[nodiscard]] Point to_drawing(Vector p) const {
    return {to_length(origin_.x + p.x * scale_), to_length(origin_.y + p.y * scale_)};
  }
  [[nodiscard]] Vector to_simulation(Point p) const {
    return {static_cast<float>((1.0 * p.x - origin_.x) / scale_),
            static_cast<float>((1.0 * p.y - origin_.y) / scale_)};
  }

 private:
  const Component& component_;
  bool may_overlap_;
  double edge_length_ = 0, scale_ = 1;
  Point origin_;
};

// Lets a watcher see as many frames as cost it a small share of the time.
class FramePacer {
 public:
  bool wants_frame() { return (began_ = Clock::now()) >= due_; }
  void note_shown() { due_ = began_ + kTimeForEachFrame * (Clock::now() - began_); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int kTimeForEachFrame = 8;  // Times what the frame itself took.

  Clock::time_point began_, due_;
};

// Begins on the CPU if CUDA is still starting, and moves to the device before the first level that finds it
// ready.
std::vector<Vector> simulate(const Job& job, BackendChoice& backend) {
  // The finest level takes about this share of the work, and is the last chance to move.
  constexpr double kFinestShare = 0.4;
  Settled settled;
  if (job.nodes < job.fewest_on_device || !backend.has_cuda_for(0))
    settled = run_on_cpu(job, [&](int level) { return backend.has_cuda_for(level == 0 ? kFinestShare : 0); });
  if (settled.level != 0)
    settled = backend.run([&] { return run_on_cpu(job); }, [&] { return run_on_cuda(job, settled); });
  return std::move(settled.position);
}

class Settler {
 public:
  Settler(const LayoutInput& input, const LayoutOptions& options, Component& component)
      : input_(input), options_(options), component_(component), mapping_(input, component) {
    for (int v = 0; v < count_of(component.pinned); ++v)
      pins_.push_back({mapping_.to_simulation(input.position[component.nodes[v]]), component.pinned[v] != 0});
  }

  [[nodiscard]] Job job() const {
    return {count_of(component_.nodes),
            component_.arcs,
            pins_,
            options_.effort,
            options_.seed,
            flow_of(input_.direction, options_.pull)};
  }

  // The frames show other components' nodes at the origin.
  void add_watcher(Job& job) {
    job.wants_frame = [this] { return count_of(component_.nodes) < kLargeComponent || pacer_.wants_frame(); };
    job.watch = [this](const std::vector<Vector>& position) {
      std::vector<Point> centre(input_.size.size());
      mapping_.fit(position, true);
      for_each_index(count_of(position),
                     [&](int v) { centre[component_.nodes[v]] = mapping_.to_drawing(position[v]); });
      options_.watch(centre);
      pacer_.note_shown();
    };
  }

  // Without a `backend` it stays on the CPU.
  void finish(std::vector<Vector> position, BackendChoice* backend) {
    const bool is_free = component_.pinned.empty() && component_.length.empty() && !component_.arcs.empty();
    if (is_free && options_.pull == 0 && position.size() >= kFewestToShape) {
      curl_tails(position, component_.arcs);
      turn_to_fit(position, options_.aspect);
    }
    if (is_free && !component_.is_box.empty())
      component_.centre =
          compact({component_.room, component_.is_box, component_.arcs, options_.aspect, options_.pull == 0},
                  std::move(position));
    else
      scale(position);
    if (!input_.may_overlap) separate(backend);
  }

 private:
  void separate(BackendChoice* backend) {
    const Crowding crowding{component_.centre, component_.room, component_.pinned};
    const auto on_cpu = [&] { return separate_on_cpu(crowding); };
    component_.centre =
        backend != nullptr && count_of(component_.nodes) >= kFewestOnDevice && backend->has_cuda_for(0)
            ? backend->run(on_cpu, [&] { return separate_on_cuda(crowding); })
            : on_cpu();
  }

  void scale(const std::vector<Vector>& position) {
    mapping_.fit(position, false);
    component_.centre.resize(position.size());
    for_each_index(count_of(position), [&](int v) {
      component_.centre[v] = value_or(component_.pinned, v, 0) ? input_.position[component_.nodes[v]]
                                                               : mapping_.to_drawing(position[v]);
    });
    if (component_.length.empty()) return;
    fit_lengths(component_.centre, component_.arcs, component_.length, component_.pinned);
    if (component_.pinned.empty() && !input_.may_overlap)
      scale_until_clear(component_.centre, component_.arcs, component_.room);
  }

  const LayoutInput& input_;
  const LayoutOptions& options_;
  Component& component_;
  Mapping mapping_;
  std::vector<Pin> pins_;
  FramePacer pacer_;
};

// The first component stays where it is, with its pins.
std::vector<Point> pack(const LayoutInput& input, const std::vector<Component>& components, Size aspect) {
  std::vector<Point> low;
  std::vector<Size> extent;
  for (const Component& component : components) {
    Box box{component.centre.front(), component.centre.front()};
    for (std::size_t v = 0; v < component.nodes.size(); ++v) {
      const Size room = component.room[v];
      box = joined(
          box, box_around(component.centre[v], {room.width + input.node_gap, room.height + input.node_gap}));
    }
    low.push_back(box.low);
    extent.push_back({to_length(1.0 + box.high.x - box.low.x), to_length(1.0 + box.high.y - box.low.y)});
  }
  const std::vector<Point> corner = pack_rectangles(extent, aspect);
  std::vector<Point> centre(input.size.size());
  for (std::size_t c = 0; c < components.size(); ++c) {
    const double x = 1.0 * corner[c].x - low[c].x - corner[0].x + low[0].x,
                 y = 1.0 * corner[c].y - low[c].y - corner[0].y + low[0].y;
    for (std::size_t v = 0; v < components[c].nodes.size(); ++v)
      centre[components[c].nodes[v]] = {to_length(components[c].centre[v].x + x),
                                        to_length(components[c].centre[v].y + y)};
  }
  return centre;
}

}  // namespace

std::vector<Point> place_flat(const LayoutInput& input, const LayoutOptions& options,
                              const std::vector<std::uint8_t>& is_box, const Supervisor* supervisor) {
  if (supervisor != nullptr) supervisor->stopwatch.begin("components", 0);
  std::vector<Component> components = split(input, is_box);
  std::size_t large = 0;
  for (; supervisor != nullptr && large < components.size() &&
         (large == 0 || components[large].nodes.size() >= kLargeComponent);
       ++large) {
    Stopwatch& stopwatch = supervisor->stopwatch;
    stopwatch.begin("coarsen", 0.05);
    Settler settler(input, options, components[large]);
    Job job = settler.job();
    job.progress = [&](double done) { stopwatch.begin("forces", 0.1 + 0.7 * done); };
    if (options.watch && large == 0) settler.add_watcher(job);
    std::vector<Vector> position = simulate(job, supervisor->backend);
    stopwatch.begin("overlaps", 0.8);
    settler.finish(std::move(position), &supervisor->backend);
  }
  if (supervisor != nullptr) supervisor->stopwatch.begin("components", 0.85);
  const std::span small = std::span(components).subspan(large);
  for_each_task(count_of(small), [&](int c) {
    if (small[c].nodes.size() == 1 && small[c].pinned.empty()) return void(small[c].centre.emplace_back());
    Settler settler(input, options, small[c]);
    settler.finish(run_on_cpu(settler.job()).position, nullptr);
  });
  return pack(input, components, options.aspect);
}

}  // namespace opweave::force
