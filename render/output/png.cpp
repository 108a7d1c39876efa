// The rows are deflated in bands, on all threads. Each band ends on a byte, so together they are one stream.
#include "render/output/png.h"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "core/parallel.h"
#include "render/output/png_stream.h"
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

Band deflate_rows(std::span<const std::uint8_t> rgb, std::size_t row, int level, bool is_last) {
  // Each row starts with the number of its filter. Drawings repeat exact runs of pixels, which filters only
  // disturb, so that is 0.
  std::vector<Bytef> rows(rgb.size() / row * (row + 1));
  for (std::size_t y = 0; y < rgb.size() / row; ++y)
    std::copy_n(&rgb[y * row], row, &rows[y * (row + 1) + 1]);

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
  deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  return {chunk("IDAT", {packed.data(), stream.total_out}), adler32_z(1, rows.data(), rows.size()),
          rows.size()};
}

}  // namespace

// On a 4K picture of 345,000 ops, level 6 takes over twice as long as level 3 and saves a tenth.
PngStream::PngStream(int width, int height, const Sink& sink)
    : sink_(sink),
      width_(width),
      rows_left_(height),
      level_(std::int64_t{width} * height < (4 << 20) ? 6 : 3) {
  using namespace std::string_view_literals;
  constexpr std::string_view kSignature = "\x89PNG\r\n\x1a\n", kEightBitRgb = "\x08\x02\0\0\0"sv,
                             kZlibHeader = "\x78\x5e";
  sink(kSignature);
  sink(chunk("IHDR", (big_endian(width) + big_endian(height)).append(kEightBitRgb)));
  sink(chunk("IDAT", kZlibHeader));
}

void PngStream::add_rows(std::span<const std::uint8_t> rgb) {
  if (rgb.empty()) return;
  constexpr int kBandPixels = 60'000;
  const std::size_t row = std::size_t{3} * width_;
  const Chunks chunks{static_cast<int>(rgb.size() / row), kBandPixels / width_ + 1};
  std::vector<Band> bands(chunks.count());
  chunks.for_each([&](int band, int first, int end) {
    bands[band] = deflate_rows(rgb.subspan(first * row, (end - first) * row), row, level_, end == rows_left_);
  });
  for (const Band& band : bands) {
    sink_(band.chunk);
    adler_ = adler32_combine(adler_, band.adler, static_cast<z_off_t>(band.size));
  }
  if ((rows_left_ -= chunks.items) > 0) return;
  sink_(chunk("IDAT", big_endian(adler_)));
  sink_(chunk("IEND", ""));
}

void write_png(const Image& image, const Sink& sink) {
  PngStream(image.width, image.height, sink).add_rows(image.rgb);
}

}  // namespace opweave
