#pragma once

#include <string>

namespace opweave {

// Opens a hidden window as the viewer would, and returns the name of its OpenGL renderer.
// Throws MachineError if the viewer cannot open.
std::string probe_display();

}  // namespace opweave
