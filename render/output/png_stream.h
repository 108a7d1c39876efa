// Writes a PNG band by band, so that a large image is never whole in memory.
#pragma once

#include <cstdint>
#include <span>

#include "render/output/png.h"

namespace opweave {

class PngStream {
 public:
  PngStream(int width, int height, const Sink& sink);

  // Takes the next rows from the top. The last row completes the file.
  void add_rows(std::span<const std::uint8_t> rgb);

 private:
  const Sink& sink_;
  int width_, rows_left_, level_;
  std::uint32_t adler_ = 1;
};

// As render_image() followed by write_png(). The result has no pixels.
Image render_png(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink);

}  // namespace opweave
