#include "render/text/fonts.h"

#include <ft2build.h>
#include <hb.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "core/style/bidi.h"
#include "render/owned.h"
#include "render/text/font_files.h"
#include "render/text/utf8.h"

namespace opweave {
namespace {

constexpr std::size_t kMostCachedTexts = 50'000;

struct Face {
  FaceFile file;
  Owned<hb_font_t, hb_font_destroy> shaper;
  Owned<FT_FaceRec_, FT_Done_Face> outlines;  // Opened by the first glyph drawn.
  float em = 1000;

  [[nodiscard]] bool has(std::uint32_t character) const {
    hb_codepoint_t glyph = 0;
    return hb_font_get_nominal_glyph(shaper.get(), character, &glyph) != 0;
  }
};

// A font as asked for. ASCII is set from tables, without kerning, so that measuring it costs next to nothing.
struct Family {
  Font font;
  FaceId face = 0;
  std::array<std::uint32_t, 128> glyph{};
  std::array<float, 128> advance_em{};
  std::unordered_map<std::uint32_t, FaceId> face_of_character;
  std::unordered_map<std::string, ShapedText> shaped;
};

// Characters of one face and one script, which HarfBuzz shapes together.
struct Piece {
  std::size_t from = 0, to = 0;
  FaceId face = 0;
  hb_script_t script = HB_SCRIPT_INVALID;
};

// The runs of text that have been painted. A glyph of kPaintedFace is an index into them.
struct Painted {
  TextPainter painter;
  std::vector<std::string> runs;
  std::unordered_map<std::string, std::uint32_t> index_of;
};

Painted& painted() {
  static Painted all;
  return all;
}

void add_painted(std::string_view text, const Piece& piece, ShapedText& out) {
  Painted& all = painted();
  const std::string run(text.substr(piece.from, piece.to - piece.from));
  const auto [found, fresh] = all.index_of.try_emplace(run, all.runs.size());
  if (fresh) all.runs.push_back(run);
  out.glyphs.push_back(
      {kPaintedFace, found->second, static_cast<std::uint32_t>(piece.from), out.width_em, 0});
  out.width_em += static_cast<float>(all.painter.width_em(run));
}

bool is_ascii(std::string_view text) {
  return std::none_of(text.begin(), text.end(), [](char c) { return (c & 0x80) != 0; });
}

// Invalid for digits, punctuation and marks, which join the letters around them. Scripts whose letters need
// no rules of their own all count as Latin, so that they are kerned together.
hb_script_t script_of(std::uint32_t character) {
  switch (const hb_script_t script = hb_unicode_script(hb_unicode_funcs_get_default(), character)) {
    case HB_SCRIPT_COMMON:
    case HB_SCRIPT_INHERITED:
    case HB_SCRIPT_UNKNOWN:
      return HB_SCRIPT_INVALID;
    case HB_SCRIPT_GREEK:
    case HB_SCRIPT_CYRILLIC:
    case HB_SCRIPT_HAN:
    case HB_SCRIPT_HIRAGANA:
    case HB_SCRIPT_KATAKANA:
      return HB_SCRIPT_LATIN;
    default:
      return script;
  }
}

// Joiners, controls of direction and variation selectors have no glyph to look for.
bool is_invisible(std::uint32_t character) {
  return (character >= 0x200b && character <= 0x200f) || (character >= 0x202a && character <= 0x202e) ||
         (character >= 0x2060 && character <= 0x2069) || (character >= 0xfe00 && character <= 0xfe0f) ||
         character == 0x61c;
}

bool is_mark(std::uint32_t character) {
  return hb_unicode_general_category(hb_unicode_funcs_get_default(), character) ==
         HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK;
}

// Collects what FreeType reports of an outline as cubic curves.
struct OutlineTracer {
  using At = const FT_Vector*;

  static OutlineTracer& of(void* tracer) { return *static_cast<OutlineTracer*>(tracer); }
  static OutlinePoint two_thirds(OutlinePoint from, OutlinePoint to) {
    return {(from.x_em + 2 * to.x_em) / 3, (from.y_em + 2 * to.y_em) / 3};
  }
  [[nodiscard]] OutlinePoint point(At at) const {
    return {static_cast<double>(at->x) * em_per_unit, static_cast<double>(-at->y) * em_per_unit};
  }
  int add(OutlinePoint first, OutlinePoint second, At to) {
    curves.push_back({pen, first, second, point(to)});
    pen = point(to);
    return 0;
  }

  static int move(At to, void* self) { return of(self).pen = of(self).point(to), 0; }
  static int line(At to, void* self) { return of(self).add(of(self).pen, of(self).point(to), to); }
  static int conic(At control, At to, void* self) {
    OutlineTracer& tracer = of(self);
    const OutlinePoint middle = tracer.point(control);
    return tracer.add(two_thirds(tracer.pen, middle), two_thirds(tracer.point(to), middle), to);
  }
  static int cubic(At first, At second, At to, void* self) {
    return of(self).add(of(self).point(first), of(self).point(second), to);
  }
  static constexpr FT_Outline_Funcs kCallbacks{move, line, conic, cubic, 0, 0};

  double em_per_unit;
  OutlinePoint pen{};
  std::vector<OutlineCurve> curves{};
};

}  // namespace

struct Fonts::State {
  // Null if the file cannot be read.
  FT_Face outlines_of(FaceId id);

  Owned<FT_LibraryRec_, FT_Done_FreeType> library;
  SystemFonts system;
  Owned<hb_buffer_t, hb_buffer_destroy> buffer{hb_buffer_create()};
  std::vector<Face> faces;
  std::vector<std::unique_ptr<Family>> families;
  ShapedText scratch;

  std::optional<FaceId> open(const FaceFile& file) {
    for (std::size_t id = 0; id < faces.size(); ++id)
      if (faces[id].file.path == file.path && faces[id].file.index == file.index)
        return static_cast<FaceId>(id);
    const Owned<hb_blob_t, hb_blob_destroy> blob(blob_of(file));
    const Owned<hb_face_t, hb_face_destroy> face(hb_face_create(blob.get(), file.index & 0xffff));
    // HarfBuzz reads only OpenType and TrueType files.
    if (hb_face_get_glyph_count(face.get()) == 0) return std::nullopt;
    faces.push_back({file, decltype(Face::shaper)(hb_font_create(face.get())), nullptr,
                     static_cast<float>(hb_face_get_upem(face.get()))});
    return static_cast<FaceId>(faces.size() - 1);
  }

  // The best font that has `character`.
  std::optional<FaceId> search(const Font& font, std::uint32_t character) {
    for (const FaceFile& file : system.having(font, character))
      if (const auto face = open(file)) return face;
    return std::nullopt;
  }

  FaceId main_face(const Font& font) {
    if (!is_bundled(font)) {
      const std::optional<FaceFile> match = system.best_match(font);
      if (const auto face = match ? open(*match) : std::nullopt; face && faces[*face].has('a')) return *face;
      if (const auto face = search(font, 'a')) return *face;
    }
    return open(bundled_face(font)).value_or(0);
  }

  Family& family_of(const Font& font) {
    for (const auto& family : families)
      if (family->font == font) return *family;
    Family& family = *families.emplace_back(std::make_unique<Family>());
    family.font = font;
    family.face = main_face(font);
    for (std::uint32_t c = 0; c < family.glyph.size(); ++c) {
      const Face& face = faces[family.face];
      hb_font_get_nominal_glyph(face.shaper.get(), std::max<std::uint32_t>(c, ' '), &family.glyph[c]);
      family.advance_em[c] =
          static_cast<float>(hb_font_get_glyph_h_advance(face.shaper.get(), family.glyph[c])) / face.em;
    }
    return family;
  }

  FaceId face_for(Family& family, FaceId usual, std::uint32_t character) {
    if (faces[usual].has(character)) return usual;
    const auto [found, fresh] = family.face_of_character.try_emplace(character);
    if (fresh)
      found->second = search(family.font, character).value_or(painted().painter.paint ? kPaintedFace : usual);
    return found->second;
  }

  void shape_piece(std::string_view text, const Piece& piece, bool right_to_left, ShapedText& out) const {
    const FaceId id = piece.face;
    if (id == kPaintedFace) return add_painted(text, piece, out);
    const Face& face = faces[id];
    hb_buffer_clear_contents(buffer.get());
    hb_buffer_add_utf8(buffer.get(), text.data(), static_cast<int>(text.size()), piece.from,
                       static_cast<int>(piece.to - piece.from));
    hb_buffer_set_direction(buffer.get(), right_to_left ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_flags(buffer.get(), HB_BUFFER_FLAG_REMOVE_DEFAULT_IGNORABLES);
    hb_buffer_guess_segment_properties(buffer.get());
    hb_shape(face.shaper.get(), buffer.get(), nullptr, 0);
    unsigned count = 0;
    const hb_glyph_info_t* glyphs = hb_buffer_get_glyph_infos(buffer.get(), &count);
    const hb_glyph_position_t* at = hb_buffer_get_glyph_positions(buffer.get(), &count);
    for (unsigned i = 0; i < count; ++i) {
      out.glyphs.push_back({id, glyphs[i].codepoint, glyphs[i].cluster,
                            out.width_em + static_cast<float>(at[i].x_offset) / face.em,
                            static_cast<float>(-at[i].y_offset) / face.em});
      out.width_em += static_cast<float>(at[i].x_advance) / face.em;
    }
  }

  // In the order of the text.
  std::vector<Piece> pieces_of(std::string_view text, const BidiRun& run, Family& family, FaceId usual) {
    std::vector<Piece> pieces;
    for (std::string_view rest = text.substr(run.from, run.to - run.from); !rest.empty();) {
      const std::size_t from = run.to - rest.size();
      const std::uint32_t character = take_character(rest);
      const FaceId before = pieces.empty() ? usual : pieces.back().face;
      // A mark is placed by the font of the letter that it sits on.
      const bool clings = is_invisible(character) ||
                          (is_mark(character) && (before == kPaintedFace || faces[before].has(character)));
      const FaceId face = clings ? before : face_for(family, usual, character);
      const hb_script_t script = script_of(character);
      // Painted characters that need no neighbour are glyphs of their own, so that an atlas holds each once.
      const bool is_apart =
          face == kPaintedFace && !clings &&
          (script == HB_SCRIPT_LATIN || script == HB_SCRIPT_INVALID || script == HB_SCRIPT_HANGUL);
      if (pieces.empty() || face != before || is_apart ||
          (script != HB_SCRIPT_INVALID && pieces.back().script != HB_SCRIPT_INVALID &&
           script != pieces.back().script))
        pieces.push_back({.from = from, .face = face});
      pieces.back().to = run.to - rest.size();
      if (script != HB_SCRIPT_INVALID) pieces.back().script = script;
    }
    return pieces;
  }

  ShapedText shape_unicode(std::string_view text, Family& family, FaceId usual) {
    ShapedText shaped;
    for (const BidiRun& run : visual_runs(text)) {
      std::vector<Piece> pieces = pieces_of(text, run, family, usual);
      if (run.right_to_left) std::ranges::reverse(pieces);
      for (const Piece& piece : pieces) shape_piece(text, piece, run.right_to_left, shaped);
    }
    return shaped;
  }
};

Fonts::Fonts() : state_(std::make_unique<State>()) {}
Fonts::~Fonts() = default;

void set_text_painter(TextPainter painter) { painted().painter = std::move(painter); }

bool Fonts::any_installed() { return state_->family_of({}).glyph['a'] != 0; }

double Fonts::width_em(std::string_view text, const Font& font) { return shape(text, font).width_em; }

const ShapedText& Fonts::shape(std::string_view text, const Font& font) {
  Family& family = state_->family_of(font);
  if (!is_ascii(text)) {
    if (family.shaped.size() > kMostCachedTexts) family.shaped.clear();
    const auto [found, fresh] = family.shaped.try_emplace(std::string(text));
    if (fresh) found->second = state_->shape_unicode(text, family, family.face);
    return found->second;
  }
  ShapedText& shaped = state_->scratch;
  shaped.glyphs.clear();
  shaped.width_em = 0;
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    const int c = text[at] & 0x7f;
    shaped.glyphs.push_back({family.face, family.glyph[c], at, shaped.width_em, 0});
    shaped.width_em += family.advance_em[c];
  }
  return shaped;
}

FT_Face Fonts::State::outlines_of(FaceId id) {
  if (FT_Library opened = nullptr; !library && FT_Init_FreeType(&opened) == 0) library.reset(opened);
  if (id == kPaintedFace) return nullptr;
  Face& face = faces[id];
  if (face.outlines) return face.outlines.get();
  const FaceFile& file = face.file;
  FT_Face opened = nullptr;
  const FT_Error error =
      file.bytes.empty()
          ? FT_New_Face(library.get(), file.path.c_str(), file.index, &opened)
          : FT_New_Memory_Face(library.get(), reinterpret_cast<const FT_Byte*>(file.bytes.data()),
                               std::ssize(file.bytes), file.index, &opened);
  if (error == 0) face.outlines.reset(opened);
  return face.outlines.get();
}

std::vector<OutlineCurve> Fonts::outline(FaceId id, std::uint32_t glyph) {
  FT_Face face = state_->outlines_of(id);
  if (face == nullptr || FT_Load_Glyph(face, glyph, FT_LOAD_NO_SCALE | FT_LOAD_IGNORE_TRANSFORM) != 0 ||
      face->glyph->format != FT_GLYPH_FORMAT_OUTLINE)
    return {};
  OutlineTracer tracer{1.0 / face->units_per_EM};
  FT_Outline_Decompose(&face->glyph->outline, &OutlineTracer::kCallbacks, &tracer);
  return std::move(tracer.curves);
}

GlyphBitmap Fonts::rasterise(FaceId id, std::uint32_t glyph, double size_px, double shift_px) {
  if (id == kPaintedFace) return painted().painter.paint(painted().runs[glyph], size_px);
  FT_Face outlines = state_->outlines_of(id);
  if (outlines == nullptr) return {};
  FT_Vector shift{std::lround(shift_px * 64), 0};
  FT_Set_Transform(outlines, nullptr, &shift);
  if (FT_Set_Char_Size(outlines, 0, std::lround(size_px * 64), 72, 72) != 0 ||
      FT_Load_Glyph(outlines, glyph, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP | FT_LOAD_RENDER) != 0)
    return {};
  const FT_Bitmap& source = outlines->glyph->bitmap;
  GlyphBitmap bitmap{outlines->glyph->bitmap_left,
                     -outlines->glyph->bitmap_top,
                     static_cast<int>(source.width),
                     static_cast<int>(source.rows),
                     {}};
  for (std::ptrdiff_t y = 0; y < bitmap.height; ++y)
    bitmap.coverage.insert(bitmap.coverage.end(), source.buffer + y * source.pitch,
                           source.buffer + y * source.pitch + bitmap.width);
  return bitmap;
}

FaceFile Fonts::file_of(FaceId face) const {
  return face == kPaintedFace ? FaceFile{} : state_->faces[face].file;
}

}  // namespace opweave
