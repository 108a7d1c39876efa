#include "render/gl/headless.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/error.h"

namespace opweave {
namespace {

bool lists(const char* extensions, const char* name) {
  return extensions != nullptr && std::strstr(extensions, name) != nullptr;
}

// Each GPU, then Mesa's platform for machines without one.
std::vector<EGLDisplay> candidate_displays() {
  std::vector<EGLDisplay> displays;
  if (!epoxy_has_egl()) return displays;
  const char* extensions = eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
  // Looked up by hand: libepoxy ends the program if it cannot find a function.
  const auto display_of =
      reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(eglGetProcAddress("eglGetPlatformDisplayEXT"));
  const auto query_devices =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  const auto describe =
      reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
  if (display_of == nullptr) return displays;
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  if (lists(extensions, "EGL_EXT_platform_device") && query_devices != nullptr && describe != nullptr)
    query_devices(devices.size(), devices.data(), &count);
  for (EGLint i = 0; i < count; ++i)
    if (!lists(describe(devices[i], EGL_EXTENSIONS), "EGL_MESA_device_software"))
      displays.push_back(display_of(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr));
  if (lists(extensions, "EGL_MESA_platform_surfaceless"))
    displays.push_back(display_of(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
  return displays;
}

}  // namespace

void load_opengl_driver() {
  for (EGLDisplay display : candidate_displays())
    if (display != EGL_NO_DISPLAY && eglInitialize(display, nullptr, nullptr)) return;
}

bool HeadlessContext::open(void* display) {
  constexpr std::array<EGLint, 5> kConfig{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                          EGL_OPENGL_BIT, EGL_NONE};
  constexpr std::array<EGLint, 7> kContext{EGL_CONTEXT_MAJOR_VERSION,
                                           3,
                                           EGL_CONTEXT_MINOR_VERSION,
                                           3,
                                           EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                           EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                           EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (display == EGL_NO_DISPLAY || !eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
      !eglChooseConfig(display, kConfig.data(), &config, 1, &count) || count == 0)
    return false;
  context_ = eglCreateContext(display, config, EGL_NO_CONTEXT, kContext.data());
  if (context_ == EGL_NO_CONTEXT) return false;
  display_ = display;
  if (eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context_)) return true;
  eglDestroyContext(display, context_);
  return false;
}

HeadlessContext::HeadlessContext() {
  const std::vector<EGLDisplay> displays = candidate_displays();
  if (std::none_of(displays.begin(), displays.end(), [&](EGLDisplay display) { return open(display); }))
    throw MachineError(
        "no OpenGL 3.3 through EGL; install a GPU driver or Mesa (libegl-mesa0 and libgl1-mesa-dri), or "
        "write .svg or .pdf, which need neither");
  renderer_ = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  GLint texture_side = 0;
  glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &largest_side_);
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &texture_side);
  largest_side_ = std::min(largest_side_, texture_side);
  glGenFramebuffers(1, &framebuffer_);
  glGenRenderbuffers(1, &pixels_);
}

HeadlessContext::~HeadlessContext() {
  glDeleteFramebuffers(1, &framebuffer_);
  glDeleteRenderbuffers(1, &pixels_);
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

void HeadlessContext::resize(int width, int height) const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glBindRenderbuffer(GL_RENDERBUFFER, pixels_);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, width, height);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixels_);
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
    throw MachineError("OpenGL has no memory for the image; try a smaller --size");
}

}  // namespace opweave
