#pragma once

#include "app/command.h"

namespace opweave {

// Shows the command's input in a window until the user quits. Throws MachineError without a display.
void run_viewer(const Command& command);

}  // namespace opweave
