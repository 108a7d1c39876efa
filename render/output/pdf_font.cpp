#include "render/output/pdf_font.h"

#include <hb-ot.h>
#include <hb-subset.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.h"
#include "core/hash.h"
#include "render/output/text_buffer.h"
#include "render/text/font_files.h"

namespace opweave {
namespace {

using Blob = Owned<hb_blob_t, hb_blob_destroy>;

constexpr double kUnitsPerEm = 1000;

std::string_view bytes_of(const Blob& blob) {
  unsigned size = 0;
  const char* data = hb_blob_get_data(blob.get(), &size);
  return {data, size};
}

}  // namespace

void append_code(std::string& text, std::uint32_t code) {
  for (int shift = 12; shift >= 0; shift -= 4) text += "0123456789ABCDEF"[code >> shift & 15];
}

void append_character(std::string& text, std::uint32_t character) {
  if (character < 0x10000) return append_code(text, character);
  append_code(text, 0xd800 | (character - 0x10000) >> 10);
  append_code(text, 0xdc00 | (character & 0x3ff));
}

PdfFont::PdfFont(const FaceFile& file)
    : path_(file.path),
      face_(hb_face_create(Blob(blob_of(file)).get(), file.index & 0xffff)),
      font_(hb_font_create(face_.get())) {
  if (path_.empty())
    throw MachineError(
        "some of the text is set in a font of the browser, which a PDF cannot hold; write SVG or PNG, or "
        "save an .opw file and draw that with the command");
}

std::uint32_t PdfFont::use(std::uint32_t glyph, std::uint32_t character) {
  if (glyph >= uses_.size()) uses_.resize(glyph + 1);
  if (uses_[glyph].character == 0) {
    uses_[glyph] = {character,
                    1.0 * hb_font_get_glyph_h_advance(font_.get(), glyph) / hb_face_get_upem(face_.get())};
    glyphs_.push_back(glyph);
  }
  return uses_[glyph].character;
}

bool PdfFont::is_true_type() const {
  return !bytes_of(Blob(hb_face_reference_table(face_.get(), HB_TAG('g', 'l', 'y', 'f')))).empty();
}

// Six letters tell this subset from others, when a document gathers several drawings.
std::string PdfFont::name() const {
  std::uint64_t hash = 0;
  for (const std::uint32_t glyph : glyphs_) hash = hash_pair(hash, glyph);
  std::string name = "/";
  for (int i = 0; i < 6; ++i, hash /= 26) name += static_cast<char>('A' + hash % 26);
  name += '+';
  std::array<char, 64> own{};
  unsigned size = own.size();
  hb_ot_name_get_utf8(face_.get(), HB_OT_NAME_ID_POSTSCRIPT_NAME, HB_LANGUAGE_INVALID, &size, own.data());
  for (const char c : own)
    if (std::isalnum(static_cast<unsigned char>(c)) || c == '-') name += c;
  return name;
}

std::string PdfFont::metrics() const {
  const auto scaled = [&](int units) {
    return std::to_string(std::lround(kUnitsPerEm * units / hb_face_get_upem(face_.get())));
  };
  hb_font_extents_t line{};
  hb_font_get_h_extents(font_.get(), &line);
  int left = 0, bottom = 0, right = 0, top = 0;
  for (const std::uint32_t glyph : glyphs_) {
    hb_glyph_extents_t ink{};
    hb_font_get_glyph_extents(font_.get(), glyph, &ink);
    left = std::min(left, ink.x_bearing);
    bottom = std::min(bottom, ink.y_bearing + ink.height);
    right = std::max(right, ink.x_bearing + ink.width);
    top = std::max(top, ink.y_bearing);
  }
  // The slant and the stems' width only guide a reader that lacks the font, which is embedded.
  return "/Flags 4/ItalicAngle 0/StemV 80/FontBBox[" + scaled(left) + " " + scaled(bottom) + " " +
         scaled(right) + " " + scaled(top) + "]/Ascent " + scaled(line.ascender) + "/Descent " +
         scaled(line.descender) + "/CapHeight " + scaled(line.ascender);
}

std::string PdfFont::widths() const {
  std::string list = "[";
  for (const std::uint32_t glyph : glyphs_) {
    list.append(std::to_string(glyph)).append("[");
    append_decimal(list, kUnitsPerEm * uses_[glyph].advance_em);
    list += "]\n";
  }
  return list + "]";
}

std::string PdfFont::character_map() const {
  constexpr std::size_t kMostInBlock = 100;
  std::string map =
      "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
      "/CIDSystemInfo <</Registry (Adobe) /Ordering (UCS) /Supplement 0>> def\n"
      "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
      "1 begincodespacerange <0000> <FFFF> endcodespacerange\n";
  for (std::size_t first = 0; first < glyphs_.size(); first += kMostInBlock) {
    const std::size_t count = std::min(kMostInBlock, glyphs_.size() - first);
    map.append(std::to_string(count)).append(" beginbfchar\n");
    for (std::size_t i = first; i < first + count; ++i) {
      append_code(map.append("<"), glyphs_[i]);
      append_character(map.append("> <"), uses_[glyphs_[i]].character);
      map += ">\n";
    }
    map += "endbfchar\n";
  }
  return map + "endcmap CMapName currentdict /CMap defineresource pop end end\n";
}

// Glyphs keep their numbers, since the page was written before the subset was known.
std::string PdfFont::add_subset(PdfFile& file) const {
  const Owned<hb_subset_input_t, hb_subset_input_destroy> input(hb_subset_input_create_or_fail());
  if (!input) throw std::bad_alloc();
  hb_subset_input_set_flags(input.get(), HB_SUBSET_FLAGS_RETAIN_GIDS | HB_SUBSET_FLAGS_NOTDEF_OUTLINE);
  for (const std::uint32_t glyph : glyphs_) hb_set_add(hb_subset_input_glyph_set(input.get()), glyph);
  for (const char* table : {"GDEF", "GPOS", "GSUB"})
    hb_set_add(hb_subset_input_set(input.get(), HB_SUBSET_SETS_DROP_TABLE_TAG),
               hb_tag_from_string(table, -1));
  const Owned<hb_face_t, hb_face_destroy> subset(hb_subset_or_fail(face_.get(), input.get()));
  if (!subset)
    throw MachineError(path_ + ": this font cannot be embedded in a PDF; choose another, or write SVG");
  const Blob blob(hb_face_reference_blob(subset.get()));
  const std::string_view bytes = bytes_of(blob);
  return is_true_type() ? "/FontFile2 " + file.add_stream(bytes, "/Length1 " + std::to_string(bytes.size()))
                        : "/FontFile3 " + file.add_stream(bytes, "/Subtype/OpenType");
}

std::string PdfFont::add_to(PdfFile& file) const {
  const std::string base = name();
  const std::string descriptor =
      file.add("<</Type/FontDescriptor/FontName" + base + metrics() + add_subset(file) + ">>");
  const std::string glyphs =
      file.add("<</Type/Font/BaseFont" + base +
               (is_true_type() ? "/Subtype/CIDFontType2/CIDToGIDMap/Identity" : "/Subtype/CIDFontType0") +
               "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/FontDescriptor " +
               descriptor + "/W" + widths() + ">>");
  return file.add("<</Type/Font/Subtype/Type0/Encoding/Identity-H/BaseFont" + base + "/DescendantFonts[" +
                  glyphs + "]/ToUnicode " + file.add_stream(character_map()) + ">>");
}

}  // namespace opweave
