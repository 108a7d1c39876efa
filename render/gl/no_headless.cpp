// In place of headless.cpp in a browser, which has no EGL. The CPU draws its pictures.
#include "core/error.h"
#include "render/gl/headless.h"

namespace opweave {

void require_device(int /*device*/) {}

HeadlessContext::HeadlessContext(int /*device*/) {
  throw MachineError("a browser has no OpenGL for pictures; leave --renderer out");
}

HeadlessContext::~HeadlessContext() = default;

void HeadlessContext::resize(int /*width*/, int /*height*/) const {}

}  // namespace opweave
