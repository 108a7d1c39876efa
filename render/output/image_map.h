#pragma once

#include "render/output/page.h"
#include "render/output/sink.h"

namespace opweave {

// Graphviz's -Tcmapx: an HTML <map> for the PNG that these options give. It has an area for each part of a
// DOT graph that has a link or a tooltip, and for each node of any other graph.
void write_image_map(const Scene& scene, TextMeasurer& measurer, const ImageOptions& options,
                     const Sink& sink);

}  // namespace opweave
