#include "app/bench/report.h"

#include <fmt/core.h>

#include "core/json_writer.h"
#include "core/platform/system.h"
#include "core/threads.h"

namespace opweave {
namespace {

void write_result(const Measurement& m, JsonWriter& json) {
  json.field("device", m.device).field("simulated", !m.times);
  json.field("width_inches", m.extent.width / double{kInch})
      .field("height_inches", m.extent.height / double{kInch});
  if (!m.times) return;
  json.field("ops_per_second", m.ops_per_second());
  if (m.times->peak_rss_bytes) json.field("peak_rss_bytes", *m.times->peak_rss_bytes);
  json.key("seconds").begin_object().field("median", m.times->median).field("fastest", m.times->fastest);
  json.field("slowest", m.times->slowest);
  if (m.times->cold > 0) json.field("cold", m.times->cold);
  if (m.backend == "cuda") json.field("host", m.times->host);
  json.end_object().key("pass_seconds").begin_object();
  for (const PassTime& pass : m.times->passes) json.field(pass.name, pass.seconds);
  json.end_object().key("quality").begin_object();
  for (const Score& score : m.quality) json.field(score.name, score.value);
  json.end_object();
}

}  // namespace

std::string table_header() {
  return fmt::format("{:<28} {:>9} {:>9} {:<7} {:<7} {:>10} {:>10} {:>7} {:>11} {:>8}\n", "graph", "ops",
                     "edges", "layout", "backend", "cold ms", "median ms", "spread", "ops/s", "peak MB");
}

std::string table_row(const Measurement& m) {
  std::string row = fmt::format("{:<28} {:>9} {:>9} {:<7} ", m.graph, m.ops, m.edges, m.method);
  if (!m.problem.empty()) return row + m.backend + ": " + m.problem + "\n";
  row += fmt::format("{:<7} ", m.backend);
  if (!m.times) return row + "not timed: the device is simulated\n";
  const LayoutTimes& times = *m.times;
  row += fmt::format("{:>10} ", times.cold > 0 ? fmt::format("{:.1f}", 1000 * times.cold) : "");
  row += fmt::format("{:>10.1f} {:>6.0f}% {:>11.0f} {:>8}\n", 1000 * times.median,
                     100 * (times.slowest - times.fastest) / times.median, m.ops_per_second(),
                     times.peak_rss_bytes ? std::to_string(*times.peak_rss_bytes / 1'000'000) : "?");
  std::string passes, scores;
  for (const PassTime& pass : times.passes)
    passes += fmt::format(" {} {:.1f}", pass.name, 1000 * pass.seconds);
  for (const Score& score : m.quality)
    scores += fmt::format(" {} {:.{}f}", score.name, score.value, score.value > 0 && score.value < 1 ? 3 : 0);
  return row + (passes.empty() ? "" : "    ms:" + passes + "\n") +
         (scores.empty() ? "" : "    quality:" + scores + "\n");
}

void write_measurements(std::span<const Measurement> measurements, int runs,
                        std::optional<double> cuda_start_seconds, const Sink& sink) {
  JsonWriter json(sink, 2);
  json.begin_object().field("format", "opweave-bench").field("version", 1).field("cpu", cpu_name());
  json.field("threads", thread_count()).field("runs", runs);
  if (cuda_start_seconds) json.field("cuda_start_seconds", *cuda_start_seconds);
  for (const bool finished : {true, false}) {
    json.key(finished ? "results" : "unfinished").begin_array();
    for (const Measurement& m : measurements) {
      if (m.problem.empty() != finished) continue;
      json.begin_object().field("graph", m.graph).field("ops", m.ops).field("nodes", m.nodes);
      json.field("edges", m.edges).field("layout", m.method).field("backend", m.backend);
      finished ? write_result(m, json) : void(json.field("problem", m.problem));
      json.end_object();
    }
    json.end_array();
  }
  json.end_object();
}

}  // namespace opweave
