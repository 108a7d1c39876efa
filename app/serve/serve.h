#pragma once

#include "app/command.h"

namespace opweave {

// `opweave serve`. Runs until it is interrupted, or has been idle for as long as the command says.
void run_server(const Command& command);

}  // namespace opweave
