// Tries each thing that opweave needs of the machine, and says what to install.
#pragma once

#include <span>
#include <string>

namespace opweave {

// `opweave doctor`. `arguments` follow that word. Throws MachineError if no picture with text can be drawn,
// or if `--device N` names no GPU.
void run_doctor(std::span<const std::string> arguments);

}  // namespace opweave
