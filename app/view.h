#pragma once

#include "app/command.h"

namespace opweave {

// For a window or a page. Throws InputError if one of its files is not there.
Recipe recipe_to_view(const Command& command);

// Shows the command's input in a window until the user quits. Throws MachineError without a display.
void run_viewer(const Command& command);

}  // namespace opweave
