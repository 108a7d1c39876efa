#include "importers/plain/rows.h"

#include <algorithm>

#include "importers/data/csv_rows.h"
#include "importers/text/strings.h"

namespace opweave {

bool Rows::next() {
  do {
    while (in_.take(kBlank), in_.peek() == '#' || in_.peek() == '%' || in_.peek() == '\n') {
      in_.take_line();
      in_.take('\n');
      place_ = in_.offset();
    }
    if (in_.at_end()) return false;
    // A tab may begin a row whose first cell is empty.
    while (separator_ == '\t' && in_.offset() > place_ && in_.since(in_.offset() - 1) == "\t")
      in_.seek(in_.offset() - 1);
    place_ = in_.offset();
    cells_.clear();
    separator_ == kBlanks ? split_at_blanks() : split_csv();
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  } while (cells_.empty());
  return true;
}

void Rows::split_at_blanks() {
  static constexpr CharSet kInCell = CharSet(" \t\n").complement(), kInQuotes = CharSet("\"\n").complement();
  for (; !in_.at_end() && in_.peek() != '\n'; in_.take(kBlank)) {
    const std::size_t start = in_.offset();
    if (in_.peek() == '#') {
      in_.take_line();
    } else if (in_.peek() == '{') {
      cells_.push_back(trim(in_.take_line()));
      if (!cells_.back().ends_with('}')) in_.fail_unclosed(start);
    } else if (in_.take('"')) {
      cells_.push_back(in_.take(kInQuotes));
      if (!in_.take('"')) in_.fail_unclosed(start);
    } else {
      cells_.push_back(in_.take(kInCell));
    }
  }
}

// Returns false unless each quote stands at an end of a cell that has two, as when a writer quotes every
// cell.
bool Rows::split_simply_quoted(std::string_view line) {
  for (std::size_t end = 0; end != std::string_view::npos; line.remove_prefix(end + 1)) {
    std::string_view cell = line.substr(0, end = line.find(separator_));
    if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"') cell = cell.substr(1, cell.size() - 2);
    if (cell.find('"') != std::string_view::npos) return false;
    cells_.push_back(cell.empty() || (!kSpace(cell.front()) && !kSpace(cell.back())) ? cell : trim(cell));
  }
  return true;
}

void Rows::split_csv() {
  constexpr int kMostLinesInRow = 100;
  std::string_view line = in_.take_line();
  check_token_bytes(std::ssize(line));
  if (split_simply_quoted(line)) return;
  cells_.clear();
  for (int lines = 1; unquoted_.clear(), split_rows(in_.since(place_), separator_, SIZE_MAX, unquoted_) != 0;
       ++lines) {
    if (!in_.take('\n') || lines == kMostLinesInRow)
      in_.fail_at(place_, "a quote in this row is never closed; is the file cut off?");
    in_.take_line();
  }
  if (!unquoted_.empty()) cells_.assign(unquoted_[0].cells.begin(), unquoted_[0].cells.end());
}

}  // namespace opweave
