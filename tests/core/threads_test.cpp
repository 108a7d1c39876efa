// Work goes on where threads cannot start. Each case runs in a fresh process, whose limits it lowers.
#include "core/threads.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <thread>

#include "core/parallel.h"
#include "render/task.h"

namespace opweave {
namespace {

constexpr int kThreads = 16;

class ScarceThreadsDeathTest : public ::testing::Test {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

// The limit does not bind root, and counts all of a user's processes. So root becomes a user who has no
// others.
void allow_threads(rlim_t count) {
  const rlimit limit{count, count};
  if ((getuid() == 0 && setuid(1'000'000 + getpid()) != 0 && setuid(65'534) != 0) ||
      setrlimit(RLIMIT_NPROC, &limit) != 0)
    std::_Exit(90);
}

// Tasks that last long enough for every worker to be woken.
void rest() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

void sum_with_threads(rlim_t allowed) {
  allow_threads(allowed);
  if (count_startable_threads(kThreads) >= static_cast<int>(allowed)) std::_Exit(91);
  const tbb::global_control many(tbb::global_control::max_allowed_parallelism, kThreads);
  const int sum = tbb::task_arena(kThreads).execute([] {
    return sum_of(
        100, [](int i) { return rest(), i; }, 1);
  });
  std::_Exit(sum == 4950 ? 0 : 92);
}

TEST_F(ScarceThreadsDeathTest, LoopsUseThoseThatCanStart) {
  for (const rlim_t allowed : {1, 2, 4, 9})
    EXPECT_EXIT(sum_with_threads(allowed), ::testing::ExitedWithCode(0), "") << allowed << " threads";
}

void run_task_without_threads() {
  allow_threads(1);
  bool woke = false;
  int result = 0;
  {
    Task<int> task([](const Progress&) { return 7; }, [&] { woke = true; });
    result = task.take();
  }
  std::_Exit(woke && result == 7 ? 0 : 92);
}

TEST_F(ScarceThreadsDeathTest, ATaskRunsOnTheCallersThread) {
  EXPECT_EXIT(run_task_without_threads(), ::testing::ExitedWithCode(0), "");
}

// Calls oneTBB directly, as if the threads had run out after they were counted.
void start_workers_unchecked() {
  exit_cleanly_if_a_worker_fails();
  allow_threads(4);
  const tbb::global_control many(tbb::global_control::max_allowed_parallelism, kThreads);
  std::thread([] {
    tbb::task_arena(kThreads).execute([] { tbb::parallel_for(0, 5000, [](int) { rest(); }); });
  }).join();
}

TEST_F(ScarceThreadsDeathTest, AWorkerThatFailsAnywayGivesStatus3) {
  if (getuid() != 0) GTEST_SKIP() << "the limit counts this user's other processes, so no thread would start";
  EXPECT_EXIT(start_workers_unchecked(), ::testing::ExitedWithCode(3), "a thread could not start");
}

}  // namespace
}  // namespace opweave
