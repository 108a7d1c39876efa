// In place of pixel_formats.cpp in a browser, where their libraries would weigh on every page.
#include "core/error.h"
#include "render/output/pixel_formats.h"

namespace opweave {
namespace {

[[noreturn]] void refuse() { throw MachineError("a browser writes no JPEG, GIF or WebP; choose PNG"); }

}  // namespace

void write_jpeg(const Image& /*image*/, const Sink& /*sink*/) { refuse(); }
void write_gif(const Image& /*image*/, const Sink& /*sink*/) { refuse(); }
void write_webp(const Image& /*image*/, const Sink& /*sink*/) { refuse(); }

}  // namespace opweave
