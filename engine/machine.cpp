#include "engine/machine.h"

#include <malloc.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <cstdlib>
#include <fstream>

namespace opweave {
namespace {

// The rest of the first line that begins with `key` and a colon.
std::string proc_value(const std::string& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t value = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && value != std::string::npos) return line.substr(value);
  }
  return {};
}

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
  if (threads == 0) return work();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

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

std::string cpu_name() { return proc_value("/proc/cpuinfo", "model name"); }

}  // namespace opweave
