// Text that runs from right to left, or both ways.
#include <gmock/gmock.h>

#include <cstdlib>

#include "render/output/vector.h"
#include "render/text/utf8.h"
#include "tests/render/drawn.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The first character of each glyph's cluster, from left to right.
std::u32string as_shown(std::string_view text) {
  std::u32string shown;
  for (const Glyph& glyph : fonts().shape(text, {}).glyphs) {
    EXPECT_NE(glyph.index, 0) << "no font has a character of " << text;
    std::string_view rest = text.substr(glyph.cluster);
    shown += take_character(rest);
  }
  return shown;
}

// Escapes keep an editor from reordering these.
const std::string kAlefBet = "\u05d0\u05d1", kGimel = "\u05d2", kBeh = "\u0628";

TEST(Bidi, NumbersAndLatinWordsKeepTheirOrderInARightToLeftLine) {
  EXPECT_EQ(as_shown(kAlefBet + " 12"), U"12 \u05d1\u05d0");
  EXPECT_EQ(as_shown(kAlefBet + " relu " + kGimel + "!"), U"!\u05d2 relu \u05d1\u05d0");
  EXPECT_EQ(as_shown("op " + kAlefBet + " " + kGimel + "!"), U"op \u05d2 \u05d1\u05d0!");
}

TEST(Bidi, WordsFromAFallbackFontAreInOrderAndJoined) {
  EXPECT_EQ(as_shown(kBeh + "\u062a \u062f"), U"\u062f \u062a\u0628");
  const Glyph alone = fonts().shape(kBeh, {}).glyphs.at(0);
  EXPECT_NE(alone.face, fonts().shape("a", {}).glyphs.at(0).face);
  EXPECT_NE(fonts().shape(kBeh + kBeh, {}).glyphs.at(0).index, alone.index);
}

TEST(Bidi, BracketsAreMirrored) {
  const std::uint32_t opening = fonts().shape("(", {}).glyphs.at(0).index;
  EXPECT_EQ(fonts().shape(kGimel + "(" + kAlefBet + ")", {}).glyphs.at(0).index, opening);
}

TEST(Bidi, TheStyledPartsOfALineAreOrderedTogether) {
  const Drawn drawn("digraph { a [label=<<b>" + kAlefBet + "</b>: <i>" + kGimel + " 12</i>>] }");
  std::string svg;
  write_svg(drawn.scene, fonts(), {}, [&](std::string_view piece) { svg += piece; });
  std::vector<std::string> texts;
  for (std::size_t end = 0; (end = svg.find("</text>", end + 1)) != std::string::npos;) {
    const std::size_t start = svg.rfind('>', end) + 1;
    texts.push_back(svg.substr(start, end - start));
  }
  EXPECT_THAT(texts, ElementsAre("12", " " + kGimel + " ", "\u200f:", kAlefBet));
  EXPECT_THAT(svg, HasSubstr("direction=\"rtl\" text-anchor=\"end\""));
}

TEST(Bidi, APdfGivesBackTheWordsAsWritten) {
  const Drawn drawn("digraph { a [label=\"(x)\"]; b [label=\"" + kAlefBet + kGimel + " (12)\"]; a -> b }");
  std::string pdf;
  write_pdf(drawn.scene, fonts(), {}, [&](std::string_view piece) { pdf += piece; });
  ASSERT_EQ(std::system(("pdftotext '" + write_scratch("bidi.pdf", pdf) + "'").c_str()), 0)
      << "install poppler-utils";
  const std::string copied = read_file(scratch_path("bidi.txt"));
  EXPECT_THAT(copied, HasSubstr(kAlefBet + kGimel));
  EXPECT_THAT(copied, HasSubstr("12"));
}

}  // namespace
}  // namespace opweave::testing
