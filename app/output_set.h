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

// Files that replace their predecessors only once all of them are written.
class OutputSet {
 public:
  // A file appears with its first bytes, so a run that is killed while it draws leaves nothing behind.
  // What is written to the same path twice is joined.
  Sink open(const std::string& path);
  void commit();

 private:
  std::vector<std::string> paths_;
  std::deque<OutputFile> files_;
};

}  // namespace opweave
