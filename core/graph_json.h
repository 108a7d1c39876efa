// Writes opweave's own graph JSON, which docs/graph-json.md describes.
#pragma once

#include <functional>
#include <string_view>

#include "core/graph.h"

namespace opweave {

inline constexpr std::string_view kGraphJsonFormat = "opweave-graph";
inline constexpr int kGraphJsonVersion = 1;

void write_graph_json(const Graph& graph, const std::function<void(std::string_view)>& sink);

}  // namespace opweave
