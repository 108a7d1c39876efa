// What the engine tells the layered layout about a model, and what becomes of that.
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/engine/documents.h"
#include "tests/engine/networks.h"

namespace opweave::testing {
namespace {

// A call of 80 ops on a tuple of 40 values.
std::string call_on_a_tuple() {
  std::string type = "(f32[]";
  for (int i = 1; i < 40; ++i) type += ", f32[]";
  type += ")";
  std::string text =
      "HloModule m\n\nf {\n  t = " + type + " parameter(0)\n  v0 = f32[] get-tuple-element(t), index=0\n";
  for (int i = 1; i < 80; ++i)
    text += "  v" + std::to_string(i) + " = f32[] " + (i % 7 == 0 ? "sine" : "negate") + "(v" +
            std::to_string(i - 1) + ")\n";
  return text + "  ROOT r = f32[] sine(v79)\n}\n\nENTRY main {\n  p = " + type +
         " parameter(0)\n  ROOT c = f32[] call(p), to_apply=f\n}\n";
}

TEST(Map, ATupleCrossesIntoABodyAsACountedBusWhichIsSaved) {
  Made made(call_on_a_tuple());
  EXPECT_THAT(made.as("svg"), ::testing::HasSubstr("40 values"));
  EXPECT_EQ(Made(made.as("opw")).as("svg"), made.as("svg"));
}

TEST(Map, ARolledUpRepeatIsNeitherFoldedNorCut) {
  const Made made(transformer(6), {{"collapse", "repeats"}, {"wrap", "on"}});
  const Graph& graph = made.document.graph();
  const Layout& layout = *made.document.layout;
  EXPECT_TRUE(layout.returns.empty());
  int repeats = 0;
  for (GroupId g = 0; g < graph.group_count(); ++g) {
    if (graph.attr(graph.group_attrs[g], "count") != "6") continue;
    ++repeats;
    EXPECT_EQ(std::ranges::count(layout.group_boxes, g, &GroupBox::group), 1);
  }
  EXPECT_EQ(repeats, 1);
}

}  // namespace
}  // namespace opweave::testing
