// What the tests of compilers' dumps share.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "importers/formats.h"
#include "importers/text/strings.h"
#include "tests/support/files.h"
#include "tests/support/graphs.h"

namespace opweave::testing {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

inline std::string sample(const std::string& name) {
  return read_file(source_path("tests/importers/samples/" + name));
}

// "op type"
inline std::string describe(const Graph& graph, std::string_view name) {
  const NodeId v = node_named(graph, name);
  return std::string(
      trim(std::string(graph.strings[graph.op[v]]).append(" ").append(graph.strings[graph.type[v]])));
}

inline std::vector<std::string> warnings_of(std::string_view content) {
  std::vector<std::string> warnings;
  LoadOptions options;
  options.warn = [&](const std::string& message) { warnings.push_back(message); };
  load_bytes(content, "in", options);
  return warnings;
}

// "title: nodes" for each graph of a log.
inline std::vector<std::string> stages_of(std::string_view content) {
  Contents contents(content, "in", {});
  std::vector<std::string> stages;
  for (std::size_t i = 0; i < contents.size(); ++i)
    stages.push_back(contents.title(i) + ": " + std::to_string(contents.take(i).node_count()));
  return stages;
}

// As a logger writes it, with '@' in `prefix` for a number that grows from line to line.
inline std::string logged(const std::string& prefix, std::string_view text) {
  std::string log;
  for (int line = 8; !text.empty(); ++line) {
    const std::size_t length = text.find('\n') + 1;
    for (const char c : prefix) log += c == '@' ? std::to_string(line) : std::string(1, c);
    log += text.substr(0, length);
    text.remove_prefix(length);
  }
  return log;
}

}  // namespace opweave::testing
