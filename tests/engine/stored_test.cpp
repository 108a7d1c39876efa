// What an .opw file holds, and when its layout is kept.
#include <gmock/gmock.h>

#include "render/output/sections.h"
#include "tests/engine/documents.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const Setting kRoll{"collapse", "repeats"}, kTop{"collapse", "depth=1"}, kExpand{"expand", ""};

std::string unpacked(const std::string& opw) {
  const SectionReader reader(opw, "in", kOpwVersion);
  std::string all, part;
  for (const std::string_view name : reader.names()) {
    reader.read(name, part);
    all += part;
  }
  return all;
}

TEST(Stored, OpensAsItWasDrawnAndExpandsToTheSource) {
  Made saved(layers(), {kRoll, kTop}, "name,time\nl3.add,5\nlayer1,2\n");
  const std::string file = saved.as("opw");
  EXPECT_THAT(saved.warnings, HasSubstr("--drawn-only"));
  Made opened(file), expanded(file, {kExpand});
  EXPECT_TRUE(opened.document.layout_was_saved);
  EXPECT_EQ(opened.as("svg"), saved.as("svg"));
  EXPECT_EQ(opened.field("×6", "time"), "7");
  EXPECT_EQ(expanded.as("plain"), Made(layers()).as("plain"));
  EXPECT_EQ(expanded.field("l3.add", "time"), "5");
  EXPECT_EQ(opened.as("opw"), file);
}

TEST(Stored, HoldsNothingOfWhatWasRemovedInEitherOrder) {
  const Setting hide{"hide", "op:relu"};
  const std::string data = "name,note\nl3.relu,secret\nl3.add,plain\n";
  for (const std::vector<Setting>& options : {std::vector{hide}, {hide, kRoll}, {kRoll, hide}}) {
    const std::string file = Made(layers(), options, data).as("opw");
    EXPECT_THAT(unpacked(file),
                ::testing::AllOf(Not(HasSubstr("relu")), Not(HasSubstr("secret")), HasSubstr("l3.add")));
    EXPECT_EQ(Made(file, {kExpand}).as("graph-json"), Made(layers(), {hide}).as("graph-json"));
  }
  const std::string focused = Made(layers(), {kTop, {"focus", "name:layer1"}, {"radius", "0"}}).as("opw");
  EXPECT_THAT(unpacked(focused), Not(HasSubstr("l2.")));
  EXPECT_EQ(Made(focused, {kExpand}).names().size(), 5);
}

TEST(Stored, DrawnOnlyLeavesOutTheCollapsedPartsAndKeepsTheirTotals) {
  Made saved(layers(), {kTop, {"drawn_only", ""}}, "name,time\nl3.add,5\n");
  const std::string file = saved.as("opw");
  EXPECT_EQ(saved.warnings, "");
  EXPECT_THAT(unpacked(file), Not(HasSubstr("matmul")));
  const Made opened(file, {kExpand});
  EXPECT_EQ(opened.field("layer3", "time"), "5");
  EXPECT_EQ(opened.field("layer3", "parameters"), "64");
}

TEST(Stored, KeepsTheLayoutsMethodForTheNextLayout) {
  const std::vector<Setting> force{{"layout", "force"}, {"seed", "4"}};
  const std::string file = Made(layers(), force).as("opw");
  EXPECT_EQ(Made(file, {kTop}).as("plain"), Made(layers(), {force[0], force[1], kTop}).as("plain"));
  EXPECT_EQ(Made(file, {{"seed", "5"}}).as("plain"), Made(layers(), {force[0], {"seed", "5"}}).as("plain"));
  EXPECT_EQ(Made(file, {{"layout", "layered"}}).as("plain"), Made(layers()).as("plain"));
}

TEST(Stored, AGraphAttributeLaysItOutAgainOnlyIfItMovesNodes) {
  const Setting sideways{"-G", "rankdir=LR"};
  const std::string file = Made(layers(), {kTop}).as("opw");
  EXPECT_EQ(Made(file, {sideways}).as("plain"), Made(layers(), {kTop, sideways}).as("plain"));
  Made sharper(file, {{"-G", "dpi=200"}});
  EXPECT_TRUE(sharper.document.layout_was_saved);
  EXPECT_THAT(sharper.as("graph-json"), HasSubstr("dpi"));
}

TEST(Stored, FilesOfEachVersionOpenWithTheirLayout) {
  const Made first(read_file(source_path("tests/render/fixtures/residual_v1.opw")));
  EXPECT_TRUE(first.document.layout_was_saved);
  const std::string second = read_file(source_path("tests/render/fixtures/attention_v2.opw"));
  const Made rolled(second);
  EXPECT_TRUE(rolled.document.layout_was_saved);
  EXPECT_EQ(rolled.document.arrangement.options.method, Method::kForce);
  EXPECT_EQ(rolled.names().size(), 40);
  EXPECT_EQ(Made(second, {kExpand}).as("graph-json"),
            Made(read_file(source_path("examples/attention.jaxpr"))).as("graph-json"));
}

}  // namespace
}  // namespace opweave::testing
