// What has changed in the costs of a graph.
#pragma once

#include "core/diff/diff.h"
#include "core/json_writer.h"
#include "core/views/structure.h"

namespace opweave {

// Columns for the merged graph, whose own edges tell nothing of costs: the newer graph's costs under their
// usual names, and `old_flops`, `old_live_bytes`, `old_ops`, `new_ops`, `flops_change` and `ops_change`.
DataTable compared_costs(const ShownGraph& before, const ShownGraph& after, const MergedGraph& merged);

// The key `costs` with the totals of both graphs, and `boxes` with those of the groups that changed most.
// `merged` has the columns above.
void write_compared_costs(const ShownGraph& merged, JsonWriter& json);

}  // namespace opweave
