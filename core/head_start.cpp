#include "core/head_start.h"

#include <tbb/task_group.h>

#include "core/parallel.h"
#include "core/threads.h"

namespace opweave {

struct HeadStart::Group {
  tbb::task_group tasks;
  std::atomic<bool> is_too_late = false;
};

HeadStart::HeadStart(std::function<void()> task) {
  limit_workers_to_startable();
  if (std::min(worker_count(), allowed_parallelism()) < 2) return;
  group_ = std::make_unique<Group>();
  group_->tasks.run([task = std::move(task), &is_too_late = group_->is_too_late] {
    try {
      if (!is_too_late) task();
    } catch (const std::exception&) {
      // Whoever needs the result meets the same error.
    }
  });
}

// Cancelling the group would also cut short the task's own loops, and leave their results half made.
HeadStart::~HeadStart() {
  if (!group_) return;
  group_->is_too_late = true;
  group_->tasks.wait();
}

}  // namespace opweave
