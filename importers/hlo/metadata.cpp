#include "importers/hlo/metadata.h"

#include "importers/text/scanner.h"
#include "importers/text/strings.h"

namespace opweave::hlo {

std::string field_of(std::string_view fields, std::string_view key) {
  static constexpr CharSet kPunctuation = kWord.with("\"").complement();
  Scanner in({"", fields}, {});
  for (in.take(kPunctuation); !in.at_end(); in.take(kPunctuation)) {
    const bool wanted = in.take(kWord) == key && in.take('=');
    const bool is_string = in.peek() == '"';
    const std::string_view value = is_string ? in.take_quoted() : in.take(kWord);
    if (wanted) return unescape(value, ByteEscapes::kC);
  }
  return {};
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

std::string_view SourceTables::row(std::string_view table, const std::string& id) const {
  const auto found = rows_.find({table, id});
  return found == rows_.end() ? std::string_view() : found->second;
}

const std::string& SourceTables::source_of(std::string_view metadata) {
  const std::string frame = field_of(metadata, "stack_frame_id");
  if (frame.empty() || rows_.empty()) {
    source_ = field_of(metadata, "source_file");
    if (!source_.empty()) source_ += ":" + field_of(metadata, "source_line");
    return source_;
  }
  const auto [entry, is_new] = source_of_frame_.try_emplace(frame);
  if (!is_new) return entry->second;
  const std::string_view location =
      row("FileLocations", field_of(row("StackFrames", frame), "file_location_id"));
  const std::string_view file = row("FileNames", field_of(location, "file_name_id"));
  if (!file.empty()) entry->second = unescape(file, ByteEscapes::kC) + ":" + field_of(location, "line");
  return entry->second;
}

}  // namespace opweave::hlo
