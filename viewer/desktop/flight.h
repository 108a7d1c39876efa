// Times the viewer's frames without a window.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "render/scene/scene.h"
#include "render/text/fonts.h"

namespace opweave {

// From the whole drawing down to zoom 3 at each of three nodes, panning at each of five heights.
std::vector<Camera> flight_path(const Scene& scene, Vec size_px);

struct FlightReport {
  std::string renderer;
  // One entry a frame, a pick at the middle of each frame, and a keystroke of a few searches.
  std::vector<double> frame_ms, pick_ms, search_ms;
  std::size_t max_primitives = 0;
};

// At 1920 x 1080, waiting for each frame to finish. Throws MachineError without OpenGL.
FlightReport fly(const std::shared_ptr<const Scene>& scene, Fonts& fonts, int device = kAnyDevice);

}  // namespace opweave
