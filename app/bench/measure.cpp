#include "app/bench/measure.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/machine.h"
#include "app/timings.h"
#include "core/json_writer.h"

namespace opweave {

void measure_layout(const LayoutInput& input, const LayoutOptions& options, int runs,
                    Measurement& measurement) {
  const bool peak_is_ours = reset_peak_rss();
  {
    const Layout layout = lay_out(input, options);
    measurement.backend = layout.report.backend;
    measurement.device = layout.report.device;
    measurement.extent = layout.extent;
  }
  if (measurement.device.find("cudasim") != std::string::npos) return;
  std::vector<LayoutTimes> samples(runs);
  for (LayoutTimes& sample : samples) {
    const Timer timer;
    const Layout layout = lay_out(input, options);
    sample.median = timer.seconds();
    sample.passes = layout.report.passes;
  }
  std::ranges::sort(samples, {}, &LayoutTimes::median);
  LayoutTimes& times = measurement.times.emplace(samples[samples.size() / 2]);
  times.fastest = samples.front().median;
  times.slowest = samples.back().median;
  if (peak_is_ours) times.peak_rss_bytes = peak_rss_bytes();
}

std::string table_header() {
  return fmt::format("{:<28} {:>9} {:>9} {:<7} {:>10} {:>7} {:>11} {:>8}\n", "graph", "ops", "edges",
                     "backend", "median ms", "spread", "ops/s", "peak MB");
}

std::string table_row(const Measurement& m) {
  std::string row = fmt::format("{:<28} {:>9} {:>9} {:<7} ", m.graph, m.ops, m.edges, m.backend);
  if (!m.times) return row + "not timed: the device is simulated\n";
  const LayoutTimes& times = *m.times;
  row += fmt::format("{:>10.1f} {:>6.0f}% {:>11.0f} {:>8}\n", 1000 * times.median,
                     100 * (times.slowest - times.fastest) / times.median,
                     static_cast<double>(m.ops) / times.median,
                     times.peak_rss_bytes ? std::to_string(*times.peak_rss_bytes / 1'000'000) : "?");
  if (times.passes.empty()) return row;
  row += "    ms:";
  for (const PassTime& pass : times.passes) row += fmt::format(" {} {:.1f}", pass.name, 1000 * pass.seconds);
  return row + "\n";
}

void write_measurements(const std::vector<Measurement>& measurements, int runs, const Sink& sink) {
  JsonWriter json(sink, 2);
  json.begin_object().field("format", "opweave-bench").field("version", 1).field("cpu", cpu_name());
  json.field("threads", thread_count()).field("runs", runs).key("results").begin_array();
  for (const Measurement& m : measurements) {
    json.begin_object()
        .field("graph", m.graph)
        .field("ops", m.ops)
        .field("nodes", m.nodes)
        .field("edges", m.edges);
    json.field("backend", m.backend).field("device", m.device).field("simulated", !m.times);
    json.field("width_inches", m.extent.width / double{kInch})
        .field("height_inches", m.extent.height / double{kInch});
    if (m.times) {
      json.field("ops_per_second", static_cast<double>(m.ops) / m.times->median);
      if (m.times->peak_rss_bytes) json.field("peak_rss_bytes", *m.times->peak_rss_bytes);
      json.key("seconds").begin_object().field("median", m.times->median).field("fastest", m.times->fastest);
      json.field("slowest", m.times->slowest).end_object().key("pass_seconds").begin_object();
      for (const PassTime& pass : m.times->passes) json.field(pass.name, pass.seconds);
      json.end_object();
    }
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace opweave
