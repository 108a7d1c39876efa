// Work that goes on beside the calling thread's.
#pragma once

#include <functional>
#include <memory>

namespace opweave {

// Hands a task to a spare thread of the parallel loops. The task is only a head start, such as an analysis
// that will be asked for: it may never run, and whatever it throws is dropped.
class HeadStart {
 public:
  explicit HeadStart(std::function<void()> task);
  HeadStart(const HeadStart&) = delete;
  HeadStart& operator=(const HeadStart&) = delete;
  // Waits for the task if it has begun.
  ~HeadStart();

 private:
  struct Group;
  std::unique_ptr<Group> group_;
};

}  // namespace opweave
