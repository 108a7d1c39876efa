// Makes sure that an overview can be read at the size that it is meant for.
#pragma once

#include "core/views/structure.h"
#include "engine/context.h"

namespace opweave {

// The overview's cut goes by an estimate of its size. This draws it, and returns the Structure::room_percent
// at which its text is at least 11 pixels high, or as near to that as it gets.
int legible_room(const std::shared_ptr<const ShownGraph>& whole, Structure structure, Context& context);

}  // namespace opweave
