// What keeps its size on the screen as the drawing shrinks: names of groups, marks and highlights.
#pragma once

#include "render/scene/canvas.h"
#include "render/scene/detail.h"
#include "render/scene/scene.h"

namespace opweave {

// Names the parts that are large enough on the screen but whose own titles are too small to read.
void paint_landmarks(const Scene& scene, const Camera& camera, double text_px, TextMeasurer& measurer,
                     Canvas& canvas);

// A dot for each marked node that is too small to notice.
void paint_marks(const Scene& scene, const Camera& camera, const Detail& detail, double radius_px,
                 Canvas& canvas);

void paint_emphasis(const Scene& scene, const Camera& camera, const Detail& detail, const Emphasis& emphasis,
                    Canvas& canvas);

}  // namespace opweave
