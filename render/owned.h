#pragma once

#include <memory>

namespace opweave {

template <auto Release>
struct Releaser {
  template <class Pointer>
  void operator()(Pointer pointer) const {
    Release(pointer);
  }
};

// An object of a C library, and the function that frees it.
template <class Type, auto Release>
using Owned = std::unique_ptr<Type, Releaser<Release>>;

}  // namespace opweave
