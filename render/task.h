// Work on a thread of its own, which reports its progress and can be abandoned.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>

#include "core/error.h"
#include "core/progress.h"

namespace opweave {

struct TaskProgress {
  std::string step;
  double fraction = 0;
};

// The destructor cancels the work and waits for it to stop. If no thread can start, the constructor does the
// work itself.
template <class Result>
class Task {
 public:
  // `wake` is called on the task's thread when the result is ready.
  Task(std::function<Result(const Progress&)> work, std::function<void()> wake) {
    std::packaged_task<Result()> packaged([this, work = std::move(work)] {
      return work([this](std::string_view step, double fraction) {
        if (cancelled_) throw Cancelled();
        const std::lock_guard lock(mutex_);
        progress_ = {std::string(step), fraction};
      });
    });
    result_ = packaged.get_future();
    const auto run = [shared = std::make_shared<decltype(packaged)>(std::move(packaged)),
                      wake = std::move(wake)] {
      (*shared)();
      if (wake) wake();
    };
    try {
      thread_ = std::thread(run);
    } catch (const std::system_error&) {
      run();
    }
  }
  ~Task() {
    cancel();
    if (thread_.joinable()) thread_.join();
  }
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  // Takes effect at the work's next report.
  void cancel() { cancelled_ = true; }
  [[nodiscard]] bool done() const {
    return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  // Waits for the work, and throws what it threw. Only once.
  Result take() { return result_.get(); }
  [[nodiscard]] TaskProgress progress() const {
    const std::lock_guard lock(mutex_);
    return progress_;
  }

 private:
  std::atomic<bool> cancelled_ = false;
  mutable std::mutex mutex_;
  TaskProgress progress_;
  std::future<Result> result_;
  std::thread thread_;
};

}  // namespace opweave
