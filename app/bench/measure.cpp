#include "app/bench/measure.h"

#include <algorithm>

#include "core/platform/system.h"
#include "engine/timings.h"

namespace opweave {

void measure_layout(const LayoutInput& input, const LayoutOptions& options, int runs, bool scored,
                    Measurement& measurement) {
  bool peak_is_ours = false;
  const auto run = [&] {
    // This also gives freed memory back, so each run pays for its pages as a command does.
    peak_is_ours = reset_peak_rss();
    const Timer timer;
    const Layout layout = lay_out(input, options);
    LayoutTimes sample{.median = timer.seconds(),
                       .host = layout.report.host_seconds,
                       .passes = layout.report.passes,
                       .peak_rss_bytes = {}};
    measurement.backend = layout.report.backend;
    measurement.device = layout.report.device;
    measurement.extent = layout.extent;
    return sample;
  };
  std::vector<LayoutTimes> samples{run()};
  if (is_simulated(measurement.device)) return;
  const double cold = samples[0].median;
  // A long run has warmed itself up.
  constexpr double kLongSeconds = 2;
  if (samples[0].median < kLongSeconds) samples.clear();
  while (std::ssize(samples) < runs) samples.push_back(run());
  std::ranges::sort(samples, {}, &LayoutTimes::median);
  LayoutTimes& times = measurement.times.emplace(samples[samples.size() / 2]);
  times.cold = cold;
  times.fastest = samples.front().median;
  times.slowest = samples.back().median;
  if (peak_is_ours) times.peak_rss_bytes = peak_rss_bytes();

  if (!scored || input.size.size() > kMostNodesScored) return;
  // Connectors would hide crossings and ink that a peer's drawing has to show.
  LayoutOptions unwrapped = options;
  unwrapped.wrap = Choice::kOff;
  measurement.quality = score_layout(input, lay_out(input, unwrapped), options.method);
}

}  // namespace opweave
