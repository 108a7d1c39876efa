#include <cairo-ft.h>
#include <cairo-pdf.h>

#include <array>
#include <map>
#include <numbers>

#include "core/error.h"
#include "render/output/vector.h"
#include "render/owned.h"
#include "render/text/utf8.h"

namespace opweave {
namespace {

constexpr double kLongestSide = 14400;

class PdfCanvas final : public Canvas {
 public:
  PdfCanvas(cairo_t* cairo, Fonts& fonts) : cairo_(cairo), fonts_(fonts) {}

  void box(const Rect& rect, double radius, Color fill, const Pen& pen) override {
    if (radius <= 0) cairo_rectangle(cairo_, rect.low.x, rect.low.y, rect.width(), rect.height());
    const Rect in = rect.grown(-radius);
    double angle = 0;
    for (const Vec centre : {in.high, Vec{in.low.x, in.high.y}, in.low, Vec{in.high.x, in.low.y}}) {
      if (radius > 0) cairo_arc(cairo_, centre.x, centre.y, radius, angle, angle + std::numbers::pi / 2);
      angle += std::numbers::pi / 2;
    }
    cairo_close_path(cairo_);
    finish(fill, pen);
  }
  void ellipse(const Rect& rect, Color fill, const Pen& pen) override {
    if (rect.width() < 1e-6 || rect.height() < 1e-6) return;
    cairo_save(cairo_);
    cairo_translate(cairo_, rect.centre().x, rect.centre().y);
    cairo_scale(cairo_, rect.width() / 2, rect.height() / 2);
    cairo_arc(cairo_, 0, 0, 1, 0, 2 * std::numbers::pi);
    cairo_restore(cairo_);
    finish(fill, pen);
  }
  void polygon(std::span<const Vec> corners, Color fill, const Pen& pen) override {
    for (const Vec corner : corners) cairo_line_to(cairo_, corner.x, corner.y);
    cairo_close_path(cairo_);
    finish(fill, pen);
  }
  void stroke(std::span<const Piece> pieces, const Pen& pen) override {
    const Piece* last = nullptr;
    for (const Piece& piece : pieces) {
      if (piece.step == kJump) continue;
      if (last == nullptr || !(last->to == piece.from)) cairo_move_to(cairo_, piece.from.x, piece.from.y);
      if (piece.step == kCurve)
        cairo_curve_to(cairo_, piece.control1.x, piece.control1.y, piece.control2.x, piece.control2.y,
                       piece.to.x, piece.to.y);
      else
        cairo_line_to(cairo_, piece.to.x, piece.to.y);
      last = &piece;
    }
    finish({}, pen);
  }

  // Each stretch in one face is tagged with the text that it stands for, so that it can be found and copied.
  void text(std::string_view text, const Font& font, double size, Vec at, Align align, Color color) override {
    const ShapedText& shaped = fonts_.shape(text, font);
    at.x -= anchor_offset(align, shaped.width_em * size);
    set_color(color);
    cairo_set_font_size(cairo_, std::max(size, 1e-3));
    const std::span<const Glyph> all = shaped.glyphs;
    for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
      while (end < all.size() && all[end].face == all[first].face) ++end;
      std::size_t text_end = text.size();
      for (const Glyph& later : all.subspan(end)) text_end = std::min<std::size_t>(text_end, later.cluster);
      show(all.subspan(first, end - first), text.substr(0, text_end), size, at);
    }
  }

 private:
  void show(std::span<const Glyph> run, std::string_view text, double size, Vec at) {
    std::vector<cairo_glyph_t> glyphs;
    std::map<std::size_t, int> glyphs_at_byte;
    for (const Glyph& glyph : run) {
      glyphs.push_back({glyph.index, at.x + glyph.x_em * size, at.y + glyph.y_em * size});
      ++glyphs_at_byte[glyph.cluster];
    }
    std::vector<cairo_text_cluster_t> clusters;
    for (auto cluster = glyphs_at_byte.begin(); cluster != glyphs_at_byte.end(); ++cluster) {
      const auto next = std::next(cluster);
      clusters.push_back(
          {static_cast<int>((next == glyphs_at_byte.end() ? text.size() : next->first) - cluster->first),
           cluster->second});
    }
    text.remove_prefix(glyphs_at_byte.begin()->first);
    cairo_set_font_face(cairo_, face_of(run[0].face));
    if (!is_text(text)) return cairo_show_glyphs(cairo_, glyphs.data(), static_cast<int>(glyphs.size()));
    cairo_show_text_glyphs(cairo_, text.data(), static_cast<int>(text.size()), glyphs.data(),
                           static_cast<int>(glyphs.size()), clusters.data(),
                           static_cast<int>(clusters.size()),
                           run.front().cluster > run.back().cluster ? CAIRO_TEXT_CLUSTER_FLAG_BACKWARD
                                                                    : cairo_text_cluster_flags_t{});
  }

  // Cairo gives up on the whole page if it is handed anything but valid characters.
  static bool is_text(std::string_view text) {
    while (!text.empty())
      if (const std::uint32_t code = take_character(text); code == 0 || code == kBadCharacter) return false;
    return true;
  }

  cairo_font_face_t* face_of(FaceId id) {
    auto& face = faces_[id];
    if (!face) {
      const FaceFile file = fonts_.file_of(id);
      const Owned<FcPattern, FcPatternDestroy> pattern(FcPatternCreate());
      FcPatternAddString(pattern.get(), FC_FILE, reinterpret_cast<const FcChar8*>(file.path.c_str()));
      FcPatternAddInteger(pattern.get(), FC_INDEX, file.index);
      face.reset(cairo_ft_font_face_create_for_pattern(pattern.get()));
    }
    return face.get();
  }
  void set_color(Color color) {
    cairo_set_source_rgba(cairo_, color.r / 255.0, color.g / 255.0, color.b / 255.0, color.a / 255.0);
  }
  void finish(Color fill, const Pen& pen) {
    if (fill.a > 0) {
      set_color(fill);
      cairo_fill_preserve(cairo_);
    }
    if (!pen.draws()) return cairo_new_path(cairo_);
    const std::array pattern{pen.pattern().x, pen.pattern().y};
    cairo_set_dash(cairo_, pattern.data(), pen.dash == Dash::kSolid ? 0 : 2, 0);
    cairo_set_line_width(cairo_, pen.width);
    set_color(pen.color);
    cairo_stroke(cairo_);
  }

  cairo_t* cairo_;
  Fonts& fonts_;
  std::map<FaceId, Owned<cairo_font_face_t, cairo_font_face_destroy>> faces_;
};

// The sink may throw, which must not happen within cairo.
cairo_status_t append(void* bytes, const unsigned char* data, unsigned size) {
  try {
    static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), size);
  } catch (const std::bad_alloc&) {
    return CAIRO_STATUS_NO_MEMORY;
  }
  return CAIRO_STATUS_SUCCESS;
}

}  // namespace

void write_pdf(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink) {
  const Page page = plan_page(scene, fonts, options, false);
  const Vec size = page.camera.size_px;
  const double shrink = std::min(1.0, kLongestSide / std::max(size.x, size.y));
  std::string bytes;
  const Owned<cairo_surface_t, cairo_surface_destroy> surface(
      cairo_pdf_surface_create_for_stream(append, &bytes, size.x * shrink, size.y * shrink));
  cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATOR, "opweave");
  // Without a date, the same drawing gives the same bytes.
  cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATE_DATE, "");
  const Owned<cairo_t, cairo_destroy> cairo(cairo_create(surface.get()));
  cairo_scale(cairo.get(), shrink, shrink);
  PdfCanvas canvas(cairo.get(), fonts);
  paint_page(scene, page, options, fonts, canvas);
  cairo_surface_finish(surface.get());
  for (const cairo_status_t status : {cairo_status(cairo.get()), cairo_surface_status(surface.get())})
    if (status != CAIRO_STATUS_SUCCESS)
      throw MachineError(std::string("cannot write the PDF: ") + cairo_status_to_string(status));
  sink(bytes);
}

}  // namespace opweave
