#pragma once

#include "render/output/vector.h"

namespace opweave {

// One page as large as the drawing. Latin-1 text is set in the standard fonts, and other text as outlines.
// PostScript has no opacity, so a translucent colour is mixed with the background.
void write_ps(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink);
// The same to include in another document.
void write_eps(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink);

}  // namespace opweave
