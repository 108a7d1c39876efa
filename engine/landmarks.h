// Names for parts of a drawing, which show from afar.
#pragma once

#include "core/analysis/analyses.h"
#include "render/scene/scene.h"

namespace opweave {

// In a graph that lacks groups: names each written-out block of a repeat, and the run of them in each column.
void add_step_landmarks(const Analyses& analyses, Scene& scene);

}  // namespace opweave
