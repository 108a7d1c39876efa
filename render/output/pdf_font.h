// A face within a PDF (ISO 32000-1, sections 9.7 to 9.10): the glyphs that were used, and their characters.
#pragma once

#include <hb.h>

#include <cstdint>
#include <string>
#include <vector>

#include "render/output/pdf_file.h"
#include "render/owned.h"
#include "render/text/fonts.h"

namespace opweave {

// As four hexadecimal digits, which is how a glyph is shown.
void append_code(std::string& text, std::uint32_t code);
// In UTF-16, as one or two codes.
void append_character(std::string& text, std::uint32_t character);

class PdfFont {
 public:
  explicit PdfFont(const FaceFile& file);

  // Returns what copying the glyph will give: the character of its first use, which must not be 0.
  std::uint32_t use(std::uint32_t glyph, std::uint32_t character);
  // Of a glyph in use.
  [[nodiscard]] double advance_em(std::uint32_t glyph) const { return uses_[glyph].advance_em; }
  // Returns a reference to the font.
  std::string add_to(PdfFile& file) const;

 private:
  struct Use {
    std::uint32_t character = 0;
    double advance_em = 0;
  };

  [[nodiscard]] bool is_true_type() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string metrics() const;
  [[nodiscard]] std::string widths() const;
  [[nodiscard]] std::string character_map() const;
  std::string add_subset(PdfFile& file) const;

  std::string path_;
  Owned<hb_face_t, hb_face_destroy> face_;
  Owned<hb_font_t, hb_font_destroy> font_;
  std::vector<Use> uses_;              // By glyph.
  std::vector<std::uint32_t> glyphs_;  // Those in use.
};

}  // namespace opweave
