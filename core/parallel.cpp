#include "core/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <chrono>

namespace opweave {
namespace {

// The time that this thread has spent in parallel loops, beyond their longest tasks.
thread_local double divisible_seconds = 0;

double serial_now() {
  const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
  return now.count() - divisible_seconds;
}

}  // namespace

void run_tasks(int count, const void* task, void (*call)(const void* task, int index)) {
  const double start = serial_now();
  double longest = 0;
  const auto run = [&](int index) {
    const SerialClock clock;
    call(task, index);
    shared::raise(longest, clock.seconds());
  };
  tbb::parallel_for(0, count, run, tbb::simple_partitioner{});
  divisible_seconds += serial_now() - start - longest;
}

void fault_in(void* memory, std::size_t bytes) {
  constexpr std::size_t kPage = 4096;
  constexpr int kPagesInTask = 128;
  prefer_huge_pages(memory, bytes);
  for_each_index(
      static_cast<int>(bytes / kPage), [&](int page) { static_cast<char*>(memory)[page * kPage] = 0; },
      kPagesInTask);
}

int worker_count() { return tbb::this_task_arena::max_concurrency(); }

int worker_index() { return tbb::this_task_arena::current_thread_index(); }

SerialClock::SerialClock() : start_(serial_now()) {}

double SerialClock::seconds() const { return serial_now() - start_; }

}  // namespace opweave
