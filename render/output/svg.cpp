#include <array>

#include "core/style/bidi.h"
#include "core/style/rich_text.h"
#include "render/output/markup.h"
#include "render/output/text_buffer.h"
#include "render/output/vector.h"
#include "render/scene/describe.h"

namespace opweave {
namespace {

// A list for CSS, with a generic family for readers that lack the font.
std::string css_family(const std::string& family) {
  const std::string name = lowered(family);
  if (name == "monospace" || name == "serif" || name == "sans-serif") return name;
  constexpr std::array kGeneric{"sans-serif", "serif", "monospace"};
  std::string quoted = family;
  std::erase_if(quoted, [](char c) { return c == '\'' || c == '\\'; });
  return xml_text("'" + quoted + "',") + kGeneric[static_cast<std::size_t>(generic_family(family))];
}

class SvgCanvas final : public Canvas {
 public:
  SvgCanvas(const Scene& scene, TextBuffer& out) : scene_(scene), out_(out) {}

  void box(const Rect& rect, double radius, Color fill, const Pen& pen) override {
    out_("<rect x=\"", rect.low.x, "\" y=\"", rect.low.y, "\" width=\"", std::max(rect.width(), 0.0),
         "\" height=\"", std::max(rect.height(), 0.0), '"');
    if (radius > 0) out_(" rx=\"", radius, '"');
    finish(fill, pen);
  }
  void ellipse(const Rect& rect, Color fill, const Pen& pen) override {
    out_("<ellipse cx=\"", rect.centre().x, "\" cy=\"", rect.centre().y, "\" rx=\"", rect.width() / 2,
         "\" ry=\"", rect.height() / 2, '"');
    finish(fill, pen);
  }
  void polygon(std::span<const Vec> corners, Color fill, const Pen& pen) override {
    out_("<polygon points=\"");
    for (const Vec& corner : corners) out_(&corner == corners.data() ? "" : " ", corner.x, ',', corner.y);
    out_('"');
    finish(fill, pen);
  }
  void stroke(std::span<const Piece> pieces, const Pen& pen) override {
    out_("<path d=\"");
    const Piece* last = nullptr;
    for (const Piece& piece : pieces) {
      if (piece.step == kJump) continue;
      if (last == nullptr || !(last->to == piece.from)) out_('M', piece.from.x, ',', piece.from.y);
      if (piece.step == kCurve)
        out_('C', piece.control1.x, ',', piece.control1.y, ' ', piece.control2.x, ',', piece.control2.y);
      out_(piece.step == kCurve ? ' ' : 'L', piece.to.x, ',', piece.to.y);
      last = &piece;
    }
    out_('"');
    finish({}, pen);
  }
  void text(std::string_view text, const Font& font, double size, Vec at, Align align, Color color) override {
    out_("<text x=\"", at.x, "\" y=\"", at.y, "\" font-size=\"", size, '"');
    // The reader orders the characters, given the line's direction. Such a line starts at its right end.
    const bool right_to_left = starts_right_to_left(text);
    if (right_to_left) out_(" direction=\"rtl\"");
    if (align != (right_to_left ? Align::kRight : Align::kLeft))
      out_(" text-anchor=\"", align == Align::kCentre ? "middle\"" : "end\"");
    if (font.family != Font{}.family) out_(" font-family=\"", css_family(font.family), '"');
    if (font.bold) out_(" font-weight=\"bold\"");
    if (font.italic) out_(" font-style=\"italic\"");
    if (text.starts_with(' ') || text.ends_with(' ') || text.find("  ") != std::string_view::npos)
      out_(" xml:space=\"preserve\"");
    paint("fill", color);
    out_('>', xml_text(text), "</text>\n");
  }

  void begin_item(Item item) override {
    constexpr std::array<std::string_view, 5> kClasses{"", "node", "edge", "connector", "cluster"};
    const std::string_view kind = kClasses[static_cast<std::size_t>(item.kind)];
    const AttrListId list = scene_.graph.format == "dot" ? attrs_of(scene_, item) : 0;
    const Anchor anchor(scene_.graph, list, dot_names_of(scene_, item));
    const std::string_view own_class = scene_.graph.attr(list, "class");
    if (anchor.id.empty())
      out_("<g id=\"", kind, item.id + 1);
    else
      out_("<g id=\"", xml_text(anchor.id));
    out_("\" class=\"", kind, own_class.empty() ? "" : " ", xml_text(own_class), "\"><title>",
         xml_text(tooltip_of(scene_, item)), "</title>\n");
    linked_ = !anchor.url.empty();
    if (!linked_) return;
    out_("<a xlink:href=\"", xml_text(anchor.url));
    if (!anchor.target.empty()) out_("\" target=\"", xml_text(anchor.target));
    out_("\">\n");
  }
  void end_item() override { out_(linked_ ? "</a></g>\n" : "</g>\n"); }

 private:
  void paint(std::string_view property, Color color) {
    constexpr std::string_view kDigits = "0123456789abcdef";
    out_(' ', property, "=\"#");
    for (const std::uint8_t part : {color.r, color.g, color.b}) out_(kDigits[part >> 4], kDigits[part & 15]);
    out_('"');
    if (color.a < 255) out_(' ', property, "-opacity=\"", color.a / 255.0, '"');
  }
  void finish(Color fill, const Pen& pen) {
    if (fill.a > 0)
      paint("fill", fill);
    else
      out_(" fill=\"none\"");
    if (pen.draws()) {
      paint("stroke", pen.color);
      if (std::abs(pen.width - 1) > 1e-3) out_(" stroke-width=\"", pen.width, '"');
      if (pen.dash != Dash::kSolid) out_(" stroke-dasharray=\"", pen.pattern().x, ',', pen.pattern().y, '"');
    }
    out_("/>\n");
  }

  const Scene& scene_;
  TextBuffer& out_;
  bool linked_ = false;
};

}  // namespace

void write_svg(const Scene& scene, Fonts& fonts, const ImageOptions& options, const Sink& sink) {
  const Page page = plan_page(scene, fonts, options, false);
  const Vec size = page.camera.size_px;
  const std::string_view unit = options.view || options.width > 0 ? "" : "pt";
  TextBuffer out(sink);
  out("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
      "xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"",
      size.x, unit, "\" height=\"", size.y, unit, "\" viewBox=\"0 0 ", size.x, ' ', size.y,
      "\">\n<g class=\"graph\" stroke=\"none\" font-family=\"Arial,'Liberation "
      "Sans',Helvetica,sans-serif\">\n");
  if (!scene.graph.title.empty()) out("<title>", xml_text(scene.graph.title), "</title>\n");
  SvgCanvas canvas(scene, out);
  paint_page(scene, page, options, fonts, canvas);
  out("</g>\n</svg>\n");
  out.flush();
}

}  // namespace opweave
