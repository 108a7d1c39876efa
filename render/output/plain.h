#pragma once

#include "core/graph.h"
#include "core/layout/layout.h"
#include "core/style/styled.h"
#include "render/output/sink.h"

namespace opweave {

// Graphviz's -Tplain: inches, y up, each edge's whole path as one spline that ends where its arrowhead
// begins. A jump between connectors is a straight piece.
void write_plain(const Graph& graph, const Styled& styled, const Layout& layout, const Sink& sink);
// -Tplain-ext: the same, with the port behind each end of an edge that has one.
void write_plain_ext(const Graph& graph, const Styled& styled, const Layout& layout, const Sink& sink);

}  // namespace opweave
