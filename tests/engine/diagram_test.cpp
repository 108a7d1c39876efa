// The public API.
#include <gmock/gmock.h>

#include "opweave/opweave.h"
#include "tests/engine/documents.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Diagram, DrawsFindsAndPlaces) {
  const Diagram whole = Diagram::read(layers()), top = whole.with({{{"collapse", "depth=1"}}});
  EXPECT_EQ(whole.graph().node_count(), 32);
  EXPECT_THAT(top.find("name:l3.relu"), ::testing::ElementsAre(node_named(top.graph(), "layer3")));
  EXPECT_EQ(top.to_bytes("svg"), Made(layers(), {{"collapse", "depth=1"}}).as("svg"));
  EXPECT_LT(top.places().front().y, top.places().back().y);
  top.render(scratch_path("top.opw"));
  EXPECT_THAT(Diagram::open(scratch_path("top.opw")).info(), HasSubstr(R"("nodes": 8)"));
}

TEST(Diagram, ComparesTwoGraphs) {
  const Diagram changed =
      Diagram::diff(Diagram::of(parse("digraph { a -> b }")), Diagram::read("digraph { a -> b -> c }"));
  EXPECT_THAT(changed.info(), HasSubstr(R"("added": 1)"));
  EXPECT_THAT(changed.with({{{"-G", "rankdir=LR"}}}).to_bytes("svg"), HasSubstr(">added<"));
}

TEST(Diagram, NamesAWrongOption) {
  EXPECT_THAT(
      [] {
        Diagram::read(layers(), {{{"layot", "force"}}});
      },
      ThrowsMessage<UsageError>(HasSubstr("did you mean layout")));
  EXPECT_THAT(
      [] {
        Diagram::read(layers(), {{{"radius", "1"}}});
      },
      ThrowsMessage<UsageError>(HasSubstr("without --focus")));
}

}  // namespace
}  // namespace opweave::testing
