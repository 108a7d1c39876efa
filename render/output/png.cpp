// The rows are deflated in bands, on all threads. Each band ends on a byte, so together they are one stream.
#include "render/output/png.h"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "core/parallel.h"
#include "render/owned.h"

namespace opweave {
namespace {

std::string big_endian(std::uint64_t number) {
  return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U), static_cast<char>(number >> 8U),
          static_cast<char>(number)};
}

std::string chunk(std::string_view type, std::string_view data) {
  std::string bytes = big_endian(data.size()).append(type).append(data);
  return bytes.append(
      big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()) + 4, bytes.size() - 4)));
}

struct Band {
  std::string chunk;
  uLong adler = 0;
  std::size_t size = 0;  // Before deflating.
};

void end_deflating(z_stream* stream) { deflateEnd(stream); }

Band deflate_rows(const Image& image, int first, int end) {
  // Each row starts with the number of its filter. Drawings repeat exact runs of pixels, which filters only
  // disturb, so that is 0.
  const std::size_t row = std::size_t{3} * image.width;
  std::vector<Bytef> rows((row + 1) * (end - first));
  for (int y = first; y < end; ++y)
    std::copy_n(image.rgb.data() + y * row, row, rows.data() + (y - first) * (row + 1) + 1);

  // On a 4K picture of 345,000 ops, level 6 takes over twice as long as level 3 and saves a tenth.
  const int level = image.rgb.size() < (12 << 20) ? 6 : 3;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const Owned<z_stream, end_deflating> ending(&stream);
  constexpr std::size_t kRoomForFlush = 16;
  Array<char> packed(deflateBound(&stream, rows.size()) + kRoomForFlush);
  stream.next_in = rows.data();
  stream.avail_in = rows.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, end == image.height ? Z_FINISH : Z_SYNC_FLUSH);
  return {chunk("IDAT", {packed.data(), stream.total_out}), adler32_z(1, rows.data(), rows.size()),
          rows.size()};
}

}  // namespace

void write_png(const Image& image, const Sink& sink) {
  using namespace std::string_view_literals;
  constexpr int kBandPixels = 1 << 17;
  const Chunks chunks{image.height, kBandPixels / std::max(image.width, 1) + 1};
  std::vector<Band> bands(chunks.count());
  chunks.for_each([&](int band, int first, int end) { bands[band] = deflate_rows(image, first, end); });

  constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n", kEightBitRgb = "\x08\x02\0\0\0"sv,
                             kZlibHeader = "\x78\x5e";
  sink(kSignature);
  sink(chunk("IHDR", (big_endian(image.width) + big_endian(image.height)).append(kEightBitRgb)));
  sink(chunk("IDAT", kZlibHeader));
  uLong adler = 1;
  for (const Band& band : bands) {
    sink(band.chunk);
    adler = adler32_combine(adler, band.adler, static_cast<z_off_t>(band.size));
  }
  sink(chunk("IDAT", big_endian(adler)));
  sink(chunk("IEND", ""));
}

}  // namespace opweave
