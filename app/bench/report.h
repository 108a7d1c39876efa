// Measurements as a table, as JSON and as a plot.
#pragma once

#include <span>
#include <string>

#include "app/bench/measure.h"
#include "render/output/sink.h"

namespace opweave {

std::string table_header();
std::string table_row(const Measurement& measurement);
void write_measurements(std::span<const Measurement> measurements, int runs,
                        std::optional<double> cuda_start_seconds, const Sink& sink);

// SVG: ops a second against ops, both logarithmic, with a panel for each layout and network.
void write_plot(std::span<const Measurement> measurements, const Sink& sink);

}  // namespace opweave
