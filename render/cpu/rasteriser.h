// Draws a list on the CPU's threads. It is the twin of render/gl/renderer.cpp, shader for shader.
#pragma once

#include <cstdint>

#include "render/scene/backdrop.h"
#include "render/scene/draw_list.h"

namespace opweave {

// Fills `rgb` at the size of the list's clip, from the top, with `stride` pixels from one row to the next.
// The quads lie on `under`, which has that size too, or on the list's ground if that is null.
void rasterise(const DrawList& list, const Backdrop* under, std::uint8_t* rgb, std::size_t stride);

}  // namespace opweave
