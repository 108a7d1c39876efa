#include <gmock/gmock.h>
#include <unistd.h>

#include <array>

#include "core/error.h"
#include "core/graph_builder.h"
#include "core/output_file.h"
#include "tests/support/files.h"

namespace opweave::testing {
namespace {

using ::testing::ElementsAre;

TEST(StringTable, KeepsIdsAsItGrows) {
  StringTable table;
  EXPECT_EQ(table.find("0"), kEmptyString);
  for (StringId i = 1; i <= 5000; ++i) ASSERT_EQ(table.intern(std::to_string(i)), i);
  for (StringId i = 1; i <= 5000; ++i) ASSERT_EQ(table.find(table[i]), i);
  EXPECT_EQ(table.intern("77"), 77U);
  EXPECT_EQ(table.intern(""), kEmptyString);
  EXPECT_EQ(table.find("absent"), kEmptyString);
}

TEST(GraphBuilder, SortsEdgesByHeadAndRemembersTheirOrder) {
  GraphBuilder builder;
  for (int i = 0; i < 3; ++i) builder.add_node({});
  builder.add_edge(1, 2, 7);
  builder.add_edge(0, 1);
  builder.add_edge(0, 2);
  const Graph g = std::move(builder).finish();
  EXPECT_THAT(g.tail, ElementsAre(0, 1, 0));
  EXPECT_THAT(g.head, ElementsAre(1, 2, 2));
  EXPECT_THAT(g.result, ElementsAre(0, 7, 0));
  EXPECT_THAT(g.edge_sequence, ElementsAre(1, 0, 2));
  EXPECT_THAT(g.first_operand, ElementsAre(0, 0, 1, 3));
  EXPECT_THAT(g.first_use, ElementsAre(0, 2, 3, 3));
  EXPECT_THAT(g.uses, ElementsAre(0, 2, 1));
}

TEST(GraphBuilder, SharesEqualAttributeLists) {
  GraphBuilder builder;
  std::array list{builder.attr("label", "x")};
  const AttrListId plain = builder.add_attrs(list);
  EXPECT_EQ(builder.add_attrs(list), plain);
  list[0].html = true;
  EXPECT_NE(builder.add_attrs(list), plain);
  EXPECT_EQ(builder.add_attrs({}), 0U);
  EXPECT_EQ(builder.graph().attr(plain, "label"), "x");
}

TEST(OutputFile, ReplacesTheFileOnlyOnCommit) {
  const std::string path = write_scratch("out.txt", "old");
  const std::string large(1 << 20, 'x');
  OutputFile(path).write(large);
  EXPECT_EQ(read_file(path), "old");

  OutputFile out(path);
  out.write("new");
  out.write(large);
  out.commit();
  EXPECT_EQ(read_file(path), "new" + large);
}

TEST(OutputFile, WritesThroughALink) {
  const std::string target = write_scratch("target.txt", "old");
  ASSERT_EQ(symlink(target.c_str(), scratch_path("link.txt").c_str()), 0);
  OutputFile out(scratch_path("link.txt"));
  out.write("new");
  out.commit();
  EXPECT_EQ(read_file(target), "new");
}

TEST(OutputFile, ReportsAMissingFolderAndAFullDevice) {
  EXPECT_THROW(OutputFile(scratch_path("absent/out.txt")), UsageError);
  OutputFile full("/dev/full");
  full.write("x");
  EXPECT_THROW(full.commit(), MachineError);
}

}  // namespace
}  // namespace opweave::testing
