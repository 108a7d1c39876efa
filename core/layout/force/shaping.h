// Changes to the outline of a settled network, so that it fills a picture. They use no trigonometry, and so
// give the same bits everywhere.
#pragma once

#include <vector>

#include "core/layout/force/network.h"
#include "core/layout/layout.h"

namespace opweave::force {

// Winds what reaches far out of the body of the drawing round that body. Most nodes do not move.
void curl_tails(std::vector<Vector>& position, const std::vector<Arc>& arcs);

// Turns the drawing so that it shows largest in a picture of that shape.
void turn_to_fit(std::vector<Vector>& position, Size aspect);

}  // namespace opweave::force
