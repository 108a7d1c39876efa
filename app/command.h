// What a command line asks to be drawn or described.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/flags.h"
#include "app/outputs.h"
#include "app/pipeline.h"

namespace opweave {

struct Output {
  const OutputFormat* format = nullptr;
  std::string path;
  std::string automatic{};  // With -O, in place of `path`: the format as it was spelled.
};

struct Command {
  std::vector<std::string> inputs;
  PipelineOptions pipeline;
  std::vector<Output> outputs;
  PixelSize size;
  std::string stats_path;
  int threads = 0;
  bool legend = true;
  bool as_graphviz = false;  // Draws every graph of every input.
  bool diff = false;
  bool info = false;
  bool quiet = false;
  std::string reply;  // If set, all there is to do is print this: the help or the version.
  bool replies_on_stderr = false;

  [[nodiscard]] bool opens_viewer() const { return outputs.empty() && !info; }
};

// `arguments` lack the program's name. `engine` is the Graphviz program to behave as, or empty.
// Throws UsageError.
Command parse_command(std::span<const std::string> arguments, std::string_view engine = {});

// The flags that `parse_command` takes, without their actions.
std::vector<Flag> command_flags();

}  // namespace opweave
