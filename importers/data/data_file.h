// Reads --data: values for nodes, as CSV or JSON. See docs/styles.md.
#pragma once

#include <string>
#include <string_view>

#include "core/graph.h"
#include "core/query/data_table.h"
#include "core/warn.h"

namespace opweave {

// A row belongs to every node of its name, or else to every group. Rows that name neither are reported to
// `warn`, which may be empty. Throws InputError if no row names either, or if a value could be read in two
// ways.
DataTable parse_data(std::string_view bytes, const std::string& file, const Graph& graph, const Warn& warn);
DataTable load_data(const std::string& path, const Graph& graph, const Warn& warn);

}  // namespace opweave
