#include "importers/data/csv_rows.h"

#include <gtest/gtest.h>

namespace opweave {
namespace {

// Each row as its line and its cells.
std::string rows_of(std::string_view text, char separator = ',') {
  std::vector<CsvRow> rows;
  if (const int line = split_rows(text, separator, SIZE_MAX, rows)) return "open at " + std::to_string(line);
  std::string all;
  for (const CsvRow& row : rows) {
    all += std::to_string(row.line);
    for (const std::string& cell : row.cells) all += "[" + cell + "]";
  }
  return all;
}

TEST(CsvRows, KeepQuotedCellsWholeAndKnowTheirLines) {
  EXPECT_EQ(rows_of("a, b \n\n,\n \"c,\n\"\"d\"\"\" ,\ne"), "1[a][b]4[c,\n\"d\"][]6[e]");
  EXPECT_EQ(rows_of("\ta\t\t\"b\"\t\xc2\xa0z\n", '\t'), "1[][a][][b][z]");
}

TEST(CsvRows, ReadQuotesAsPeopleTypeThem) {
  EXPECT_EQ(rows_of("\"Llama\" timings,\"a\"b\n5\" disk,say \"x\"\nc,d"),
            "1[Llama timings][ab]2[5\" disk][say \"x\"]3[c][d]");
}

TEST(CsvRows, NameTheLineOfAQuoteThatIsNeverClosed) {
  EXPECT_EQ(rows_of("a,b\n\"c\nd\",\"e\nf\n"), "open at 3");
  EXPECT_EQ(rows_of("a\n\n\"b"), "open at 3");
}

}  // namespace
}  // namespace opweave
