#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/output_file.h"
#include "render/output/sink.h"

namespace opweave {

// Throws UsageError, before any work is done, if an output cannot be written or would replace an input or
// another output.
void check_output_paths(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

// The process still dies of the signal.
void remove_partial_outputs_on_signals();

// To standard output. Throws MachineError if that fails.
void print(std::string_view text);

// Files that replace their predecessors only once all of them are written.
class OutputSet {
 public:
  // A file is opened by its first bytes. What is written to the same path twice is joined.
  Sink open(const std::string& path);
  void commit();

 private:
  std::vector<std::string> paths_;
  std::deque<OutputFile> files_;
};

}  // namespace opweave
