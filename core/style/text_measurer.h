#pragma once

#include <string>
#include <string_view>

namespace opweave {

struct Font {
  std::string family = "Arial";  // It is set in the built-in Liberation Sans, which has the same widths.
  bool bold = false;
  bool italic = false;
  bool operator==(const Font&) const = default;
};

// All that styling needs of fonts. render/text/fonts.h has the real one.
class TextMeasurer {
 public:
  virtual ~TextMeasurer() = default;
  // The advance of one line of UTF-8 text, as a multiple of the font's size.
  virtual double width_em(std::string_view text, const Font& font) = 0;
};

}  // namespace opweave
