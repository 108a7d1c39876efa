// A view shares the strings of its source, and so still holds the names of what it leaves out. These copies
// hold only what they use.
#pragma once

#include "core/graph.h"
#include "core/query/data_table.h"

namespace opweave {

// Nodes, edges and groups keep their ids.
Graph compacted(const Graph& graph);
DataTable compacted(const DataTable& data);

}  // namespace opweave
