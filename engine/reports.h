// The JSON of --info and --stats.
#pragma once

#include "engine/document.h"

namespace opweave {

// Counts are those of the view, and analyses those of the source.
void write_info(const Document& document, Context& context, const Sink& sink);
void write_stats(const Document& document, const Timings& timings, double total_seconds, const Sink& sink);

}  // namespace opweave
