#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "core/layout/layout.h"

namespace opweave {

class Timer {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Wall-clock seconds by step, in the order in which the steps first ran.
struct Timings {
  void add(std::string_view step, double seconds) {
    const auto known = std::ranges::find(steps, step, &PassTime::name);
    (known == steps.end() ? steps.emplace_back(PassTime{std::string(step)}) : *known).seconds += seconds;
  }

  // Adds the time until it is destroyed to a step.
  struct Scope {
    ~Scope() { timings.add(step, timer.seconds()); }
    Timings& timings;
    std::string_view step;
    Timer timer;
  };
  [[nodiscard]] Scope measure(std::string_view step) { return {*this, step, {}}; }

  std::vector<PassTime> steps;
  std::string renderer{};            // Of the latest picture of pixels: "cpu" or "gl".
  double serial_layout_seconds = 0;  // The part of the layout that more threads would not shorten.
};

}  // namespace opweave
