// Gives numbers to the named sizes of a graph's types: `--dim batch=8`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "core/graph.h"
#include "core/types/size_expr.h"
#include "core/warn.h"

namespace opweave {

using FixedSizes = std::map<std::string, std::int64_t, std::less<>>;
using SizeNames = std::set<std::string, std::less<>>;

// What the text of a symbolic dimension comes to. Text that is no expression is one name.
// Adds the names that it meets to `names`.
SizeExpr size_of_symbol(std::string_view symbol, const FixedSizes& fixed, SizeNames& names);

// Lists those of `fixed` that are among `names` in the graph's attribute `dims`.
void note_fixed_sizes(Graph& graph, const FixedSizes& fixed, const SizeNames& names);

// The graph with these sizes in its types, or nothing if that changes none. Warns of a name that the graph
// neither has nor lists in `dims` with that size. O(nodes + the text of distinct types).
std::optional<Graph> with_fixed_sizes(const Graph& graph, const FixedSizes& fixed, const Warn& warn);

}  // namespace opweave
