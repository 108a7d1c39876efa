// Output that either arrives whole or leaves the file that was there untouched.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace opweave {

// A regular file is written without a name, or under a temporary one where the file system wants that, and
// takes its place in `commit`; without `commit` nothing changes. Standard output ("-"), devices and pipes
// are written in place. Writes are buffered.
// Throws UsageError if the path cannot be opened, and MachineError if writing fails (a full disk).
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  // All of `commit` that needs room on the disk, for a caller that commits several files or none.
  void finish();
  void commit();

 private:
  class TemporaryName;

  void open_beside_target();
  void write_through(std::string_view bytes);
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::string target_;  // `path_` with links resolved. Empty if written in place.
  std::unique_ptr<TemporaryName> temporary_;
  std::string buffer_;
  int descriptor_ = -1;
};

// For a signal handler that then ends the process: removes what is written but not committed.
void remove_temporary_files();

}  // namespace opweave
