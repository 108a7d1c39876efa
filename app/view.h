#pragma once

#include "app/command.h"
#include "viewer/model/host.h"

namespace opweave {

// The steps of the pipeline, for the viewer to call.
ViewerHost viewer_host(const PipelineOptions& options);

// Shows the command's input in a window until the user quits. Throws MachineError without a display.
void run_viewer(const Command& command);

}  // namespace opweave
