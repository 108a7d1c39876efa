// Times one layout.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/bench/quality.h"
#include "core/layout/layout.h"

namespace opweave {

struct LayoutTimes {
  double median = 0, fastest = 0, slowest = 0;  // Seconds, transfers included.
  double cold = 0;               // The first run, which also pays for loading kernels and starting threads.
  double host = 0;               // Of the median run, under CUDA: LayoutReport::host_seconds.
  std::vector<PassTime> passes;  // Of the median run.
  std::optional<std::int64_t> peak_rss_bytes;
};

struct Measurement {
  std::string graph;
  bool generated = false;
  std::int64_t ops = 0, nodes = 0, edges = 0;
  std::string method;
  std::string backend, device;  // A peer's name stands for its back end.
  Size extent;
  std::optional<LayoutTimes> times;  // None from a simulated device, or if there is a problem.
  std::vector<Score> quality;
  std::string problem;  // Why there is no drawing.

  [[nodiscard]] double ops_per_second() const { return static_cast<double>(ops) / times->median; }
};

// A simulator's times say nothing about a GPU, so they are never reported.
inline bool is_simulated(const std::string& device) { return device.find("cudasim") != std::string::npos; }

// One cold run, which is timed by itself, and then `runs` warm ones. Fills in what the layout tells, and if
// `scored` its quality.
void measure_layout(const LayoutInput& input, const LayoutOptions& options, int runs, bool scored,
                    Measurement& measurement);

}  // namespace opweave
