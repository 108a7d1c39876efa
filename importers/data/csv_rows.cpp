#include "importers/data/csv_rows.h"

#include <csv.h>

#include <algorithm>
#include <new>
#include <utility>

namespace opweave {
namespace {

std::string trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  while (text.starts_with(' ') || text.starts_with('\t') || text.starts_with(kNoBreakSpace))
    text.remove_prefix(text.starts_with(kNoBreakSpace) ? 2 : 1);
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(kNoBreakSpace))
    text.remove_suffix(text.ends_with(kNoBreakSpace) ? 2 : 1);
  return std::string(text);
}

class Splitter {
 public:
  Splitter(char separator, std::vector<CsvRow>& rows) : separator_(separator), rows_(rows) {
    csv_init(&parser_, kStrict);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 1 << 16);
  }
  ~Splitter() { csv_free(&parser_); }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;

  // libcsv does not count lines, so it gets one at a time, without its end.
  void read_line(std::string_view line) {
    for (std::size_t at = 0; (at += feed(line.substr(at))) < line.size();) {
      // libcsv has stopped at what people type and RFC 4180 forbids: `5" disk`, or `"Llama" timings`.
      if (line[at] == '"') {
        csv_set_opts(&parser_, CSV_REPALL_NL);
        at += feed("\"");
        csv_set_opts(&parser_, kStrict);
      } else {
        feed({&separator_, 1});
        cell_start_ = std::move(row_.cells.back()) + (line[at - 1] == '"' ? "" : " ");
        row_.cells.pop_back();
      }
    }
    ++line_;
    feed("\n");
  }

  // The line on which a cell began that is still within its quotes, or 0.
  int open_quote_line() { return csv_fini(&parser_, nullptr, nullptr, nullptr) == 0 ? 0 : cell_line_; }

 private:
  static constexpr unsigned char kStrict = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL;

  // Returns how many of the bytes were taken.
  std::size_t feed(std::string_view bytes) {
    const std::size_t taken = csv_parse(&parser_, bytes.data(), bytes.size(), end_cell, end_row, this);
    if (taken < bytes.size() && csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    return taken;
  }

  static void end_cell(void* bytes, std::size_t size, void* splitter) {
    Splitter& self = *static_cast<Splitter*>(splitter);
    self.cell_start_.append(std::string_view(static_cast<const char*>(bytes), size));
    self.row_.cells.push_back(trimmed(self.cell_start_));
    self.cell_start_.clear();
    self.cell_line_ = self.line_;
  }

  static void end_row(int /*terminator*/, void* splitter) {
    Splitter& self = *static_cast<Splitter*>(splitter);
    if (!std::ranges::all_of(self.row_.cells, &std::string::empty))
      self.rows_.push_back(std::move(self.row_));
    self.row_ = {self.line_, {}};
    self.cell_line_ = self.line_;
  }

  csv_parser parser_{};
  char separator_;
  std::vector<CsvRow>& rows_;
  int line_ = 1, cell_line_ = 1;
  CsvRow row_{1, {}};
  std::string cell_start_;  // The quoted part of a cell that goes on behind its quotes.
};

}  // namespace

int split_rows(std::string_view text, char separator, std::size_t most_rows, std::vector<CsvRow>& rows) {
  Splitter splitter(separator, rows);
  while (!text.empty() && rows.size() < most_rows) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    splitter.read_line(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return splitter.open_quote_line();
}

}  // namespace opweave
