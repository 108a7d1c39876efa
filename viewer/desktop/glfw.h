// GLFW, loaded when a window is wanted. Linking it would make the program need X11 to start.
#pragma once

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "core/platform/library.h"

namespace opweave {

struct Glfw {
  const SharedLibrary library{SharedLibrary::Name::kGlfw};
  OPWEAVE_LOADED(glfwCreateStandardCursor);
  OPWEAVE_LOADED(glfwCreateWindow);
  OPWEAVE_LOADED(glfwGetClipboardString);
  OPWEAVE_LOADED(glfwGetCursorPos);
  OPWEAVE_LOADED(glfwGetError);
  OPWEAVE_LOADED(glfwGetFramebufferSize);
  OPWEAVE_LOADED(glfwGetKeyName);
  OPWEAVE_LOADED(glfwGetPrimaryMonitor);
  OPWEAVE_LOADED(glfwGetTime);
  OPWEAVE_LOADED(glfwGetVideoMode);
  OPWEAVE_LOADED(glfwGetWindowContentScale);
  OPWEAVE_LOADED(glfwGetWindowSize);
  OPWEAVE_LOADED(glfwGetWindowUserPointer);
  OPWEAVE_LOADED(glfwInit);
  OPWEAVE_LOADED(glfwInitHint);
  OPWEAVE_LOADED(glfwMakeContextCurrent);
  OPWEAVE_LOADED(glfwPollEvents);
  OPWEAVE_LOADED(glfwPostEmptyEvent);
  OPWEAVE_LOADED(glfwSetCharCallback);
  OPWEAVE_LOADED(glfwSetClipboardString);
  OPWEAVE_LOADED(glfwSetCursor);
  OPWEAVE_LOADED(glfwSetCursorEnterCallback);
  OPWEAVE_LOADED(glfwSetCursorPosCallback);
  OPWEAVE_LOADED(glfwSetDropCallback);
  OPWEAVE_LOADED(glfwSetFramebufferSizeCallback);
  OPWEAVE_LOADED(glfwSetKeyCallback);
  OPWEAVE_LOADED(glfwSetMouseButtonCallback);
  OPWEAVE_LOADED(glfwSetScrollCallback);
  OPWEAVE_LOADED(glfwSetWindowCloseCallback);
  OPWEAVE_LOADED(glfwSetWindowContentScaleCallback);
  OPWEAVE_LOADED(glfwSetWindowRefreshCallback);
  OPWEAVE_LOADED(glfwSetWindowShouldClose);
  OPWEAVE_LOADED(glfwSetWindowSizeLimits);
  OPWEAVE_LOADED(glfwSetWindowTitle);
  OPWEAVE_LOADED(glfwSetWindowUserPointer);
  OPWEAVE_LOADED(glfwSwapBuffers);
  OPWEAVE_LOADED(glfwSwapInterval);
  OPWEAVE_LOADED(glfwTerminate);
  OPWEAVE_LOADED(glfwWaitEventsTimeout);
  OPWEAVE_LOADED(glfwWindowHint);
  OPWEAVE_LOADED(glfwWindowHintString);
  OPWEAVE_LOADED(glfwWindowShouldClose);
};

inline const Glfw& glfw() {
  static const Glfw loaded;
  return loaded;
}

}  // namespace opweave
