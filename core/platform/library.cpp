#include "core/platform/library.h"

#include <dlfcn.h>

#include <array>
#include <cstddef>

namespace opweave {

#ifdef __linux__

SharedLibrary::SharedLibrary(Name name, bool only_if_loaded) {
  constexpr std::array kFiles{"libcuda.so.1", "libfontconfig.so.1", "libglfw.so.3", "libGL.so.1",
                              "libOpenGL.so.0"};
  handle_ = dlopen(kFiles[static_cast<std::size_t>(name)], RTLD_LAZY | (only_if_loaded ? RTLD_NOLOAD : 0));
}

void* SharedLibrary::symbol(const char* name) const {
  return handle_ == nullptr ? nullptr : dlsym(handle_, name);
}

#else

SharedLibrary::SharedLibrary(Name /*name*/, bool /*only_if_loaded*/) {}

void* SharedLibrary::symbol(const char* /*name*/) const { return handle_; }

#endif

}  // namespace opweave
