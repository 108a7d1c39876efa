// A small module that unpacks the engine. Browsers only unpack gzip, with which a page would be a quarter
// larger.
#include <emscripten/em_macros.h>
#include <zstd.h>

#include <cstdlib>

extern "C" {

EMSCRIPTEN_KEEPALIVE void* reserve(std::size_t bytes) { return std::malloc(bytes); }

EMSCRIPTEN_KEEPALIVE std::size_t measure(const void* packed, std::size_t bytes) {
  return ZSTD_getFrameContentSize(packed, bytes);
}

EMSCRIPTEN_KEEPALIVE std::size_t unpack(void* to, std::size_t room, const void* packed, std::size_t bytes) {
  return ZSTD_decompress(to, room, packed, bytes);
}
}
