#include "viewer/desktop/display.h"

#include "render/gl/gl.h"
#include "viewer/desktop/window.h"

namespace opweave {

std::string probe_display() {
  const Window window(480, 320, false);
  return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
}

}  // namespace opweave
