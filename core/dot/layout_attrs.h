// What Graphviz's attributes and engine names say about the layout.
#pragma once

#include <optional>
#include <string_view>

#include "core/graph.h"
#include "core/layout/layout.h"
#include "core/style/styled.h"

namespace opweave {

// Direction, gaps, edge shapes, weights, lengths and ports for any graph. For DOT, also `ordering` and
// `rank`.
void read_layout_attrs(const Graph& graph, const Styled& styled, LayoutInput& input);

inline Method method_of_engine(std::string_view engine) {
  return engine == "dot" ? Method::kLayered : Method::kForce;
}
// What a DOT graph's attribute `layout` asks for.
std::optional<Method> method_of_layout_attr(const Graph& graph);

// Whether a change to this attribute of the graph calls for a new layout.
bool moves_nodes(std::string_view graph_attr);

}  // namespace opweave
