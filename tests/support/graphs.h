// Graphs from text, and graphs as text that a test can compare.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph.h"

namespace opweave::testing {

// Loads `content` as the file "in".
Graph parse(std::string_view content);
// The message with which loading fails, or "loaded".
std::string error_of(std::string_view content);

// The first node with this name. Throws if there is none.
NodeId node_named(const Graph& graph, std::string_view name);
std::string attr_of(const Graph& graph, std::string_view node, std::string_view key);
// The names of the node's groups, outermost first, joined by '/'.
std::string groups_of(const Graph& graph, NodeId v);

// "tail>head" by name, or "tail.1>head" for another result than the first, in edge order.
std::vector<std::string> edges_of(const Graph& graph);
// Everything in the graph.
std::string as_json(const Graph& graph);

}  // namespace opweave::testing
