// The nodes of a view with their costs, for a spreadsheet or a script.
#pragma once

#include "core/views/structure.h"
#include "render/output/sink.h"

namespace opweave {

// A row for each node, with its fields. A cell is empty where the node has no value.
void write_csv(const ShownGraph& shown, const Sink& sink);

// As graph JSON. The nodes of a view state the costs that they have in the source.
void write_graph_json(const ShownGraph& shown, const Sink& sink);

}  // namespace opweave
