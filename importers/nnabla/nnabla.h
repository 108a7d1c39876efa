// The networks of nnabla, as .nntxt holds them.
#pragma once

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

bool starts_nnabla(std::string_view text);
// Each network after the first is a group beside it. Loops stay rolled, as groups named "id ×times".
Graph read_nnabla(const Text& text, const LoadOptions& options);

}  // namespace opweave
