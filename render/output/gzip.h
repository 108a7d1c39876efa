#pragma once

#include <functional>

#include "render/output/sink.h"

namespace opweave {

// Passes on, as one gzip stream, what `write` gives to the sink that it is handed.
void write_gzipped(const std::function<void(const Sink&)>& write, const Sink& sink);

}  // namespace opweave
