// Images as JPEG, GIF and WebP.
#pragma once

#include "render/output/png.h"

namespace opweave {

// The longest side that each can hold.
inline constexpr int kLongestJpegSide = 65500, kLongestGifSide = 65535, kLongestWebpSide = 16383;

void write_jpeg(const Image& image, const Sink& sink);
// In 256 colours, among which those of large areas are exact.
void write_gif(const Image& image, const Sink& sink);
// Without loss.
void write_webp(const Image& image, const Sink& sink);

}  // namespace opweave
