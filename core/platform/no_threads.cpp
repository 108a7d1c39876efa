// In place of parallel.cpp, threads.cpp and head_start.cpp, where there is one thread: in the browser.
#include "core/head_start.h"
#include "core/parallel.h"
#include "core/threads.h"

namespace opweave {

void run_tasks(int count, const void* task, void (*call)(const void* task, int index)) {
  for (int index = 0; index < count; ++index) call(task, index);
}

void fault_in(void* /*memory*/, std::size_t /*bytes*/) {}

void with_threads(int /*threads*/, const std::function<void()>& work) { work(); }

int thread_count() { return 1; }

int worker_count() { return 1; }

int worker_index() { return 0; }

SerialClock::SerialClock() : start_(0) {}

double SerialClock::seconds() const { return start_; }

DeviceWork::~DeviceWork() = default;

struct HeadStart::Group {};

HeadStart::HeadStart(std::function<void()> /*task*/) {}  // NOLINT(performance-unnecessary-value-param)

HeadStart::~HeadStart() = default;

}  // namespace opweave
