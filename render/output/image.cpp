#include <algorithm>

#include "core/error.h"
#include "core/style/numbers.h"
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
  if (!fonts.any_installed())
    image.notices.emplace_back("no fonts are installed, so the image has no text; install fonts-liberation2");

  const HeadlessContext context(options.device);
  image.renderer = context.renderer();
  if (std::string warning = software_fallback_warning(image.renderer); !warning.empty())
    image.notices.push_back(std::move(warning));
  const int side = std::clamp(options.tile_px, 16, context.largest_side());
  // A tile's pixels are held three times over, so a large image is drawn in bands. Their height suits the
  // squares in which a backdrop is painted.
  constexpr int kBandPixels = 900'000, kSquare = 128;
  const int rows =
      std::min(side, (kBandPixels / std::min(side, image.width) + kSquare - 1) / kSquare * kSquare);
  context.resize(std::min(side, image.width), std::min(rows, image.height));
  const std::size_t row = std::size_t{3} * image.width;
  image.rgb.resize(row * (png != nullptr ? std::min(rows, image.height) : image.height));
  std::optional<PngStream> stream;
  if (png != nullptr) stream.emplace(image.width, image.height, *png);

  Renderer renderer;
  GlyphAtlas atlas(fonts);
  DrawList list(atlas);
  Backdrop backdrop;
  Texture texture;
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
      renderer.begin(list);
      if (ground == Ground::kPlain) {
        renderer.clear(list.ground());
      } else {
        paint_backdrop(scene, page.camera, tile, lit, backdrop);
        texture.upload(backdrop);
        renderer.draw_image(texture, {{0, 0}, tile.high - tile.low});
      }
      renderer.draw(list);
      renderer.read(&image.rgb[(stream ? 0 : top * row) + std::size_t{3} * left], image.width);
    }
    if (stream) stream->add_rows(std::span(image.rgb).first(row * std::min(rows, image.height - top)));
  }
  if (stream) image.rgb.clear();
  return image;
}

}  // namespace

Image render_image(const Scene& scene, Fonts& fonts, const ImageOptions& options) {
  return draw(scene, fonts, options, nullptr);
}

Image render_png(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink) {
  return draw(scene, fonts, options, &sink);
}

}  // namespace opweave
