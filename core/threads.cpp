#include "core/threads.h"

#include <pthread.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <latch>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "core/output_file.h"

namespace opweave {
namespace {

// The address space that a thread takes: its stack, and an arena of glibc's allocator if addresses are
// limited.
std::size_t address_space_of_thread() {
  constexpr std::size_t kStack = 8 << 20, kAllocatorArena = 64 << 20;
  rlimit limit{};
  const bool is_limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return kStack + (is_limited ? kAllocatorArena : 0);
}

bool is_lack_of_resources(const std::exception_ptr& thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    return true;
  } catch (const std::exception& error) {
    return std::string_view(error.what()).starts_with("pthread_create");
  } catch (...) {
  }
  return false;
}

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
  if (threads == 0) return work();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

int count_startable_threads(int wanted) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, address_space_of_thread());
  std::latch all_started(1);
  const auto wait = [](void* latch) -> void* {
    static_cast<std::latch*>(latch)->wait();
    return nullptr;
  };
  std::vector<pthread_t> threads(wanted);
  int started = 0;
  while (started < wanted && pthread_create(&threads[started], &attributes, wait, &all_started) == 0)
    ++started;
  all_started.count_down();
  for (int i = 0; i < started; ++i) pthread_join(threads[i], nullptr);
  pthread_attr_destroy(&attributes);
  return started;
}

int allowed_parallelism() {
  return static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

void limit_workers_to_startable() {
  static std::atomic<int> checked_workers = 0;
  const int workers = tbb::this_task_arena::max_concurrency() - 1;
  if (workers <= checked_workers) return;

  static std::mutex mutex;
  static std::optional<tbb::global_control> limit;
  const std::lock_guard lock(mutex);
  const int known = checked_workers;
  if (workers <= known) return;
  // Other threads of the program need room too, so the workers get half of what is scarce.
  constexpr int kSpare = 2;
  const int wanted = workers - known + kSpare, startable = limit ? wanted : count_startable_threads(wanted);
  if (startable < wanted)
    limit.emplace(tbb::global_control::max_allowed_parallelism, 1 + known + startable / 2);
  checked_workers = workers;
}

void exit_cleanly_if_a_worker_fails() {
  static const std::terminate_handler previous = std::set_terminate([] {
    if (!is_lack_of_resources(std::current_exception())) return previous();
    // Several workers may fail at once. The first one reports, and the others wait for the exit.
    static std::atomic_flag reported;
    while (reported.test_and_set()) pause();
    std::fputs(
        "opweave: a thread could not start; use fewer --threads, or raise the limits on processes and "
        "memory (ulimit -u, ulimit -v)\n",
        stderr);
    remove_temporary_files();
    std::_Exit(3);
  });
}

}  // namespace opweave
