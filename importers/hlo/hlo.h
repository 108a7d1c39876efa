// XLA's HLO text, before or after optimisation, with or without `%` and the types of operands.
#pragma once

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

bool starts_hlo(std::string_view text);
Graph read_hlo(const Text& text, const LoadOptions& options);

}  // namespace opweave
