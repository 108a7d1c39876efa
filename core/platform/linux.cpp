#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/platform/system.h"

namespace opweave {
namespace {

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string path_of_descriptor(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

// The rest of the first line that begins with `key` and a colon.
std::string proc_value(const std::string& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t value = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && value != std::string::npos) return line.substr(value);
  }
  return {};
}

void* or_null(void* mapping) { return mapping == MAP_FAILED ? nullptr : mapping; }

}  // namespace

void advise_huge_pages(void* memory, std::size_t bytes, bool wanted) {
  madvise(memory, bytes, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void* map_zeros(std::size_t bytes) {
  return or_null(
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

void* grow_mapping(void* memory, std::size_t bytes, std::size_t wanted) {
  return or_null(memory == nullptr
                     ? mmap(nullptr, wanted, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                     : mremap(memory, bytes, wanted, MREMAP_MAYMOVE));
}

void unmap(void* memory, std::size_t bytes) { munmap(memory, bytes); }

int open_unnamed_file(const std::string& folder, mode_t mode) {
  const int descriptor = open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
  // It gets its name through /proc, which a container may lack.
  if (descriptor < 0 || exists(path_of_descriptor(descriptor))) return descriptor;
  close(descriptor);
  return -1;
}

bool name_file(int descriptor, const char* name) {
  return linkat(AT_FDCWD, path_of_descriptor(descriptor).c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

std::timespec modification_time(const struct stat& status) { return status.st_mtim; }

std::string program_path() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

std::string cpu_name() { return proc_value("/proc/cpuinfo", "model name"); }

std::int64_t peak_rss_bytes() {
  const std::string kilobytes = proc_value("/proc/self/status", "VmHWM");
  if (!kilobytes.empty()) return std::atoll(kilobytes.c_str()) * 1024;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return std::int64_t{usage.ru_maxrss} * 1024;
}

std::int64_t peak_rss_bytes_of(int process) {
  return std::atoll(proc_value("/proc/" + std::to_string(process) + "/status", "VmHWM").c_str()) * 1024;
}

bool reset_peak_rss() {
  malloc_trim(0);
  std::ofstream file("/proc/self/clear_refs");
  return (file << "5" << std::flush).good();
}

void limit_cpu_seconds(int process, std::int64_t seconds) {
  const rlimit limit{static_cast<rlim_t>(seconds), static_cast<rlim_t>(seconds)};
  prlimit(process, RLIMIT_CPU, &limit, nullptr);
}

CardSigns card_signs() {
  const std::string render_node = "/dev/dri/renderD128";
  return {exists("/dev/nvidiactl") || exists("/dev/dxg"), exists("/dev/dri"),
          exists(render_node) ? render_node : ""};
}

}  // namespace opweave
