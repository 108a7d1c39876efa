// The JSON of --info and --stats.
#pragma once

#include "app/comparison.h"
#include "app/pipeline.h"
#include "core/repeats/repeats.h"
#include "render/output/sink.h"

namespace opweave {

// `graph` is the view, and `repeats` are those of the whole. `comparison` may be null.
void write_info(const Graph& graph, const std::vector<Repeat>& repeats, const Comparison* comparison,
                const Sink& sink);
void write_stats(const Drawing& drawing, const Timings& timings, double total_seconds, const Sink& sink);

}  // namespace opweave
