// Headless drawing to pixels.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "render/output/page.h"
#include "render/output/sink.h"
#include "render/scene/scene.h"
#include "render/text/fonts.h"

namespace opweave {

inline constexpr std::int64_t kMaxPixels = 400'000'000;

struct Image {
  int width = 0, height = 0;
  std::vector<std::uint8_t> rgb;     // Rows from the top.
  std::string renderer;              // OpenGL's name for what drew it, or "cpu".
  std::vector<std::string> notices;  // For the user, such as a fall to software rendering.

  [[nodiscard]] Color at(int x, int y) const {
    const std::uint8_t* pixel = &rgb[3 * (static_cast<std::size_t>(y) * width + x)];
    return {pixel[0], pixel[1], pixel[2], 255};
  }
};

// Needs no display. Throws MachineError without the chosen renderer or device, and UsageError past
// kMaxPixels.
Image render_image(const Scene& scene, Fonts& fonts, const ImageOptions& options = {});

void write_png(const Image& image, const Sink& sink);

}  // namespace opweave
