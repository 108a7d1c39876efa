// The formats that are JSON: opweave's own, Model Explorer's and torch.export's.
#pragma once

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

bool starts_json(std::string_view text);
Graph read_json(const Text& text, const LoadOptions& options);

}  // namespace opweave
