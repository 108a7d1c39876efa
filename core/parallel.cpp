#include "core/parallel.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <chrono>

#include "core/threads.h"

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
  limit_workers_to_startable();
  const double start = serial_now();
  double longest = 0;
  const auto run = [&](int index) {
    const SerialClock clock;
    call(task, index);
    shared::raise(longest, clock.seconds());
  };
  // A thread that waits for its loop must not take up other work, which might want a lock that it holds.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, count, run, tbb::simple_partitioner{}); });
  divisible_seconds += serial_now() - start - longest;
}

void fault_in(void* memory, std::size_t bytes) {
  // Two threads that faulted in the same huge page would each clear one.
  constexpr std::size_t kPage = 4096;
  if (bytes < kPage) return;
  prefer_huge_pages(memory, bytes);
  const std::size_t before = reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  for_each_task(static_cast<int>((before + bytes + kHugePage - 1) / kHugePage), [&](int huge) {
    const std::size_t end = std::min(bytes, (huge + 1) * kHugePage - before);
    for (std::size_t at = std::max(before, huge * kHugePage) - before; at < end; at += kPage)
      static_cast<char*>(memory)[at] = 0;
  });
}

int worker_count() { return tbb::this_task_arena::max_concurrency(); }

int worker_index() { return tbb::this_task_arena::current_thread_index(); }

SerialClock::SerialClock() : start_(serial_now()) {}

double SerialClock::seconds() const { return serial_now() - start_; }

DeviceWork::~DeviceWork() { divisible_seconds += clock_.seconds(); }

}  // namespace opweave
