#include "engine/timeline.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "engine/stored.h"
#include "importers/formats.h"
#include "importers/log/folder.h"
#include "importers/read_unpacked.h"
#include "importers/text/strings.h"

namespace opweave {
namespace {

namespace fs = std::filesystem;

std::string step_of(const Contents& contents, std::size_t index) {
  constexpr std::size_t kLongestTitle = 80;
  std::string title = on_one_line(first_bytes(contents.title(index), kLongestTitle));
  std::ranges::replace(title, '/', ' ');
  return "#" + std::to_string(index + 1) + (title.empty() ? "" : " " + title);
}

bool has_words(std::string_view title, std::string_view words) {
  const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  return std::search(title.begin(), title.end(), words.begin(), words.end(), same) != title.end();
}

std::vector<std::string> paths_in_file(const std::string& file) {
  const Bytes bytes = read_unpacked(file);
  if (is_opw(bytes.view())) return {file};
  return paths_of_graphs(file, Contents(bytes.view(), file, {}));
}

}  // namespace

DumpPath split_dump_path(const std::string& path) {
  std::error_code ignored;
  std::size_t mark = path.find('#', path.rfind('/') + 1);
  if (mark == std::string::npos || fs::exists(path, ignored)) return {path, {}};
  for (; mark != std::string::npos; mark = path.find('#', mark + 1))
    if (const std::string file = path.substr(0, mark); file == "-" || fs::is_regular_file(file, ignored))
      return {file, path.substr(mark + 1)};
  return {path, {}};
}

std::vector<std::string> paths_of_graphs(const std::string& file, const Contents& contents) {
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < contents.size(); ++i) paths.push_back(file + step_of(contents, i));
  return paths;
}

std::size_t chosen_graph(const DumpPath& path, const Contents& contents) {
  constexpr std::size_t kMostListed = 20;
  if (path.choice.empty()) return 0;
  const std::optional<std::int32_t> number = parse_count(path.choice.substr(0, path.choice.find(' ')));
  if (number && *number >= 1 && static_cast<std::size_t>(*number) <= contents.size()) return *number - 1;
  for (std::size_t i = 0; !number && i < contents.size(); ++i)
    if (has_words(contents.title(i), path.choice)) return i;
  std::string choices;
  for (std::size_t i = 0; i < std::min(contents.size(), kMostListed); ++i)
    choices += (i == 0 ? "" : ", ") + step_of(contents, i);
  if (contents.size() > kMostListed) choices += ", and so on to #" + std::to_string(contents.size());
  throw InputError(display_name(path.file) + ": holds no graph " + quoted(std::string_view(path.choice)) +
                   "; it has " + choices);
}

std::vector<std::string> paths_in_folder(const std::string& folder) {
  std::vector<std::string> paths = dumps_in_folder(folder);
  if (paths.empty())
    throw InputError(folder + ": the folder holds no files; check the command that filled it");
  return paths;
}

std::vector<std::string> list_dumps(const std::vector<std::string>& paths) {
  std::vector<std::string> dumps;
  for (const std::string& path : paths) {
    std::error_code ignored;
    std::ranges::move(fs::is_directory(path, ignored) ? paths_in_folder(path) : std::vector{path},
                      std::back_inserter(dumps));
  }
  return dumps;
}

std::vector<std::string> list_dumps_to_compare(const std::vector<std::string>& paths) {
  std::vector<std::string> dumps = list_dumps(paths);
  if (std::error_code ignored; dumps.size() == 1 && fs::is_regular_file(dumps[0], ignored))
    dumps = paths_in_file(dumps[0]);
  if (dumps.size() < 2)
    throw UsageError("diff needs two files, or a folder or a log with two or more graphs");
  return dumps;
}

std::string step_before(const std::vector<std::string>& timeline, std::size_t step) {
  return step > 0 && is_next_pass(timeline[step - 1], timeline[step]) ? timeline[step - 1] : "";
}

std::string step_name(const std::vector<std::string>& timeline, const std::string& path) {
  const fs::path step = path;
  const bool in_one_folder =
      fs::path(timeline.front()).parent_path() == fs::path(timeline.back()).parent_path();
  return in_one_folder ? step.filename() : step.parent_path().filename() / step.filename();
}

}  // namespace opweave
