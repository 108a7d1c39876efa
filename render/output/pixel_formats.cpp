#include "render/output/pixel_formats.h"

// libjpeg's header needs this one first.
#include <cstdio>
// clang-format off
#include <jpeglib.h>
// clang-format on
#include <gif_lib.h>
#include <webp/encode.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csetjmp>
#include <cstdlib>
#include <new>
#include <utility>

#include "core/error.h"
#include "render/owned.h"

namespace opweave {
namespace {

std::string_view as_text(const unsigned char* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

// Returns false if libjpeg fails, which it reports by a jump. Nothing here may have a destructor.
bool compress_jpeg(const Image& image, unsigned char** bytes, unsigned long* size) {
  constexpr int kQuality = 92;
  jpeg_compress_struct job{};
  jpeg_error_mgr errors{};
  std::jmp_buf failed;
  job.err = jpeg_std_error(&errors);
  job.client_data = &failed;
  errors.error_exit = [](j_common_ptr common) {
    std::longjmp(*static_cast<std::jmp_buf*>(common->client_data), 1);
  };
  if (setjmp(failed) != 0) {
    jpeg_destroy_compress(&job);
    return false;
  }
  jpeg_create_compress(&job);
  jpeg_mem_dest(&job, bytes, size);
  job.image_width = image.width;
  job.image_height = image.height;
  job.input_components = 3;
  job.in_color_space = JCS_RGB;
  jpeg_set_defaults(&job);
  jpeg_set_quality(&job, kQuality, TRUE);
  // Thin coloured lines need their colour at full resolution.
  job.comp_info[0].h_samp_factor = job.comp_info[0].v_samp_factor = 1;
  jpeg_start_compress(&job, TRUE);
  while (job.next_scanline < job.image_height) {
    auto* row = const_cast<JSAMPLE*>(&image.rgb[std::size_t{3} * image.width * job.next_scanline]);
    jpeg_write_scanlines(&job, &row, 1);
  }
  jpeg_finish_compress(&job);
  jpeg_destroy_compress(&job);
  return true;
}

// Colours are counted in cells of 4 by 4 by 4 values, for each of which its commonest colour stands.
// giflib's own quantiser keeps five bits of each value, which turns white grey.
class Palette {
 public:
  static constexpr int kColors = 256;

  explicit Palette(const Image& image) : cells_(1 << 18) {
    for (std::size_t at = 0; at < image.rgb.size(); at += 3) {
      const GifColorType color{image.rgb[at], image.rgb[at + 1], image.rgb[at + 2]};
      Cell& cell = cells_[cell_of(&image.rgb[at])];
      ++cell.count;
      if (cell.lead == 0) cell.color = color;
      cell.lead += distance(cell.color, color) == 0 ? 1 : -1;
    }
    std::vector<Cell*> used;
    for (Cell& cell : cells_)
      if (cell.count > 0) used.push_back(&cell);
    // Each colour goes where the error is greatest.
    const auto error = [](const Cell* cell) { return cell->count * std::sqrt(cell->distance); };
    for (int index = 0; index < kColors; ++index) {
      colors[index] = (*std::ranges::max_element(used, {}, error))->color;
      for (Cell* cell : used)
        if (const int own = distance(cell->color, colors[index]); own < cell->distance)
          cell->distance = own, cell->index = index;
    }
  }

  [[nodiscard]] GifPixelType index_of(const std::uint8_t* rgb) const { return cells_[cell_of(rgb)].index; }

  std::array<GifColorType, kColors> colors{};

 private:
  struct Cell {
    std::int32_t count = 0, lead = 0, distance = INT32_MAX;  // `lead` is that of a majority vote.
    GifColorType color{};
    GifPixelType index = 0;
  };

  static int cell_of(const std::uint8_t* rgb) {
    return (rgb[0] >> 2) << 12 | (rgb[1] >> 2) << 6 | rgb[2] >> 2;
  }
  static int distance(GifColorType a, GifColorType b) {
    const int red = a.Red - b.Red, green = a.Green - b.Green, blue = a.Blue - b.Blue;
    return red * red + green * green + blue * blue;
  }

  std::vector<Cell> cells_;
};

int append_gif_bytes(GifFileType* file, const GifByteType* bytes, int size) try {
  static_cast<std::string*>(file->UserData)->append(as_text(bytes, size));
  return size;
} catch (const std::bad_alloc&) {
  return 0;
}

void close_gif(GifFileType* file) { EGifCloseFile(file, nullptr); }

}  // namespace

// With a size that it can hold, each of these libraries fails only for want of memory.

void write_jpeg(const Image& image, const Sink& sink) {
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  if (!compress_jpeg(image, &bytes, &size)) throw std::bad_alloc();
  const Owned<unsigned char, free> owned(bytes);
  sink(as_text(bytes, size));
}

void write_gif(const Image& image, const Sink& sink) {
  Palette palette(image);
  const ColorMapObject colors{Palette::kColors, 8, false, palette.colors.data()};
  std::string bytes;
  Owned<GifFileType, close_gif> file(EGifOpen(&bytes, append_gif_bytes, nullptr));
  bool is_good = file && EGifPutScreenDesc(file.get(), image.width, image.height, 8, 0, &colors) == GIF_OK &&
                 EGifPutImageDesc(file.get(), 0, 0, image.width, image.height, false, nullptr) == GIF_OK;
  std::vector<GifPixelType> row(image.width);
  for (std::size_t at = 0; is_good && at < image.rgb.size();) {
    for (GifPixelType& pixel : row) pixel = palette.index_of(&image.rgb[std::exchange(at, at + 3)]);
    is_good = EGifPutLine(file.get(), row.data(), image.width) == GIF_OK;
  }
  file.reset();
  if (!is_good) throw std::bad_alloc();
  sink(bytes);
}

void write_webp(const Image& image, const Sink& sink) {
  constexpr int kEffort = 1;
  WebPConfig config;
  WebPPicture picture;
  WebPMemoryWriter bytes;
  if (WebPConfigInit(&config) == 0 || WebPConfigLosslessPreset(&config, kEffort) == 0 ||
      WebPPictureInit(&picture) == 0)
    throw MachineError("this libwebp is not the one that opweave was built for");
  WebPMemoryWriterInit(&bytes);
  const Owned<WebPPicture, WebPPictureFree> owned_picture(&picture);
  const Owned<WebPMemoryWriter, WebPMemoryWriterClear> owned_bytes(&bytes);
  picture.use_argb = 1;
  picture.width = image.width;
  picture.height = image.height;
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &bytes;
  if (WebPPictureImportRGB(&picture, image.rgb.data(), 3 * image.width) == 0 ||
      WebPEncode(&config, &picture) == 0)
    throw std::bad_alloc();
  sink(as_text(bytes.mem, bytes.size));
}

}  // namespace opweave
