#include "viewer/desktop/display.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <epoxy/gl.h>

#include "viewer/desktop/window.h"

namespace opweave {

std::string probe_display() {
  if (glfwInit() == GLFW_TRUE) glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  const Window window(480, 320);
  return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
}

}  // namespace opweave
