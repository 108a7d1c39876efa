#include "importers/hlo/metadata.h"

#include "importers/text/scanner.h"
#include "importers/text/strings.h"

namespace opweave::hlo {

namespace {

// Calls `visit` with each key and its value, without quotes.
template <typename Visit>
void for_each_field(std::string_view fields, Visit visit) {
  static constexpr CharSet kPunctuation = kWord.with("\"").complement();
  Scanner in({"", fields}, {});
  for (in.take(kPunctuation); !in.at_end(); in.take(kPunctuation)) {
    const std::string_view key = in.take(kWord);
    const bool has_value = in.take('=');
    const std::string_view value = in.peek() == '"' ? in.take_quoted() : in.take(kWord);
    if (has_value) visit(key, value);
  }
}

std::string_view field_of(std::string_view fields, std::string_view wanted) {
  std::string_view found;
  for_each_field(fields, [&](std::string_view key, std::string_view value) {
    if (key == wanted) found = value;
  });
  return found;
}

}  // namespace

Metadata::Metadata(std::string_view text) {
  for_each_field(text, [&](std::string_view key, std::string_view value) {
    if (key == "op_name") op_name = value;
    if (key == "stack_frame_id") stack_frame_id = value;
    if (key == "source_file") source_file = value;
    if (key == "source_line") source_line = value;
  });
}

bool SourceTables::read_line(std::string_view line) {
  if (line == "FileNames" || line == "FunctionNames" || line == "FileLocations" || line == "StackFrames") {
    table_ = line;
    return true;
  }
  const std::size_t blank = line.find(' ');
  if (table_.empty() || blank == std::string_view::npos || !kDigit(line.front())) return false;
  const std::string_view content = line.substr(blank + 1);
  const bool is_string = content.size() > 1 && content.starts_with('"') && content.ends_with('"');
  if (is_string == table_.ends_with("Names") && (is_string || content.find('"') == std::string_view::npos))
    rows_[{table_, line.substr(0, blank)}] = is_string ? content.substr(1, content.size() - 2) : content;
  return true;
}

std::string_view SourceTables::row(std::string_view table, std::string_view id) const {
  const auto found = rows_.find({table, id});
  return found == rows_.end() ? std::string_view() : found->second;
}

const std::string& SourceTables::source_of(const Metadata& metadata) {
  const auto spell_place = [](std::string_view file, std::string_view line) {
    return file.empty() ? "" : unescape(file, ByteEscapes::kC).append(":").append(line);
  };
  if (metadata.stack_frame_id.empty() || rows_.empty())
    return source_ = spell_place(metadata.source_file, metadata.source_line);
  const auto [entry, is_new] = source_of_frame_.try_emplace(metadata.stack_frame_id);
  if (!is_new) return entry->second;
  const std::string_view location =
      row("FileLocations", field_of(row("StackFrames", metadata.stack_frame_id), "file_location_id"));
  return entry->second =
             spell_place(row("FileNames", field_of(location, "file_name_id")), field_of(location, "line"));
}

}  // namespace opweave::hlo
