// A drawing as one PDF page, written as it is painted. Cairo, which keeps the page and then prints each
// number with printf, took 55 s for lstm3000_grad.
#include <algorithm>
#include <map>
#include <set>

#include "core/style/bidi.h"
#include "render/output/path_canvas.h"
#include "render/output/pdf_font.h"
#include "render/output/vector.h"
#include "render/text/utf8.h"

namespace opweave {
namespace {

// Control characters are shown as spaces.
std::uint32_t take_shown(std::string_view& text) {
  return std::max<std::uint32_t>(take_character(text), ' ');
}

class PdfCanvas final : public PathCanvas {
 public:
  PdfCanvas(TextBuffer& out, Fonts& fonts) : PathCanvas(out), fonts_(fonts) {}

  void text(std::string_view text, const Font& font, double size, Vec at, Align align, Color color) override {
    const ShapedText& shaped = fonts_.shape(text, font);
    if (shaped.glyphs.empty() || !prepare(color, {})) return;
    at.x -= anchor_offset(align, shaped.width_em * size);
    size = std::max(size, 1e-3);
    if (!has_right_to_left(text)) return show(text, 0, shaped.glyphs, size, at);
    // A reader finds the order of such text from where its glyphs stand, so each cluster is spelled by
    // itself.
    std::set<std::size_t> starts{text.size()};
    for (const Glyph& glyph : shaped.glyphs) starts.insert(glyph.cluster);
    for (std::span<const Glyph> rest = shaped.glyphs; !rest.empty();) {
      const std::size_t from = rest.front().cluster;
      const auto count =
          std::ranges::find_if(rest, [&](const Glyph& glyph) { return glyph.cluster != from; }) -
          rest.begin();
      show(text.substr(from, *starts.upper_bound(from) - from), from, rest.first(count), size, at);
      rest = rest.subspan(count);
    }
  }

  // The page's dictionary of them.
  std::string add_resources(PdfFile& file) const {
    std::string entries = "<</Font<<";
    for (const auto& [face, font] : used_fonts_)
      entries.append("/F").append(std::to_string(face)).append(" ").append(font.add_to(file));
    entries += ">>/ExtGState<<";
    for (const auto& [key, alpha] : used_alphas_) {
      entries.append("/").append(key).append(std::to_string(alpha)).append("<</").append(key).append(" ");
      append_decimal(entries, alpha / 255.0);
      entries += ">>";
    }
    return entries + ">>>>";
  }

 private:
  Color with_opacity(Color color, Color before, bool of_pen) override {
    if (color.a == before.a) return color;
    const std::string_view key = of_pen ? "CA" : "ca";
    used_alphas_.emplace(key, color.a);
    out_('/', key, int{color.a}, " gs ");
    return color;
  }

  PdfFont& font_of(FaceId face) {
    const auto known = used_fonts_.find(face);
    return known != used_fonts_.end() ? known->second
                                      : used_fonts_.emplace(face, fonts_.file_of(face)).first->second;
  }

  // `text` is what the glyphs spell, and begins at the byte `offset` of the text that was shaped.
  void show(std::string_view text, std::size_t offset, std::span<const Glyph> glyphs, double size, Vec at) {
    const bool needs_spelling = !use_glyphs(text, offset, glyphs);
    if (needs_spelling) {
      codes_.clear();
      while (!text.empty()) append_character(codes_, take_shown(text));
      out_("/Span<</ActualText<FEFF", codes_, ">>>BDC ");
    }
    out_("BT ");
    while (!glyphs.empty()) glyphs = glyphs.subspan(show_run(glyphs, size, at));
    out_(needs_spelling ? "ET EMC\n" : "ET\n");
  }

  // Returns whether copying the glyphs gives the text, which ligatures and missing characters prevent.
  bool use_glyphs(std::string_view text, std::size_t offset, std::span<const Glyph> glyphs) {
    bool is_exact = true;
    std::size_t bytes = 0;
    for (const Glyph& glyph : glyphs) {
      std::string_view rest = text.substr(glyph.cluster - offset);
      const std::uint32_t character = take_shown(rest);
      is_exact &= font_of(glyph.face).use(glyph.index, character) == character;
      bytes += text.size() - (glyph.cluster - offset) - rest.size();
    }
    return is_exact && bytes == text.size();
  }

  // Shows the glyphs for as long as each begins where the last one ended, and returns how many.
  std::size_t show_run(std::span<const Glyph> glyphs, double size, Vec at) {
    const Glyph& first = glyphs.front();
    PdfFont& font = font_of(first.face);
    codes_.clear();
    std::size_t count = 0;
    double x_em = first.x_em;
    for (const Glyph& glyph : glyphs) {
      if (count > 0 &&
          (glyph.face != first.face || glyph.y_em != first.y_em || std::abs(glyph.x_em - x_em) > 0.005))
        break;
      append_code(codes_, glyph.index);
      x_em += font.advance_em(glyph.index);
      ++count;
    }
    out_("/F", first.face, ' ', size, " Tf 1 0 0 -1 ", at.x + first.x_em * size, ' ',
         at.y + first.y_em * size, " Tm<", codes_, ">Tj ");
    return count;
  }

  Fonts& fonts_;
  std::map<FaceId, PdfFont> used_fonts_;
  std::set<std::pair<std::string_view, int>> used_alphas_;
  std::string codes_;
};

}  // namespace

void write_pdf(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink) {
  const Page page = plan_page(scene, fonts, options, false);
  const Vec size = page.camera.size_px;
  const double shrink = shrinking_for_paper(page);
  PdfFile file(sink);
  std::string entries = "/Contents[";
  const Sink add_content = [&](std::string_view piece) {
    entries.append(file.add_stream(piece)).append("\n");
  };
  TextBuffer out(add_content);
  // Numbers have three decimals, so the scale is given in thousandths.
  out("0.001 0 0 -0.001 0 ", size.y * shrink, " cm ", 1000 * shrink, " 0 0 ", 1000 * shrink, " 0 0 cm\n");
  PdfCanvas canvas(out, fonts);
  paint_page(scene, page, options, fonts, canvas);
  out.flush();
  append_decimal(entries.append("]/MediaBox[0 0 "), size.x * shrink);
  append_decimal(entries.append(" "), size.y * shrink);
  file.finish(entries + "]/Resources" + canvas.add_resources(file));
}

}  // namespace opweave
