#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "core/layout/layout.h"

namespace opweave {

// Times a layout's passes, and reports each one's start. A pass that runs twice is summed.
class Stopwatch {
 public:
  Stopwatch(std::vector<PassTime>& passes, const Progress& progress) : passes_(passes), progress_(progress) {}

  // Ends the running pass. `done` is the share of the whole layout that lies behind.
  void begin(std::string_view name, double done) {
    end();
    running_ = name;
    report(done);
  }

  void report(double done) const {
    if (progress_) progress_(running_, done);
  }

  void end() {
    const auto now = std::chrono::steady_clock::now();
    if (!running_.empty()) {
      auto pass = std::ranges::find(passes_, running_, &PassTime::name);
      if (pass == passes_.end()) pass = passes_.insert(pass, {running_, 0});
      pass->seconds += std::chrono::duration<double>(now - since_).count();
    }
    running_.clear();
    since_ = now;
  }

 private:
  std::vector<PassTime>& passes_;
  const Progress& progress_;
  std::string running_;
  std::chrono::steady_clock::time_point since_;
};

}  // namespace opweave
