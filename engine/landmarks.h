// Names for parts of a drawing, which show from afar.
#pragma once

#include "engine/document.h"
#include "render/scene/scene.h"

namespace opweave {

// In a graph that lacks groups: names each written-out block of a repeat, and the run of them in each column.
// In a force layout the blocks lie through one another, and get no names.
void add_step_landmarks(const Document& document, Scene& scene);

}  // namespace opweave
