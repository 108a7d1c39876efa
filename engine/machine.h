// The process's threads and memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace opweave {

// Runs `work` with this many threads for its parallel passes; 0 means one per core.
void with_threads(int threads, const std::function<void()>& work);
int thread_count();

std::int64_t peak_rss_bytes();
// Of another process; 0 once it has ended.
std::int64_t peak_rss_bytes_of(int process);
// Starts the peak again from what is in use now. Returns false where the kernel cannot.
bool reset_peak_rss();

std::string cpu_name();

}  // namespace opweave
