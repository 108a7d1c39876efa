// Where an instruction comes from.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

namespace opweave::hlo {

// The fields of `{key=value other="text"}` that are drawn: without quotes, but with their escapes.
struct Metadata {
  explicit Metadata(std::string_view text);
  std::string_view op_name, stack_frame_id, source_file, source_line;
};

// The tables that precede the computations, to which `stack_frame_id` refers.
class SourceTables {
 public:
  // Takes a table's title or one of its rows, and returns false for any other line. Keeps views of it.
  bool read_line(std::string_view line);
  // "file:line", or empty.
  const std::string& source_of(const Metadata& metadata);

 private:
  [[nodiscard]] std::string_view row(std::string_view table, std::string_view id) const;

  std::string_view table_;
  std::map<std::pair<std::string_view, std::string_view>, std::string_view> rows_;
  std::unordered_map<std::string_view, std::string> source_of_frame_;
  std::string source_;
};

}  // namespace opweave::hlo
