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

Layout run_on_cpu(const Job& job) {
  CpuMachine machine;
  return Passes(machine, job).run();
}

}  // namespace opweave::layered
