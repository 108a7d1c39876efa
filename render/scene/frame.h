// Chooses what one frame shows. Needs no OpenGL, and its cost follows what is visible.
#pragma once

#include <cstdint>
#include <optional>

#include "render/scene/backdrop.h"
#include "render/scene/detail.h"
#include "render/scene/draw_list.h"
#include "render/scene/scene.h"

namespace opweave {

// The most quads in a frame of 1920 x 1080 interface pixels. A larger window gets more, by its area.
inline constexpr std::size_t kMaxPrimitives = 40'000;

// With more nodes than this in view, painting a backdrop would take longer than a frame.
inline constexpr double kMostBackdropNodes = 24'000;

// What lies under a frame's quads.
enum class Ground : std::uint8_t {
  kPlain,     // Nothing: the quads are the picture.
  kBackdrop,  // Boxes and edges painted for this very view.
  kOverview,  // Part of one image of the whole drawing.
};

struct FrameOptions {
  const Emphasis* emphasis = nullptr;
  // The part of the camera's picture to select. All parts together make the same picture as the whole.
  std::optional<Rect> tile;
  // For a file: no cap on quads, and never the overview.
  bool unbounded = false;
  double text_px = 12;  // Of names that keep their size.
};

// The overview that a scene needs before its first frame. A finer one follows in the background.
Overview first_overview(const Scene& scene);

// Resets and fills `list`.
Ground select_frame(const Scene& scene, const Camera& camera, const FrameOptions& options, DrawList& list);

}  // namespace opweave
