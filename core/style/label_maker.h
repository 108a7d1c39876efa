// Turns text into labels and node sizes. Each distinct label is set once.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/dot/attrs.h"
#include "core/style/typesetter.h"

namespace opweave {

enum class Syntax : std::uint8_t { kLiteral, kDot, kMarkup, kRecord, kMarkupRecord };

// All that a label and its node's size depend on, apart from the text.
struct LabelFormat {
  TextStyle text;
  int wrap = 0;
  Sizing sizing;
  double room = 1;  // See room_for_label.
  bool regular = false;
  int outlines = 1;
  bool vertical = false;  // Of a record.
};

TextStyle text_style_of(const Properties& properties, double default_points);

class LabelMaker {
 public:
  struct Made {
    LabelId label = 0;
    Size node_size;
  };

  LabelMaker(Styled& styled, TextMeasurer& measurer) : styled_(styled), typesetter_(styled, measurer) {}

  std::uint32_t add_format(const LabelFormat& format);
  Made make(std::uint32_t format, Syntax syntax, std::string_view text);

 private:
  Made make_new(const LabelFormat& format, Syntax syntax, std::string_view text);

  Styled& styled_;
  Typesetter typesetter_;
  std::vector<LabelFormat> formats_;
  StringTable format_keys_, keys_;
  std::vector<Made> made_{Made{}};  // By id in `keys_`.
  std::string key_;
};

// Appends the bytes of plain values, to build the key of a cache.
template <class... Values>
void append_bytes(std::string& key, const Values&... values) {
  (key.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

}  // namespace opweave
