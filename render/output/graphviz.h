// Graphviz's formats that carry a layout as attributes. Positions are points, y up.
#pragma once

#include "render/output/sink.h"
#include "render/scene/scene.h"

namespace opweave {

// -Tjson: subgraphs, nodes and edges with their resolved styles and their xdot drawing operations.
void write_json(const Scene& scene, TextMeasurer& measurer, const Sink& sink);

// -Tdot: the graph as DOT again. A DOT file keeps its attributes, and gains positions and sizes.
void write_dot(const Scene& scene, const Sink& sink);
// -Txdot: the same with drawing operations.
void write_xdot(const Scene& scene, TextMeasurer& measurer, const Sink& sink);
// -Tcanon: the same without the layout.
void write_canon(const Graph& graph, const Styled& styled, const Sink& sink);
void write_canon(const Scene& scene, const Sink& sink);

}  // namespace opweave
