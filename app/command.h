// What a command line asks to be drawn or described.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/flags.h"
#include "engine/writers.h"

namespace opweave {

struct Output {
  const Writer* format = nullptr;
  std::string path;
  std::string automatic{};  // With -O, in place of `path`: the format as it was spelled.
};

struct Serving {
  int port = 0;
  std::vector<std::string> allowed_hosts;
  int quit_after_seconds = 0;  // Without a request. 0 is never.
};

struct Command {
  std::vector<std::string> inputs;
  Recipe recipe;  // Its input is the first of `inputs`; with `diff`, the last, and the first is its baseline.
  std::vector<Output> outputs;
  std::string stats_path;
  std::optional<Serving> serving;
  bool as_graphviz = false;  // Draws every graph of every input.
  bool diff = false;
  bool info = false;
  bool quiet = false;
  std::string reply;  // If set, all there is to do is print this: the help or the version.
  bool replies_on_stderr = false;

  [[nodiscard]] bool opens_viewer() const { return outputs.empty() && !info; }
  [[nodiscard]] bool writes_only_pages() const {
    return !info && !outputs.empty() &&
           std::ranges::all_of(outputs, [](const Output& output) { return output.format->name == "html"; });
  }
  [[nodiscard]] bool needs_layout() const {
    return std::ranges::any_of(outputs, [](const Output& output) { return output.format->needs_layout; });
  }
};

// `arguments` lack the program's name. `engine` is the Graphviz program to behave as, or empty.
// Throws UsageError, and InputError for a style file.
Command parse_command(std::span<const std::string> arguments, std::string_view engine = {});

// The flags that `parse_command` takes, without their actions.
std::vector<Flag> command_flags();

}  // namespace opweave
