// A drawing as one PDF page, written as it is painted. Cairo, which keeps the page and then prints each
// number with printf, took 55 s for lstm3000_grad.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/style/bidi.h"
#include "render/output/pdf_font.h"
#include "render/output/text_buffer.h"
#include "render/output/vector.h"
#include "render/text/utf8.h"

namespace opweave {
namespace {

constexpr double kLongestSide = 14400;
// How far along its tangents the controls of a quarter circle lie.
constexpr double kQuarter = 0.5523;

// Control characters are shown as spaces.
std::uint32_t take_shown(std::string_view& text) {
  return std::max<std::uint32_t>(take_character(text), ' ');
}

// The buffer may end a stream after any call, so each call ends with a whole token.
class PdfCanvas final : public Canvas {
 public:
  PdfCanvas(TextBuffer& out, Fonts& fonts) : out_(out), fonts_(fonts) {}

  void box(const Rect& rect, double radius, Color fill, const Pen& pen) override {
    if (radius > 0) return rounded(rect, {radius, radius}, fill, pen);
    if (!prepare(fill, pen)) return;
    out_(rect.low.x, ' ', rect.low.y, ' ', rect.width(), ' ', rect.height(), " re ");
    paint(fill, pen);
  }
  void ellipse(const Rect& rect, Color fill, const Pen& pen) override {
    rounded(rect, (rect.high - rect.low) * 0.5, fill, pen);
  }
  void polygon(std::span<const Vec> corners, Color fill, const Pen& pen) override {
    if (corners.empty() || !prepare(fill, pen)) return;
    for (const Vec& corner : corners) point(corner, &corner == corners.data() ? " m " : " l ");
    paint(fill, pen);
  }
  void stroke(std::span<const Piece> pieces, const Pen& pen) override {
    if (!prepare({}, pen)) return;
    const Piece* last = nullptr;
    for (const Piece& piece : pieces) {
      if (piece.step == kJump) continue;
      if (last == nullptr || !(last->to == piece.from)) point(piece.from, " m ");
      piece.step == kCurve ? curve(piece.control1, piece.control2, piece.to) : point(piece.to, " l ");
      last = &piece;
    }
    if (last != nullptr) out_("S\n");
  }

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
  void point(Vec at, std::string_view then) { out_(at.x, ' ', at.y, then); }
  void curve(Vec control1, Vec control2, Vec to) {
    point(control1, " ");
    point(control2, " ");
    point(to, " c ");
  }

  void rounded(const Rect& rect, Vec radius, Color fill, const Pen& pen) {
    if (rect.width() < 1e-6 || rect.height() < 1e-6 || !prepare(fill, pen)) return;
    const std::array corners{rect.high, Vec{rect.low.x, rect.high.y}, rect.low, Vec{rect.high.x, rect.low.y}};
    // From each corner along the side that leads to it.
    const std::array back{Vec{0, -radius.y}, Vec{radius.x, 0}, Vec{0, radius.y}, Vec{-radius.x, 0}};
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const Vec before = back[i], after = back[(i + 1) % 4] * -1;
      point(corners[i] + before, i == 0 ? " m " : " l ");
      curve(corners[i] + before * (1 - kQuarter), corners[i] + after * (1 - kQuarter), corners[i] + after);
    }
    paint(fill, pen);
  }

  void set_color(Color color, Color& current, std::string_view setter, std::string_view alpha_key) {
    if (color.r != current.r || color.g != current.g || color.b != current.b)
      out_(color.r / 255.0, ' ', color.g / 255.0, ' ', color.b / 255.0, setter);
    if (color.a != current.a) {
      used_alphas_.emplace(alpha_key, color.a);
      out_('/', alpha_key, int{color.a}, " gs ");
    }
    current = color;
  }

  // Returns whether anything would show.
  bool prepare(Color fill, const Pen& pen) {
    if (fill.a > 0) set_color(fill, fill_, " rg ", "ca");
    if (!pen.draws()) return fill.a > 0;
    set_color(pen.color, pen_.color, " RG ", "CA");
    if (pen.width != pen_.width || pen.dash != pen_.dash) {
      out_(pen.width, " w [");
      if (pen.dash != Dash::kSolid) point(pen.pattern(), "");
      out_("] 0 d ");
    }
    pen_ = pen;
    return true;
  }

  void paint(Color fill, const Pen& pen) { out_(fill.a == 0 ? "s\n" : pen.draws() ? "b\n" : "f\n"); }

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

  TextBuffer& out_;
  Fonts& fonts_;
  std::map<FaceId, PdfFont> used_fonts_;
  std::set<std::pair<std::string_view, int>> used_alphas_;
  Color fill_ = rgb(0x000000);  // What a page begins with.
  Pen pen_{rgb(0x000000), 1};
  std::string codes_;
};

}  // namespace

void write_pdf(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink) {
  const Page page = plan_page(scene, fonts, options, false);
  const Vec size = page.camera.size_px;
  const double shrink = std::min(1.0, kLongestSide / std::max(size.x, size.y));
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
