// Tables of text as spreadsheets and scripts save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opweave {

struct CsvRow {
  int line = 0;
  std::vector<std::string> cells;
};

struct Csv {
  char separator = ',';
  std::vector<CsvRow> rows;  // Without the blank ones. Cells are unquoted and trimmed.
};

// Finds the separator: comma, semicolon, tab or bar. Throws InputError for a quote that is never closed.
Csv read_csv(std::string_view text, const std::string& file);

// The numbers in a column's cells; NaN for those that are not. The column as a whole decides whether a comma
// is a decimal mark or groups thousands. If nothing decides it, `ambiguous` becomes the index of such a cell.
std::vector<double> read_numbers(const std::vector<std::string_view>& cells, char separator,
                                 std::size_t& ambiguous);

}  // namespace opweave
