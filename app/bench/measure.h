// Times one layout, and reports many such measurements.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/layout/layout.h"
#include "render/output/sink.h"

namespace opweave {

struct LayoutTimes {
  double median = 0, fastest = 0, slowest = 0;  // Seconds, transfers included.
  std::vector<PassTime> passes;                 // Of the median run.
  std::optional<std::int64_t> peak_rss_bytes;
};

struct Measurement {
  std::string graph;
  std::int64_t ops = 0, nodes = 0, edges = 0;
  std::string backend, device;
  Size extent;
  std::optional<LayoutTimes> times;  // None from a simulated device.
};

// One run to warm up, then `runs` timed ones. Fills in what the layout tells.
void measure_layout(const LayoutInput& input, const LayoutOptions& options, int runs,
                    Measurement& measurement);

std::string table_header();
std::string table_row(const Measurement& measurement);
void write_measurements(const std::vector<Measurement>& measurements, int runs, const Sink& sink);

}  // namespace opweave
