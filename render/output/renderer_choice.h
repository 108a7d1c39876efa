// What draws a picture of pixels.
#pragma once

#include <cstdint>

namespace opweave {

// kAuto takes OpenGL on a graphics card, and else the CPU's own rasteriser, which needs no OpenGL.
enum class RendererChoice : std::uint8_t { kAuto, kOpenGl, kCpu };

// Whether that choice loads OpenGL on this machine. `device` is numbered as in LayoutOptions.
bool tries_opengl(RendererChoice choice, int device);

}  // namespace opweave
