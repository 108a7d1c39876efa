// A private copy of a regular file, which nothing that happens to the file afterwards can reach.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "importers/input/bytes.h"

namespace opweave {

// The copy is as long as the file. A part that is never fetched reads as zeros and takes no memory.
class FileCopy {
 public:
  // `descriptor` must stay open. Throws InputError, as all members do, if the file cannot be read.
  FileCopy(int descriptor, std::string name);

  [[nodiscard]] std::string_view view() const { return bytes_.view(); }
  // Copies those bytes of the range that the file has, and returns them.
  std::string_view fetch(std::size_t from, std::size_t size);
  void fetch_all();
  // Whether the file has stayed as it was, so that all that was fetched belongs to one version of it.
  [[nodiscard]] bool is_consistent() const;
  Bytes take() && { return std::move(bytes_); }

 private:
  [[nodiscard]] struct stat status() const;
  // Returns false if the file ends before the range does.
  bool read_range(std::size_t from, std::size_t size, char* into) const;
  [[nodiscard]] bool reads_the_same_again() const;

  int descriptor_;
  std::string name_;
  struct stat at_start_;
  Bytes bytes_;
  std::vector<std::pair<std::size_t, std::size_t>> fetched_;  // The start and the end of each range.
  bool ended_early_ = false;
};

}  // namespace opweave
