// Libraries that are loaded when they are needed, so that opweave starts on a machine without them.
#pragma once

#include <cstdint>

namespace opweave {

// Once loaded, a library stays for the rest of the process.
class SharedLibrary {
 public:
  enum class Name : std::uint8_t { kCudaDriver, kFontconfig, kGlfw, kGl, kOpenGl };

  explicit SharedLibrary(Name name, bool only_if_loaded = false);

  explicit operator bool() const { return handle_ != nullptr; }
  // Null if the library or the function is missing.
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  void* handle_ = nullptr;
};

// Declares a member that points to the function of this name in the SharedLibrary `library`.
#define OPWEAVE_LOADED(name) decltype(::name)* const name = library.function<decltype(::name)>(#name)

}  // namespace opweave
