// Measures rich text and places its runs.
#pragma once

#include <optional>
#include <string_view>

#include "core/style/rich_text.h"

namespace opweave {

// Adds the fonts and strings that its labels use to `styled`.
class Typesetter {
 public:
  Typesetter(Styled& styled, TextMeasurer& measurer) : styled_(styled), measurer_(measurer) {}

  // Centred on the origin.
  Label set(const RichText& text);

  // A DOT record, stretched to at least `least`. Its fields run across unless `vertical`, and each level of
  // braces turns them. Nothing if the braces do not balance. With `markup`, fields hold tags and no ports.
  std::optional<Label> set_record(std::string_view text, const TextStyle& style, bool vertical, Size least,
                                  bool markup);

  // An HTML-like label, with or without tables. Defined in table_label.cpp.
  Label set_markup(std::string_view text, const TextStyle& style);

 private:
  std::uint32_t font_id(const Font& font);

  Styled& styled_;
  TextMeasurer& measurer_;
};

// Rounds, and keeps sizes far below the range of Length.
Length to_length(double value);

// Copies those of `part`, which lies at `centre` within `whole`.
void add_dividers(const Label& part, Point centre, Label& whole);

// Scales a label about its centre.
void scale_label(Label& label, double factor);

}  // namespace opweave
