// TVM's printed programs: Relay text, and Relax as TVMScript, which is parsed and never run.
#pragma once

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

bool starts_relay(std::string_view text);
Graph read_relay(const Text& text, const LoadOptions& options);

bool starts_relax(std::string_view text);
Graph read_relax(const Text& text, const LoadOptions& options);

}  // namespace opweave
