// Where an instruction comes from.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace opweave::hlo {

// The value of `key` in `{key=value other="text"}`, without quotes or escapes. Empty if there is none.
std::string field_of(std::string_view fields, std::string_view key);

// The tables that precede the computations, to which `stack_frame_id` refers.
class SourceTables {
 public:
  // Takes a table's title or one of its rows, and returns false for any other line. Keeps views of it.
  bool read_line(std::string_view line);
  // "file:line", or empty.
  const std::string& source_of(std::string_view metadata);

 private:
  [[nodiscard]] std::string_view row(std::string_view table, const std::string& id) const;

  std::string_view table_;
  std::map<std::pair<std::string_view, std::string_view>, std::string_view> rows_;
  std::map<std::string, std::string> source_of_frame_;
  std::string source_;
};

}  // namespace opweave::hlo
