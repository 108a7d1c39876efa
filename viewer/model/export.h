// Writes what the viewer shows to a file.
#pragma once

#include <string>

#include "render/scene/detail.h"
#include "viewer/model/document.h"

namespace opweave {

struct ExportRequest {
  std::string path;  // Its extension, .png, .svg, .pdf or .opw, names the format.
  Camera camera;
  Emphasis emphasis;
  NodeId selected = kNone;
  bool whole = false;  // All of the drawing, not only the camera's view.
  bool legend = true;
};

// Throws UsageError for another extension or a path that cannot be written, and MachineError.
void export_document(const Document& document, const ExportRequest& request, const Progress& progress);

}  // namespace opweave
