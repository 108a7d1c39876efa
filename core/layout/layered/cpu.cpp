// The layered layout on the host's threads.
#include <tbb/concurrent_hash_map.h>

#include <string>

#include "core/layout/cpu_machine.h"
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

}  // namespace

void place_strips(CpuMachine& /*machine*/, int count, const PlaceStrip& placing) {
  PlaceStripOnce::Solutions solutions;
  CpuMachine::for_each_task(count, PlaceStripOnce{placing, solutions});
}

// Drawing into pieces and joining them is quicker here than going over every edge twice.
void draw_edges(CpuMachine& /*machine*/, int edges, DrawEdge drawing, Layout& layout) {
  struct Piece {
    Array<Point> points;
    Array<std::uint8_t> steps;
  };
  constexpr std::size_t kUsualPoints = 16;
  const Chunks chunks{edges, kGrain / 2};
  std::vector<Piece> pieces(chunks.count()), sketches(chunks.count() > 1 ? worker_count() : 1);
  std::vector<std::uint32_t> before(chunks.count() + 1);
  resize_on_all_threads(layout.first_point, edges + 1);
  chunks.for_each([&](int chunk, EdgeId first, EdgeId end) {
    auto& [points, steps] = sketches[chunks.count() > 1 ? worker_index() : 0];
    std::uint32_t used = 0;
    for (EdgeId e = first; e < end;) {
      drawing.prefetch(std::min(e + CpuMachine::kLookAhead, end - 1));
      const std::uint32_t count =
          drawing.draw(e, points.data() + used, steps.data() + used, points.size() - used);
      if (used + count <= points.size()) {
        layout.first_point[++e] = used += count;
      } else {
        points.resize(std::max<std::size_t>(2 * (used + count), kUsualPoints * (end - first)));
        steps.resize(points.size());
      }
    }
    pieces[chunk] = {{points.begin(), points.begin() + used}, {steps.begin(), steps.begin() + used}};
    before[chunk + 1] = used;
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  resize_on_all_threads(layout.points, before.back());
  resize_on_all_threads(layout.step, before.back());
  chunks.for_each([&](int chunk, EdgeId first, EdgeId end) {
    std::ranges::copy(pieces[chunk].points, layout.points.begin() + before[chunk]);
    std::ranges::copy(pieces[chunk].steps, layout.step.begin() + before[chunk]);
    for (EdgeId e = first; e < end; ++e) layout.first_point[e + 1] += before[chunk];
  });
}

Layout run_on_cpu(const Job& job) {
  CpuMachine machine;
  return Passes(machine, job).run();
}

}  // namespace opweave::layered
