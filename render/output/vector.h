// Drawings as SVG and PDF, with real text. Neither needs OpenGL. Sizes in `options` count points.
#pragma once

#include "render/output/page.h"
#include "render/output/sink.h"
#include "render/text/fonts.h"

namespace opweave {

void write_svg(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink);

// A page of more than 200 inches, which readers refuse, is shrunk to that.
void write_pdf(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink);

// The scale at which a page is at most 200 inches long.
double shrinking_for_paper(const Page& page);

// Every item that the page shows, in full detail and in the order of the graph.
void paint_page(const Scene& scene, const Page& page, const ImageOptions& options, TextMeasurer& measurer,
                Canvas& canvas);

}  // namespace opweave
