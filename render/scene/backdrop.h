// The far view: more boxes and lines than a frame may hold, painted into an image with their exact share of
// each pixel. It looks the same as the triangles that take over from nearer.
#pragma once

#include <cstdint>
#include <vector>

#include "render/scene/detail.h"
#include "render/scene/scene.h"

namespace opweave {

struct Backdrop {
  int width = 0, height = 0;
  std::vector<Color> pixels;  // Opaque; rows from the top.
  Rect world;                 // What it shows.
};

// Paints the pixels `area_px` of the camera's picture, on all threads. `lit` may be null.
void paint_backdrop(const Scene& scene, const Camera& camera, const Rect& area_px, const Selection* lit,
                    Backdrop& out);

// The whole drawing, then the same at half the size, a quarter, and so on.
using Overview = std::vector<Backdrop>;

// The largest has about `most_pixels`, and no side longer than 8,192.
Overview paint_overview(const Scene& scene, const Selection* lit, double most_pixels);

}  // namespace opweave
