#include "render/output/png.h"

#include <libdeflate.h>

#include <cstdlib>
#include <new>

#include "render/owned.h"

namespace {

// stb frees the result.
unsigned char* deflate_for_stb(unsigned char* bytes, int size, int* packed_size, int /*quality*/) {
  // On a 4K picture of 345,000 ops, level 6 takes several times as long as level 1 and saves little.
  const opweave::Owned<libdeflate_compressor, libdeflate_free_compressor> compressor(
      libdeflate_alloc_compressor(size < (12 << 20) ? 6 : 1));
  if (!compressor) return nullptr;
  const std::size_t room = libdeflate_zlib_compress_bound(compressor.get(), size);
  auto* packed = static_cast<unsigned char*>(std::malloc(room));
  if (packed != nullptr)
    *packed_size = static_cast<int>(libdeflate_zlib_compress(compressor.get(), bytes, size, packed, room));
  return packed;
}

}  // namespace

#define STBIW_ZLIB_COMPRESS deflate_for_stb
#define STBIW_CRC32(bytes, size) libdeflate_crc32(0, bytes, size)
#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

namespace opweave {

void write_png(const Image& image, const Sink& sink) {
  // Drawings repeat exact runs of pixels, which filters only disturb, and trying all five is slow.
  stbi_write_force_png_filter = 0;
  int size = 0;
  const Owned<unsigned char, std::free> png(
      stbi_write_png_to_mem(image.rgb.data(), 3 * image.width, image.width, image.height, 3, &size));
  if (!png) throw std::bad_alloc();
  sink({reinterpret_cast<const char*>(png.get()), static_cast<std::size_t>(size)});
}

}  // namespace opweave
