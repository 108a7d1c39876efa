#include <algorithm>
#include <memory>

#include "core/error.h"
#include "core/style/numbers.h"
#include "render/cpu/rasteriser.h"
#include "render/gl/cards.h"
#include "render/gl/headless.h"
#include "render/gl/renderer.h"
#include "render/output/png_stream.h"
#include "render/scene/frame.h"

namespace opweave {
namespace {

std::string shrinking_notice(double share) {
  return "the PNG was shrunk to " + short_number(std::min(100 * share, 99.9)) +
         "% of the drawing's size, to stay within 33 million pixels and 32,000 on a side; --size sets "
         "another "
         "size, and SVG keeps every detail";
}

// Draws as rasterise() does, through OpenGL.
class GlTiles {
 public:
  // Null if the CPU is to draw.
  static std::unique_ptr<GlTiles> for_options(const ImageOptions& options) {
    require_device(options.device);
    if (!tries_opengl(options.renderer, options.device)) return nullptr;
    if (options.renderer == RendererChoice::kOpenGl) return std::make_unique<GlTiles>(options.device);
    try {
      auto tiles = std::make_unique<GlTiles>(options.device);
      return is_software_renderer(tiles->context.renderer()) ? nullptr : std::move(tiles);
    } catch (const MachineError&) {
      return nullptr;
    }
  }

  explicit GlTiles(int device) : context(device) {}

  void draw(const DrawList& list, const Backdrop* under, std::uint8_t* rgb, std::size_t stride) {
    renderer_.begin(list);
    if (under == nullptr) {
      Renderer::clear(list.ground());
    } else {
      texture_.upload(*under);
      renderer_.draw_image(texture_, {{0, 0}, list.clip().high - list.clip().low});
    }
    renderer_.draw(list);
    renderer_.read(rgb, stride);
  }

  HeadlessContext context;

 private:
  Renderer renderer_;
  Texture texture_;
};

// Keeps the pixels in the result, unless there is a sink for them.
Image draw(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink* png) {
  const Page page = plan_page(scene, fonts, options, true);
  Image image;
  image.width = static_cast<int>(page.camera.size_px.x);
  image.height = static_cast<int>(page.camera.size_px.y);
  if (std::int64_t{image.width} * image.height > kMaxPixels)
    throw UsageError(
        "an image may have at most 400 million pixels; choose a smaller --size, or write .svg or .pdf");
  if (page.shrunk_to < 1) image.notices.push_back(shrinking_notice(page.shrunk_to));

  const std::unique_ptr<GlTiles> gl = GlTiles::for_options(options);
  image.renderer = gl ? gl->context.renderer() : kCpuRenderer;
  if (options.renderer != RendererChoice::kCpu)
    if (std::string warning = software_fallback_warning(image.renderer); !warning.empty())
      image.notices.push_back(std::move(warning));
  const int side = std::clamp(options.tile_px, 16, gl ? gl->context.largest_side() : 16'384);
  // A tile's pixels are held three times over, so a large image is drawn in bands. Their height suits the
  // squares in which a backdrop is painted.
  constexpr int kBandPixels = 900'000, kSquare = 128;
  const int rows =
      std::min(side, (kBandPixels / std::min(side, image.width) + kSquare - 1) / kSquare * kSquare);
  if (gl) gl->context.resize(std::min(side, image.width), std::min(rows, image.height));
  const std::size_t row = std::size_t{3} * image.width;
  image.rgb.resize(row * (png != nullptr ? std::min(rows, image.height) : image.height));
  std::optional<PngStream> stream;
  if (png != nullptr) stream.emplace(image.width, image.height, *png);

  GlyphAtlas atlas(fonts);
  DrawList list(atlas);
  Backdrop backdrop;
  const Selection* lit = options.emphasis == nullptr ? nullptr : options.emphasis->lit.get();
  for (int top = 0; top < image.height; top += rows) {
    for (int left = 0; left < image.width; left += side) {
      if (options.progress) options.progress("draw", 1.0 * top / image.height);
      const Rect tile =
          to_rect({{left, top}, {std::min(left + side, image.width), std::min(top + rows, image.height)}});
      const Ground ground =
          select_frame(scene, page.camera, {options.emphasis, tile, true, page.text_px}, list);
      page.paint_key(scene, fonts, list);
      page.paint_legend(scene.styled.theme, list);
      const Backdrop* const under = ground == Ground::kPlain ? nullptr : &backdrop;
      if (under != nullptr) paint_backdrop(scene, page.camera, tile, lit, backdrop);
      std::uint8_t* const corner = &image.rgb[(stream ? 0 : top * row) + std::size_t{3} * left];
      gl ? gl->draw(list, under, corner, image.width) : rasterise(list, under, corner, image.width);
    }
    if (stream) stream->add_rows(std::span(image.rgb).first(row * std::min(rows, image.height - top)));
  }
  if (stream) image.rgb.clear();
  return image;
}

}  // namespace

bool tries_opengl(RendererChoice choice, int device) {
  return choice == RendererChoice::kOpenGl || (choice == RendererChoice::kAuto && !software_is_requested() &&
                                               (device != kAnyDevice || may_have_card()));
}

Image render_image(const Scene& scene, Fonts& fonts, const ImageOptions& options) {
  return draw(scene, fonts, options, nullptr);
}

Image render_png(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink) {
  return draw(scene, fonts, options, &sink);
}

}  // namespace opweave
