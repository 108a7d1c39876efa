// The JSON of --info and --stats.
#pragma once

#include "app/pipeline.h"
#include "render/output/sink.h"

namespace opweave {

void write_info(const Graph& graph, const Sink& sink);
void write_stats(const Drawing& drawing, const Timings& timings, double total_seconds, const Sink& sink);

}  // namespace opweave
