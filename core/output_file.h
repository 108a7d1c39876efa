// Output that either arrives whole or leaves the file that was there untouched.
#pragma once

#include <string>
#include <string_view>

namespace opweave {

// A regular file is written under a temporary name and renamed by `commit`; without `commit` nothing
// changes. Standard output ("-"), devices and pipes are written in place. Writes are buffered.
// Throws UsageError if the path cannot be opened, and MachineError if writing fails (a full disk).
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  void open_temporary();
  void write_through(std::string_view bytes);
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  std::string target_;     // `path_` with links resolved.
  std::string temporary_;  // Empty if written in place.
  std::string buffer_;
  int descriptor_ = -1;
};

}  // namespace opweave
