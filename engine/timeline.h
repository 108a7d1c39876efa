// The paths of a timeline. Each names a file, or one of the graphs in a file: `passes.log#3`,
// `passes.log#cse`.
#pragma once

#include <string>
#include <vector>

namespace opweave {

class Contents;

struct DumpPath {
  std::string file;
  std::string choice;  // What follows the '#'. Empty for the whole file.
};

// A file whose own name has a '#' stays whole.
DumpPath split_dump_path(const std::string& path);

// `file#1 title`, `file#2 title`, ...
std::vector<std::string> paths_of_graphs(const std::string& file, const Contents& contents);

// The graph that a path chooses: by its number from 1, or else the first with these words in its title.
// Throws InputError with the choices.
std::size_t chosen_graph(const DumpPath& path, const Contents& contents);

// Throws InputError if the folder holds no dumps.
std::vector<std::string> paths_in_folder(const std::string& folder);

// Replaces each folder with its dumps.
std::vector<std::string> list_dumps(const std::vector<std::string>& paths);

// The same, and a lone file with its graphs. Throws UsageError unless that gives two or more.
std::vector<std::string> list_dumps_to_compare(const std::vector<std::string>& paths);

// The step that `step` is worth comparing with. Empty for the first step of a program.
std::string step_before(const std::vector<std::string>& timeline, std::size_t step);

// What a timeline calls a step: the file's name, behind that of its folder if the steps lie in several.
std::string step_name(const std::vector<std::string>& timeline, const std::string& path);

}  // namespace opweave
