#include "render/output/postscript.h"

#include <array>
#include <optional>

#include "render/output/markup.h"
#include "render/output/path_canvas.h"
#include "render/text/utf8.h"

namespace opweave {
namespace {

// PDF's operators; F, which selects a font for Latin-1; and T, which fits text to the width that was laid
// out.
constexpr std::string_view kPrologue = R"(%%EndComments
%%BeginProlog
/opweave 32 dict def
opweave begin
/m /moveto load def /l /lineto load def /c /curveto load def /w /setlinewidth load def /d /setdash load def
/re { 4 2 roll moveto exch dup 0 rlineto exch 0 exch rlineto neg 0 rlineto closepath } bind def
/paint [0 0 0] def /ink [0 0 0] def
/rg { paint astore pop } bind def /RG { ink astore pop } bind def
/f { paint aload pop setrgbcolor fill } bind def /S { ink aload pop setrgbcolor stroke } bind def
/s { closepath S } bind def /b { gsave f grestore s } bind def
/latin ISOLatin1Encoding 256 array copy def
latin 39 /quotesingle put latin 45 /hyphen put latin 96 /grave put
/faces 12 dict def
/F { faces 1 index known not {
  dup findfont dup length dict begin { 1 index /FID ne { def } { pop pop } ifelse } forall
  /Encoding latin def currentdict end /opweave-latin exch definefont faces 2 index 3 -1 roll put } if
  faces exch get setfont } bind def
% text width size x y T
/T { gsave translate neg exch 2 index stringwidth pop dup 0 gt { div } { pop pop 1 } ifelse exch scale
  paint aload pop setrgbcolor 0 0 moveto show grestore } bind def
end
%%EndProlog
%%Page: 1 1
)";

// The text as a PostScript string, or nothing if it is not all Latin-1.
std::optional<std::string> latin_string(std::string_view text) {
  constexpr std::size_t kLongestString = 30000, kCharactersInLine = 50;
  if (text.size() > kLongestString) return std::nullopt;
  std::string literal = "(";
  for (std::size_t count = 1; !text.empty(); ++count) {
    const std::uint32_t code = std::max<std::uint32_t>(take_character(text), ' ');
    if (code > 0xff || (code >= 0x7f && code < 0xa0)) return std::nullopt;
    if (code > 0x7f || code == '%') {
      literal += '\\';
      for (const int shift : {6, 3, 0}) literal += static_cast<char>('0' + (code >> shift & 7));
    } else {
      if (code == '(' || code == ')' || code == '\\') literal += '\\';
      literal += static_cast<char>(code);
    }
    if (count % kCharactersInLine == 0) literal += "\\\n";
  }
  return literal + ")";
}

std::string_view standard_font(const Font& font) {
  constexpr std::array<std::string_view, 12> kNames{
      "Helvetica",   "Helvetica-Bold", "Helvetica-Oblique", "Helvetica-BoldOblique",
      "Times-Roman", "Times-Bold",     "Times-Italic",      "Times-BoldItalic",
      "Courier",     "Courier-Bold",   "Courier-Oblique",   "Courier-BoldOblique"};
  return kNames[4 * static_cast<std::size_t>(generic_family(font.family)) + (font.bold ? 1 : 0) +
                (font.italic ? 2 : 0)];
}

class PostScriptCanvas final : public PathCanvas {
 public:
  PostScriptCanvas(TextBuffer& out, Fonts& fonts, Color ground)
      : PathCanvas(out), fonts_(fonts), ground_(ground) {}

  void text(std::string_view text, const Font& font, double size, Vec at, Align align, Color color) override {
    const ShapedText& shaped = fonts_.shape(text, font);
    const double width = shaped.width_em * size;
    if (size < 0.01 || width < 0.01 || !prepare(color, {})) return;
    at.x -= anchor_offset(align, width);
    if (const std::optional<std::string> literal = latin_string(text)) {
      if (const std::string_view name = standard_font(font); name != font_) out_('/', font_ = name, " F ");
      return out_(*literal, ' ', width, ' ', size, ' ', at.x, ' ', at.y, " T\n");
    }
    for (const Glyph& glyph : shaped.glyphs) {
      std::vector<Piece> pieces;
      const auto placed = [&](OutlinePoint point) {
        return at + Vec{glyph.x_em + point.x_em, glyph.y_em + point.y_em} * size;
      };
      for (const OutlineCurve& curve : fonts_.outline(glyph.face, glyph.index))
        pieces.push_back({placed(curve[0]), placed(curve[1]), placed(curve[2]), placed(curve[3]), kCurve});
      trace(pieces);
      out_("f\n");
    }
  }

 private:
  Color with_opacity(Color color, Color /*before*/, bool /*of_pen*/) override {
    return mix(ground_, {color.r, color.g, color.b, 255}, color.a / 255.0);
  }

  Fonts& fonts_;
  Color ground_;
  std::string_view font_;
};

void write_page(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink,
                bool is_encapsulated) {
  const Page page = plan_page(scene, fonts, options, false);
  const double shrink = shrinking_for_paper(page);
  const auto width = std::lround(std::ceil(page.camera.size_px.x * shrink)),
             height = std::lround(std::ceil(page.camera.size_px.y * shrink));
  TextBuffer out(sink);
  out(is_encapsulated ? "%!PS-Adobe-3.0 EPSF-3.0\n" : "%!PS-Adobe-3.0\n",
      "%%Creator: opweave\n%%LanguageLevel: 2\n", "%%Pages: 1\n%%BoundingBox: 0 0 ", width, ' ', height, '\n',
      kPrologue);
  if (!is_encapsulated) out("<< /PageSize [", width, ' ', height, "] >> setpagedevice\n");
  // Numbers have three decimals, so the scale is given in thousandths.
  out("opweave begin gsave 0 ", height, " translate ", 1000 * shrink, " 1000 div dup neg scale\n");
  const Color background = scene.styled.theme.background;
  PostScriptCanvas canvas(out, fonts, background.a == 255 ? background : rgb(0xffffff));
  paint_page(scene, page, options, fonts, canvas);
  out("grestore end showpage\n%%Trailer\n%%EOF\n");
  out.flush();
}

}  // namespace

void write_ps(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink) {
  write_page(scene, fonts, options, sink, false);
}

void write_eps(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink) {
  write_page(scene, fonts, options, sink, true);
}

}  // namespace opweave
