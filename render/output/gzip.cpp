#include "render/output/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <new>
#include <string>

#include "render/owned.h"

namespace opweave {

void write_gzipped(const std::function<void(const Sink&)>& write, const Sink& sink) {
  constexpr int kWithGzipHeader = 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + kWithGzipHeader, 8,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const Owned<z_stream, deflateEnd> ending(&stream);
  std::string packed(1 << 16, '\0');
  const auto pack = [&](std::string_view bytes, int flush) {
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    do {
      stream.next_out = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_out = packed.size();
      deflate(&stream, flush);
      sink({packed.data(), packed.size() - stream.avail_out});
    } while (stream.avail_out == 0);
  };
  write([&](std::string_view bytes) { pack(bytes, Z_NO_FLUSH); });
  pack({}, Z_FINISH);
}

}  // namespace opweave
