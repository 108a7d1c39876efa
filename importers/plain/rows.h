// The rows of a list whose cells lie between blanks, or of CSV, one at a time.
#pragma once

#include <string_view>
#include <vector>

#include "importers/data/csv.h"
#include "importers/text/scanner.h"

namespace opweave {

class Rows {
 public:
  static constexpr char kBlanks = ' ';

  Rows(const Text& text, char separator) : in_(text, {}), separator_(separator) {}

  // Steps over empty rows, and lines that begin with # or %. Returns false at the end. Throws InputError.
  bool next();

  // Valid until the next row. Between blanks, a cell in braces is the last, and takes the rest of the line.
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
  [[nodiscard]] std::size_t place() const { return place_; }
  [[nodiscard]] const Scanner& in() const { return in_; }

 private:
  void split_at_blanks();
  void split_csv();
  bool split_simply_quoted(std::string_view line);

  Scanner in_;
  char separator_;
  std::size_t place_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<CsvRow> unquoted_;
};

}  // namespace opweave
