// Notices that a file has changed, by asking now and then, which works on network drives too.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace opweave {

class FileWatch {
 public:
  // Takes the file as it is now for known.
  void note(const std::string& path) { files_[path].known = files_[path].last = stamp_of(path); }

  // True once for each change, when two calls in a row have found the file the same: its writer is done.
  bool has_changed(const std::string& path) {
    const auto found = files_.find(path);
    if (found == files_.end()) return false;
    File& file = found->second;
    const Stamp now = stamp_of(path), last = std::exchange(file.last, now);
    return now && now == last && std::exchange(file.known, now) != now;
  }

 private:
  using Stamp = std::optional<std::pair<std::filesystem::file_time_type, std::uintmax_t>>;
  struct File {
    Stamp known, last;
  };

  static Stamp stamp_of(const std::string& path) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    return error ? Stamp{} : std::pair{std::filesystem::last_write_time(path, error), size};
  }

  std::map<std::string, File> files_;
};

}  // namespace opweave
