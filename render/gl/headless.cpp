#include "render/gl/headless.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "core/error.h"
#include "core/layout/device.h"
#include "core/platform/library.h"
#include "core/threads.h"
#include "render/gl/cards.h"

namespace opweave {
namespace {

bool lists(const char* extensions, const char* name) {
  return extensions != nullptr && std::strstr(extensions, name) != nullptr;
}

// libepoxy ends the program at the first OpenGL call if it finds neither of these. They stay loaded for it.
bool has_opengl_library() {
  return SharedLibrary(SharedLibrary::Name::kGl) || SharedLibrary(SharedLibrary::Name::kOpenGl);
}

// libepoxy also ends the program if it cannot find a function, so those of extensions are looked up here.
template <class Function>
Function extension_function(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

bool has_platform(const char* name) {
  return epoxy_has_egl() && lists(eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS), name);
}

// The GPUs that may draw for `device`, best first.
std::vector<EGLDeviceEXT> candidate_gpus(int device) {
  if (!has_platform("EGL_EXT_platform_device")) return {};
  const auto list_devices = extension_function<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  const auto text_of = extension_function<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
  const auto number_of = extension_function<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT");
  std::array<EGLDeviceEXT, 64> listed{};
  EGLint count = 0;
  if (list_devices == nullptr || text_of == nullptr || number_of == nullptr ||
      !list_devices(listed.size(), listed.data(), &count))
    return {};

  // Asking for CUDA's number of a card may start CUDA, so EGL's own order serves where nothing depends on it.
  const bool follows_cuda =
      device != kAnyDevice || std::getenv("CUDA_VISIBLE_DEVICES") != nullptr || cuda_is_running();
  std::vector<EGLDeviceEXT> gpus;
  std::vector<GraphicsCard> cards;
  for (EGLDeviceEXT gpu : std::span(listed.data(), count)) {
    const char* const extensions = text_of(gpu, EGL_EXTENSIONS);
    if (lists(extensions, "EGL_MESA_device_software")) continue;
    const bool is_nvidia = lists(extensions, "EGL_NV_device_cuda");
    EGLAttrib number = std::ssize(cards);
    if (!is_nvidia || (follows_cuda && !number_of(gpu, EGL_CUDA_DEVICE_NV, &number))) number = -1;
    gpus.push_back(gpu);
    cards.push_back({.is_nvidia = is_nvidia, .cuda_device = static_cast<int>(number)});
  }
  std::vector<EGLDeviceEXT> chosen;
  for (const int index : choose_cards(cards, device)) chosen.push_back(gpus[index]);
  return chosen;
}

// Mesa's rasteriser starts two threads a core, and hangs if one of them fails. Where that many cannot start
// beside the workers of the parallel loops, it is told to draw on the calling thread.
void fit_mesa_to_scarce_threads() {
  static std::once_flag once;
  std::call_once(once, [] {
    constexpr int kMostRasterisers = 32, kOtherThreads = 6;
    const int cores = static_cast<int>(std::thread::hardware_concurrency());
    const int wanted = 2 * std::min(cores, kMostRasterisers) + allowed_parallelism() + kOtherThreads;
    if (count_startable_threads(wanted) < wanted) setenv("LP_NUM_THREADS", "0", 1);
  });
}

// The GPUs that may draw, then Mesa's platform for machines without one.
std::vector<EGLDisplay> candidate_displays(int device) {
  if (!epoxy_has_egl()) return {};
  fit_mesa_to_scarce_threads();
  const auto display_of = extension_function<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT");
  if (display_of == nullptr) return {};
  std::vector<EGLDisplay> displays;
  if (!software_is_requested())
    for (EGLDeviceEXT gpu : candidate_gpus(device == kAnyDevice ? current_cuda_device() : device))
      displays.push_back(display_of(EGL_PLATFORM_DEVICE_EXT, gpu, nullptr));
  if (has_platform("EGL_MESA_platform_surfaceless"))
    displays.push_back(display_of(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
  return displays;
}

}  // namespace

void load_opengl_driver() { load_opengl_driver_for(kAnyDevice); }

void load_opengl_driver_for(int device) {
  if (!has_opengl_library()) return;
  for (EGLDisplay display : candidate_displays(device))
    if (display != EGL_NO_DISPLAY && eglInitialize(display, nullptr, nullptr)) return;
}

void require_device(int device) {
  if (device == kAnyDevice) return;
  const int cuda_devices = cuda_device_count();
  if (device >= 0 && (device < cuda_devices || !candidate_gpus(device).empty())) return;
  const std::string found = cuda_devices == 0   ? "leave --device out, or see 'opweave doctor'"
                            : cuda_devices == 1 ? "the only one is device 0"
                                                : "the devices are 0 to " + std::to_string(cuda_devices - 1);
  throw MachineError("there is no GPU with the device number " + std::to_string(device) + "; " + found);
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

HeadlessContext::HeadlessContext() : HeadlessContext(kAnyDevice) {}

HeadlessContext::HeadlessContext(int device) {
  require_device(device);
  if (!has_opengl_library()) throw MachineError("there is no OpenGL library; install libopengl0 or libgl1");
  const std::vector<EGLDisplay> displays = candidate_displays(device);
  if (std::none_of(displays.begin(), displays.end(), [&](EGLDisplay display) { return open(display); }))
    throw MachineError(
        "no OpenGL 3.3 through EGL; install a GPU driver or Mesa (libegl-mesa0 and libgl1-mesa-dri)");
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
