// A text in which a compiler has printed graphs, perhaps through a logger.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph.h"
#include "importers/load.h"
#include "importers/text/scanner.h"

namespace opweave {

// One graph of a log, which has been found but not yet read.
struct Stage {
  Graph (*read)(const Text& text, const LoadOptions& options) = nullptr;
  std::size_t start = 0, end = 0;
  std::string title;  // What the log calls it, if anything.
};

class Log {
 public:
  // `text` must outlive this.
  explicit Log(std::string_view text = {}) : original_(text) {}

  // Offsets hold for ever, but a view only until the next `blank_prefix`.
  [[nodiscard]] std::string_view text() const { return copy_.empty() ? original_ : copy_; }
  [[nodiscard]] std::size_t line_start(std::size_t offset) const;
  // The line that holds `offset`, without its line break.
  [[nodiscard]] std::string_view line_at(std::size_t offset) const;
  // Empty above the first line.
  [[nodiscard]] std::string_view line_above(std::size_t offset) const;
  [[nodiscard]] std::size_t offset_of(std::string_view part) const { return part.data() - text().data(); }

  // Takes what precedes `offset` on its line for a logger's prefix. Overwrites it with blanks, there and on
  // the following lines for as long as they repeat it with any numbers, so that every place stays what it
  // was. Returns where those lines end, or the end of the text if no other line has the prefix.
  std::size_t blank_prefix(std::size_t offset);

 private:
  std::string_view original_;
  std::string copy_;
};

// As `text.find(part, from)`, but quick even where the first letter of `part` is common.
std::size_t find_text(std::string_view text, std::string_view part, std::size_t from = 0);

}  // namespace opweave
