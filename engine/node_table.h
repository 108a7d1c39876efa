// The nodes of a view as a table, for a spreadsheet or a script.
#pragma once

#include "core/views/structure.h"
#include "render/output/sink.h"

namespace opweave {

// A row for each node, with its fields. A cell is empty where the node has no value.
void write_csv(const ShownGraph& shown, const Sink& sink);

}  // namespace opweave
