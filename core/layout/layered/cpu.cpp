// The layered layout on the host's threads.
#include <tbb/concurrent_hash_map.h>

#include <string>

#include "core/layout/cpu_machine.h"
#include "core/layout/layered/equal_strips.h"
#include "core/layout/layered/passes/run.h"

namespace opweave::layered {

namespace {

// The blocks of an unrolled network pose the same problem over and over, so each is solved once. A GPU
// solves them all at the same time anyway.
struct PlaceStripOnce {
  // From the bytes of a system's springs to its knots' x.
  using Solutions = tbb::concurrent_hash_map<std::string, std::vector<int>>;

  static constexpr std::size_t kMostKept = 1024;

  const PlaceStrip& placing;
  Solutions& solutions;

  void carve(Scratch& scratch) const { placing.carve(scratch); }

  void operator()(int task, Scratch scratch) const {
    placing.place(task, scratch, [&](const SpringSystem& system) {
      std::string key(reinterpret_cast<const char*>(system.springs), system.spring_count * sizeof(Spring));
      if (Solutions::const_accessor known; solutions.find(known, key)) {
        for (int k = 0; k < system.knot_count; ++k) system.knots[k].x = known->second[k];
        return;
      }
      placing.solve(system);
      if (solutions.size() >= kMostKept) return;
      std::vector<int> x(system.knot_count);
      for (int k = 0; k < system.knot_count; ++k) x[k] = system.knots[k].x;
      solutions.emplace(std::move(key), std::move(x));
    });
  }
};

// The paths of some edges, before their place among all is known.
struct Sketch {
  Array<Point> points;
  Array<std::uint8_t> steps;
  std::uint32_t used = 0, start = 0;

  // Counts `first_point` from the sketch's start.
  [[gnu::flatten]] void draw(const DrawEdge drawing, EdgeId first, EdgeId end,
                             std::vector<std::uint32_t>& first_point) {
    constexpr std::size_t kUsualPoints = 12;
    std::uint32_t drawn = 0;
    for (EdgeId e = first; e < end;) {
      drawing.prefetch(std::min(e + CpuMachine::kLookAhead, end - 1));
      const std::uint32_t count =
          drawing.draw(e, points.data() + drawn, steps.data() + drawn, points.size() - drawn);
      if (drawn + count <= points.size()) {
        first_point[++e] = drawn += count;
      } else {
        points.resize(std::max<std::size_t>(2 * (drawn + count), kUsualPoints * (end - first)));
        steps.resize(points.size());
      }
    }
    used = drawn;
  }
};

}  // namespace

// Orders one of each kind of strip, and copies that to the others.
void order_strips(CpuMachine& /*machine*/, int count, OrderStrip ordering) {
  const DeviceWork work;
  // A seed shuffles by the items' own numbers.
  if (count == 1 || ordering.seed != 0) return CpuMachine::for_each_task(count * ordering.starts, ordering);
  const std::span strips(ordering.strips, count);
  const std::vector<int> model = find_equal_strips(ordering.grid, ordering.best, strips);
  std::vector<Strip> distinct;
  for (int s = 0; s < count; ++s)
    if (model[s] == s) distinct.push_back(strips[s]);
  ordering.strips = distinct.data();
  CpuMachine::for_each_task(count_of(distinct), ordering);

  const int* const first_item = ordering.grid.first_item;
  for_each_task(count, [&](int s) {
    if (model[s] == s) return;
    const Strip from = strips[model[s]], to = strips[s];
    const int shift = first_item[to.first] - first_item[from.first];
    std::transform(ordering.best + first_item[from.first + from.first_fixed],
                   ordering.best + first_item[from.last + 1 - from.last_fixed],
                   ordering.best + first_item[to.first + to.first_fixed],
                   [&](int item) { return item + shift; });
    std::copy(ordering.cost + from.first, ordering.cost + from.last, ordering.cost + to.first);
  });
}

void place_strips(CpuMachine& /*machine*/, int count, const PlaceStrip& placing) {
  PlaceStripOnce::Solutions solutions;
  CpuMachine::for_each_task(count, PlaceStripOnce{placing, solutions});
}

// Going over every edge twice is slower here than drawing a batch of chunks apart, and then appending them.
void draw_edges(CpuMachine& /*machine*/, int edges, DrawEdge drawing, Layout& layout) {
  constexpr int kEdgesInChunk = 1024;
  std::vector<Sketch> sketches(edges <= kEdgesInChunk ? 1 : 16 * worker_count());
  resize_on_all_threads(layout.first_point, edges + 1);
  // One batch has too few pages for all threads to share, so they are faulted in ahead.
  constexpr std::size_t kPointsAhead = 4 << 20;
  std::size_t ready = 0;
  for (EdgeId done = 0; done < edges;) {
    const Chunks chunks{std::min(edges - done, count_of(sketches) * kEdgesInChunk), kEdgesInChunk};
    chunks.for_each([&](int chunk, int first, int end) {
      const DeviceWork work;
      sketches[chunk].draw(drawing, done + first, done + end, layout.first_point);
    });
    std::size_t total = layout.points.size();
    for (int chunk = 0; chunk < chunks.count(); ++chunk) {
      sketches[chunk].start = total;
      total += sketches[chunk].used;
    }
    const std::size_t edges_left = edges - done - chunks.items;
    const std::size_t expected = edges_left * total / (done + chunks.items);
    if (total > layout.points.capacity()) {
      // Room that stays unused costs only addresses.
      layout.points.reserve(total + 4 * edges_left + 3 * expected / 2);
      layout.step.reserve(layout.points.capacity());
      ready = layout.points.size();
    }
    if (total > ready) {
      const std::size_t end = std::min(total + std::min(expected, kPointsAhead), layout.points.capacity());
      fault_in(layout.points.data() + ready, (end - ready) * sizeof(Point));
      fault_in(layout.step.data() + ready, end - ready);
      ready = end;
    }
    concurrently(
        total, [&] { layout.points.resize(total); }, [&] { layout.step.resize(total); });
    chunks.for_each([&](int chunk, int first, int end) {
      const DeviceWork work;
      const Sketch& sketch = sketches[chunk];
      std::copy_n(sketch.points.begin(), sketch.used, layout.points.begin() + sketch.start);
      std::copy_n(sketch.steps.begin(), sketch.used, layout.step.begin() + sketch.start);
      for (int i = first; i < end; ++i) layout.first_point[done + i + 1] += sketch.start;
    });
    done += chunks.items;
  }
}

Layout run_on_cpu(const Job& job) {
  CpuMachine machine;
  return Passes(machine, job).run();
}

}  // namespace opweave::layered
