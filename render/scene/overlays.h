// What keeps its size on the screen as the drawing shrinks: names of groups, marks and highlights.
#pragma once

#include "render/scene/canvas.h"
#include "render/scene/detail.h"
#include "render/scene/scene.h"

namespace opweave {

// Names the parts that are large enough on the screen but whose own titles are too small to read.
// A `still` picture leaves out the names that a moving one would show half faded.
void paint_landmarks(const Scene& scene, const Camera& camera, double text_px, bool still,
                     TextMeasurer& measurer, Canvas& canvas);

// A dot for each marked node that is too small to notice.
void paint_marks(const Scene& scene, const Camera& camera, const Detail& detail, double radius_px,
                 Canvas& canvas);

void paint_emphasis(const Scene& scene, const Camera& camera, const Detail& detail, const Emphasis& emphasis,
                    Canvas& canvas);

// One moment, from 0 to 1, of a change from one drawing to the next, painted over the next: it is veiled,
// and nodes glide to their new places. The maps give each node's counterpart, or kNone.
struct MorphSide {
  const Scene& scene;
  const Camera& camera;
  std::span<const NodeId> counterpart;
};
void paint_morph(const MorphSide& from, const MorphSide& to, double moment, Canvas& canvas);

}  // namespace opweave
