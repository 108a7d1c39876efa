#include <gtest/gtest.h>

#include <cmath>

#include "core/json_writer.h"
#include "core/utf8.h"

namespace opweave {
namespace {

TEST(Utf8, FindsTheFirstFaultWhereverItIs) {
  for (const std::string fault : {"\x80", "\xc0\xaf", "\xe4\xb8", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    for (std::string valid; valid.size() < 150; valid += valid.size() % 7 == 0 ? "é"
                                                         : valid.size() < 90   ? "🙂"
                                                                               : "a") {
      ASSERT_TRUE(is_utf8(valid));
      ASSERT_EQ(valid_utf8_length(valid + fault + "x"), valid.size());
    }
  }
}

TEST(Utf8, DecodesWhatItEncodesAndStepsOverFaults) {
  std::string bytes;
  for (const char32_t code : {U'a', U'é', U'卷', U'🙂', char32_t{0xd800}}) append_utf8(bytes, code);
  bytes += "\xe4\xb8z\xf0";
  std::u32string decoded;
  for (std::string_view rest = bytes; !rest.empty();) decoded += take_utf8(rest).value_or(U'?');
  EXPECT_EQ(decoded, U"aé卷🙂\ufffd?z?");
}

TEST(JsonWriter, KeepsItsSpacingAndItsEscapes) {
  std::string text;
  JsonWriter json([&](std::string_view piece) { text += piece; }, 2);
  json.begin_object().field("a,", ":\t\n\r\x1f\"\\t é").key("empty").begin_array().end_array();
  json.key("rows").begin_array().begin_object().field("x", 0.123456789).field("", true).end_object();
  json.value(NAN).value(-3).end_array().end_object();
  json.begin_array().end_array();
  EXPECT_EQ(text, R"({
  "a,": ":\u0009\n\u000d\u001f\"\\t é",
  "empty": [],
  "rows": [
    {"x": 0.123457, "": true},
    null,
    -3
  ]
}
[]
)");
}

}  // namespace
}  // namespace opweave
