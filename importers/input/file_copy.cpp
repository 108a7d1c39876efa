#include "importers/input/file_copy.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "core/error.h"
#include "core/platform/system.h"

namespace opweave {
namespace {

[[noreturn]] void fail_to_read(const std::string& name) {
  throw InputError(name + ": cannot read: " + std::strerror(errno) + "; check the file and its disk");
}

}  // namespace

FileCopy::FileCopy(int descriptor, std::string name)
    : descriptor_(descriptor),
      name_(std::move(name)),
      at_start_(status()),
      bytes_(Bytes::zeros(at_start_.st_size)) {}

struct stat FileCopy::status() const {
  struct stat now {};
  if (fstat(descriptor_, &now) != 0) fail_to_read(name_);
  return now;
}

bool FileCopy::read_range(std::size_t from, std::size_t size, char* into) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = pread(descriptor_, into + done, size - done, static_cast<off_t>(from + done));
    if (count == 0) return false;
    if (count < 0 && errno != EINTR) fail_to_read(name_);
    if (count > 0) done += count;
  }
  return true;
}

std::string_view FileCopy::fetch(std::size_t from, std::size_t size) {
  from = std::min(from, view().size());
  const std::string_view range = view().substr(from, size);
  const std::size_t end = from + range.size();
  // Most ranges begin within the last one, which then grows.
  if (fetched_.empty() || from < fetched_.back().first || from > fetched_.back().second)
    fetched_.emplace_back(from, from);
  if (std::size_t& reached = fetched_.back().second; reached < end) {
    ended_early_ |= !read_range(reached, end - reached, bytes_.data() + reached);
    reached = end;
  }
  return range;
}

void FileCopy::fetch_all() {
  advise_huge_pages(bytes_.data(), view().size());
  fetch(0, view().size());
}

bool FileCopy::reads_the_same_again() const {
  std::vector<char> piece(std::min<std::size_t>(view().size(), 1 << 18));
  for (const auto& [from, end] : fetched_) {
    for (std::size_t at = from; at < end; at += piece.size()) {
      const std::size_t size = std::min(piece.size(), end - at);
      if (!read_range(at, size, piece.data()) ||
          view().substr(at, size) != std::string_view(piece.data(), size))
        return false;
    }
  }
  return true;
}

bool FileCopy::is_consistent() const {
  // A file's time is coarse, and is set when a write begins. So it says nothing about the last moments.
  constexpr std::time_t kRecentSeconds = 2;
  const std::timespec before = modification_time(at_start_);
  const bool is_recent = std::abs(std::time(nullptr) - before.tv_sec) <= kRecentSeconds;
  if (ended_early_ || (is_recent && !reads_the_same_again())) return false;
  const struct stat now = status();
  const std::timespec after = modification_time(now);
  return now.st_size == at_start_.st_size && after.tv_sec == before.tv_sec && after.tv_nsec == before.tv_nsec;
}

}  // namespace opweave
