// For a system that is not Linux. Nothing here is needed for a right result, so most of it does nothing.
#include <cerrno>
#include <cstdlib>

#include "core/platform/system.h"

namespace opweave {

void advise_huge_pages(void* /*memory*/, std::size_t /*bytes*/, bool /*wanted*/) {}

void* map_zeros(std::size_t bytes) { return std::calloc(bytes, 1); }

void* grow_mapping(void* memory, std::size_t /*bytes*/, std::size_t wanted) {
  return std::realloc(memory, wanted);
}

void unmap(void* memory, std::size_t /*bytes*/) { std::free(memory); }

int open_unnamed_file(const std::string& /*folder*/, mode_t /*mode*/) { return -1; }

bool name_file(int /*descriptor*/, const char* /*name*/) {
  errno = ENOTSUP;
  return false;
}

std::timespec modification_time(const struct stat& status) { return {status.st_mtime, 0}; }

std::string program_path() { return {}; }

std::string cpu_name() { return {}; }

std::int64_t peak_rss_bytes() { return 0; }

std::int64_t peak_rss_bytes_of(int /*process*/) { return 0; }

bool reset_peak_rss() { return false; }

void limit_cpu_seconds(int /*process*/, std::int64_t /*seconds*/) {}

CardSigns card_signs() { return {}; }

}  // namespace opweave
